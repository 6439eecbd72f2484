from tuiexp.analysis.answer import Column, Table
from tuiexp.render.style import DrawingStyle
from tuiexp.render.table import fit_columns, natural_widths

ROW = {"name": "a long name that goes on and on", "mean": "1,234.5", "sd": "67.8"}
COLUMNS = (
    Column("name", lambda row: row["name"], numeric=False),
    Column("mean", lambda row: row["mean"]),
    Column("sd", lambda row: row["sd"], spare=2),
    Column("CI", lambda _: "[1,230.0, 1,239.0]", spare=1, brief=lambda _: "+/-4.5"),
)


def fitted(room, row=ROW):
    table = Table((), [row], COLUMNS)
    return fit_columns(table, natural_widths(table, [row]), room, DrawingStyle("ascii"))


def test_a_narrow_table_gets_brief_then_loses_spare_columns_but_never_a_digit():
    short = ROW | {"name": "merge"}
    assert fitted(60, short).line(short) == "merge   1,234.5   67.8   [1,230.0, 1,239.0]"
    assert fitted(29, short).line(short) == "merge  1,234.5  67.8  +/-4.5"
    assert fitted(23, short).line(short) == "merge  1,234.5  +/-4.5"
    assert fitted(5, short).line(short) == "merge  1,234.5"


def test_a_long_name_is_cut_in_the_middle_and_every_width_is_kept_to():
    assert fitted(21).line(ROW) == "a long n~ on  1,234.5"
    for room in range(21, 80):
        layout = fitted(room)
        assert len(layout.line(ROW)) == len(layout.header()) == layout.width <= room
    assert ROW["name"] in fitted(None).line(ROW)


def test_wide_characters_and_escape_codes_keep_the_columns_straight():
    row = ROW | {"name": "漢字\x1b[2J"}
    assert fitted(80, row).line(row).startswith("漢字\\x1b[2J   1,234.5")
    assert fitted(80, row).header().startswith("name" + " " * 13 + "mean")


def test_long_names_that_look_alike_keep_the_words_in_which_they_differ():
    rows = [ROW | {"name": f"results/corpus/{word}/input.txt"} for word in ("english", "dna")]
    table = Table((), rows, COLUMNS)
    layout = fit_columns(table, natural_widths(table, rows), 21, DrawingStyle("ascii"))
    assert [layout.line(row).split()[0] for row in rows] == ["~english~", "~dna~"]


def test_an_extra_column_never_costs_another_its_full_form():
    ends = Column("CI", lambda _: "[10.5, 11.5]", brief=lambda _: "+/-0.5")
    table = Table((), [{}], (ends, Column("sd", lambda _: "1.25", spare=1, extra=True)))
    widths = natural_widths(table, [{}])
    lines = [fit_columns(table, widths, room, DrawingStyle()).line({}) for room in (18, 17)]
    assert lines == ["[10.5, 11.5]  1.25", "[10.5, 11.5]"]
