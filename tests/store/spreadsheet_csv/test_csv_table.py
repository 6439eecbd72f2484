import csv
import io
import random

import pytest

from tuiexp.errors import InputError
from tuiexp.store.spreadsheet_csv.csv_table import decoded, parse_table

CLEAN = "name,n,time\na,1000,0.5\nb,20,1234.25\n"


def sheet_of(text):
    data = text if isinstance(text, bytes) else text.encode()
    return parse_table(decoded(data, "f.csv"), "f.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",,\n\n  \n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sorting, in May\n\n" + CLEAN,
        "Sorting;;\n;;\n" + CLEAN.replace(",", ";"),
        "Exported,by,me\n\n" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        ",name,n,time\n0,a,1000,0.5\n1,b,20,1234.25\n",
        ",,,\n,name,n,time\n,a,1000,0.5\n,b,20,1234.25\n",
        '"name", "n" , "time"\n"a", "1,000", 0.5\n"b", 20, "1,234.25"\n',
        "name;n;time\na;1.000;0,5\nb;20;1.234,25\n",
        "name;n;time\na;1\u00a0000;5E-01\nb;20;1\u202f234,25\n",
        "name;n;time\na;1'000;.5\nb;+20;1'234.25\n",
        "NAME,N,Time\na,1e3,0.5\nb,20.0,1234.25\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    sheet = sheet_of(text)
    assert len(sheet.cells) == 3
    assert sheet.cells[sheet.find("name")].to_list() == ["a", "b"]
    assert sheet.numbers(sheet.find("n")).tolist() == [1000, 20]
    assert sheet.numbers(sheet.find("time")).tolist() == [0.5, 1234.25]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a,x\nb,1.234\n", 1.234),
        ("a\tx\nb\t1.234\n", 1.234),
        ("a;x\nb;1,234\n", 1.234),
        ("a;x\n0.5;1.234\n", 1.234),
        ("a;x\n0,5;1.234\n", 1234),
        ('a,x\n0.5,"1,234"\n', 1234),
        ('a,x\n"0,5","1,234"\n', 1.234),
        ("sep=;\nx\n1,5\n", 1.5),
        ("x\n\u22121.5\n", -1.5),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(text, value):
    assert sheet_of(text).numbers("x").tolist() == [value]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;x\nb;1.234\n", "line 2: '1.234' in 'x' is ambiguous"),
        ('a,x\nb,"1,234"\n', "line 2: '1,234' in 'x' is ambiguous"),
        ("a\tx\nb\t1,234\n", "ambiguous"),
        ("python;x\n3.11;1,234\n", "ambiguous"),
        ("a;x\nb;1,5\nb;2.5\nb;3,5\n", "line 3: 'x' mixes decimal marks"),
        ("Title\n\na,x\n\nb,1\nb,oops\n", "line 6: 'oops' in 'x' is not a number"),
        ('Title\n\na,x\n\n"b",1\nb,oops\n', "line 6: 'oops' in 'x' is not a number"),
        ("a,x\nb,1\n\na,x\nb,2\nb,3\n", "line 4: 'x' in 'x' is not a number"),
        ("a,x\nb,1\n\nb,oops\nb,2\nb,3\n", "line 4: 'oops'"),
        ("a,x\nb,1e999\n", "line 2: '1e999' in 'x' is not a number"),
        ("a,x\nb,1\nb\n", "line 3: 'x' is empty"),
        ("a,x\nb,1,5\nb,2,5\n", "line 2: '5' is in column 3, which has no name"),
        ('a,x\n"b,1\nb,2\n', "line 2: a cell runs on"),
        ('a,x\nb,1\nb,"2', "line 3: a cell runs on"),
        ("x,x\n1,2\n", "two columns are named 'x'"),
        ("1,2\n3,4\n", "line 1: this line holds numbers"),
        ("x\n1,5\n2,5\n", "make sep=; the first line"),
        ("a,x\nb,1\n\0\0\n", "line 3: there are NUL bytes"),
        ("a,x\né,1\n".encode("latin-1"), "line 2: this is not UTF-8"),
        ("a,x\nb,1\n".encode("utf-16"), "not UTF-8"),
        (" \n", "holds no table"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(InputError, match=message):
        sheet_of(text).numbers("x")


def test_counts_beside_plain_ones_have_thousands():
    assert sheet_of("a;x\nb;999\nb;1.000\n").whole_numbers("x", 1).tolist() == [999, 1000]


@pytest.mark.parametrize("separator", ",;\t")
def test_any_text_and_any_float_read_back(separator):
    draw = random.Random(separator)
    words = ["w" + "".join(draw.choices("ab,;\"' é", k=5)) + "w" for _ in range(2500)]
    values = [draw.uniform(-1, 1) * 10 ** draw.randint(-20, 20) for _ in words]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("a", "x"), *zip(words, values, strict=True)])
    sheet = sheet_of(file.getvalue())
    assert sheet.cells["a"].to_list() == words
    assert sheet.numbers("x").tolist() == values
    assert sheet.lines.to_list() == list(range(2, 2502))
