"""Filling in the form."""

import tomllib
from pathlib import Path

import pytest
from piloted import opened

from tuiexp.design.document import put
from tuiexp.design.file import EXAMPLES
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.programs.builtin.catalogue import MODULES
from tuiexp.tui.design.draft import Draft
from tuiexp.tui.design.form_state import FormState

HEADLINE = EXAMPLES / "mtf-vs-transpose.toml"
SEARCH = 'program = "list-search"\nindicators = ["list_cost"]\n'
TUNED = 'command = "echo {n}"\ntune.n = "1..9"'


async def test_the_headline_study_is_built_from_nothing():
    async with opened() as user:
        await user.press("n")
        await user.enter("Who wins?")
        await user.see(*[*MODULES][:5])
        await user.enter("list-search")
        await user.see("[x] list_cost", "skew")
        await user.press("down", "right", "space", "down", "down", "enter")
        await user.see("a whole number from 1")
        await user.press(*"1..1001 step 100")
        await user.see("Expands to 1, 101, 201, ..., 1001", "22 points, 550 trials", "kB on disk")
        await user.press("enter")
        await user.fill("Trials", "1,000")
        await user.see("22,000 trials")
        await user.press("s")
        await user.enter("mine")
        await user.see("Saved mine.toml")
    assert tomllib.loads(Path("mine.toml").read_text()) == {
        "question": "Who wins?",
        "program": "list-search",
        "indicators": ["list_cost"],
        "trials": 1000,
        "factors": {"rule": ["mtf", "transpose"], "m": "1..1001 step 100"},
    }


async def test_the_seven_parts_fit_one_screen_and_the_rest_is_folded_away():
    async with opened(HEADLINE) as user:
        parts = ("Question", "Indicators", "Factors", "Levels", "Trials", "Design points")
        screen = await user.see(*parts, "Outputs", "More")
        assert "Paired" not in screen
        await user.press("end", "enter")
        await user.see("Paired", "Time budget")


def test_every_key_of_a_design_has_a_field():
    for key in all_keys():
        document = {"command": "echo {n}", "indicators": ["wall_time"]}
        put(document, key.place, {"n": "1..9"} if key.type.shape == "table" else "x")
        rows = FormState(Draft.of_document(document, "any", Path()), {}).every_row()
        fields = {name for row in rows if row.key[0] != "unknown" for name in row.fields}
        assert fields & {key.path, f"{key.path}.n"}, key.path


async def test_search_finds_a_field_by_its_key_in_the_file():
    async with opened(HEADLINE) as user:
        for key, label in (("stop.seconds", "Time budget"), ("alpha", "Significance")):
            await user.press("slash")
            await user.enter(key)
            await user.see(f"─ {label} ─", key)
            await user.press("escape")


async def test_one_key_tunes_a_parameter_and_its_fixed_value_is_the_baseline():
    async with opened('command = "echo {n}"\nindicators = ["wall_time"]\nfixed.n = 50') as user:
        await user.see("Trials", gone="Budget")
        await user.press(*["down"] * 6, "B")
        await user.see("5..500 log")
        await user.enter("10..99")
        await user.fill("Budget", "200")
        await user.see("10..99 tuned", "baseline 50", "up to 300 trials", gone="Trials")
        assert user.document["tune"] == {"n": "10..99"}
        await user.go_to("n")
        await user.press("escape", "B")
        await user.see("n 50 fixed", "Trials")
        assert user.document == {
            "command": "echo {n}",
            "indicators": ["wall_time"],
            "fixed": {"n": 50},
        }


async def test_attributes_and_figures_are_typed_as_lines():
    text = 'command = "echo {f}"\nindicators = ["wall_time"]\nfactors.f = ["a/1.cnf", "b/2.cnf"]'
    async with opened(text) as user:
        await user.fill("Attributes", "f = {family}/*.cnf")
        await user.fill("Figures", "title = Mine")
        await user.see("Write it as plot.option = value")
        await user.press("ctrl+shift+a")
        await user.enter("cactus.title = Solved")
        await user.see("cactus.title = Solved", "on disk")
        assert user.document["figures"] == {"cactus": {"title": "Solved"}}
        assert [*user.app.screen.editing.found.design.attributes] == ["family"]


async def test_roles_are_shown_on_the_rows_and_as_the_values_in_use_under_outputs():
    async with opened(HEADLINE) as user:
        await user.see("rule (rivals) [x] mtf", "m (size) 1..1001")
        await user.go_to("Rivals")
        await user.see("Rivals (•) rule ( ) m default", "Instances (•) none")
        await user.press("right", "space")
        await user.see("Rivals ( ) rule (•) m Instances", "m (rivals)", gone="rule (rivals)")
        await user.press("space")
        await user.see("rule (rivals)")
        assert "compare" not in user.document["outputs"]
        await user.fill("Margin", "2%")
        assert user.document["outputs"]["margin"] == "2%"
        await user.fill("Margin", "0.5")
        assert user.document["outputs"]["margin"] == 0.5
        await user.see("22 points", gone="problem")


async def test_a_level_of_several_options_is_offered_as_several_arguments():
    design = 'command = "echo {flags}"\nindicators = ["wall_time"]\n'
    async with opened(design + 'factors.flags = ["-O2", "-O3 -march=native"]') as user:
        await user.see("Press M to pass the words")
        await user.go_to("flags")
        await user.press("escape", "M")
        await user.see("2 levels", gone="Press M to pass the words")
        assert ["-O3", "-march=native"] in user.document["factors"]["flags"].values()


async def test_one_key_makes_a_parameter_a_factor_noise_or_fixed():
    async with opened(f"{SEARCH}[factors]\nn = [10, 40]\n") as user:
        await user.press(*["down"] * 4, "f")
        assert (user.document["factors"], user.document["noise"]) == ({}, {"n": "integer(10, 40)"})
        await user.press("f")
        assert user.document["fixed"] == {"n": 50} and "noise" not in user.document
        await user.press("f")
        assert user.document["factors"] == {"n": [10, 40]}
        await user.see("study.toml", gone="edited")


async def test_stopping_rules_and_variance_reduction_are_set():
    async with opened(f'{SEARCH}[factors]\nrule = ["mtf", "transpose"]\n') as user:
        await user.fill("Precision", "1%")
        await user.fill("Minimum trials", "20")
        await user.press("right", "space")
        await user.fill("Time budget", "60")
        await user.see("up to 50 trials")
        await user.fill("skew", "uniform(0.5, 1.5)")
        await user.fill("Stratify", "skew = 5")
        await user.fill("Controls", "skew = 2")
        await user.see("The mean of uniform(0.5, 1.5) is not 2. Write 1.")
        assert user.document["stop"] == {
            "precision": 0.01,
            "min_trials": 20,
            "decided": True,
            "seconds": 60,
        }
        assert user.document["noise"] == {"skew": "uniform(0.5, 1.5)"}
        assert user.document["variance"] == {"stratify": {"skew": 5}, "controls": {"skew": 2}}


async def test_a_fraction_shows_its_resolution_and_aliases():
    async with opened(f"{SEARCH}[factors]\nn = [5, 9]\nm = [10, 20]\nr = [1, 2]\n") as user:
        await user.fill("Fraction", "1")
        await user.see("2^(3-1), resolution III", "n = m:r", "m = n:r", "r = n:m", "4 points")


@pytest.mark.parametrize(
    ("text", "label", "words"),
    [
        ('[factors]\nm = "1..9 step 0"', "m", "The step is zero"),
        ("[factors]\nskw = [1, 2]", "skw", "Did you mean 'skew'?"),
        ("trails = 3", "trails", "Did you mean 'trials'?"),
        ("[factors]\nn = [2, 3, 4]\n[points]\nfraction = 1", "Fraction", "A fraction needs two"),
        ('[factors]\nn = [2, 3]\n[points]\nexclude = "n > 1"', "Exclude", "leave no point"),
        ('[noise]\nn = "choice(2: 0.5, 3: 0.2)"', "n", "The probabilities sum to 0.7"),
        ('[variance]\ncontrols = ["list_cost"]', "Controls", "A control needs its mean"),
        (
            '[noise]\nskew = "uniform(0, 2)"\n[variance.importance]\nskew = "uniform(0, 1)"',
            "Importance",
            "can't produce every value",
        ),
    ],
)
async def test_a_problem_stands_under_its_field_and_stops_the_run(text, label, words):
    async with opened(SEARCH + text) as user:
        await user.press("r")
        rows = (await user.see(words, "1 problem")).splitlines()
        assert next(row for row in rows if row.startswith("│>")).split()[1] == label
    assert not Path("results").exists()


async def test_a_function_is_described_and_none_of_it_runs():
    Path("mine.py").write_text(
        'open("ran", "w")\n'
        "def trial(rng, size, depth=7):\n"
        '    """Walk a tree.\n\n    size: how many leaves\n    """\n'
        '    return {"steps": 1}\n'
    )
    async with opened() as user:
        await user.press("F")
        await user.see("mine.py:trial", "trial(rng, size, depth=7)", "Walk a tree.")
        await user.press("enter")
        await user.see("How many leaves")
        await user.enter("8..32 x2")
        await user.see("[x] steps", "depth 7 default", "3 points")
    assert not Path("ran").exists()


async def test_a_command_asks_for_its_placeholders_and_takes_its_settings():
    for name in "ab":
        Path(f"{name}.txt").write_text(name)
    async with opened() as user:
        await user.press("c")
        for text in ("gzip -{level} -c {file}", "", "1, 6, 9", "*.txt"):
            await user.enter(text)
        await user.see("6 points", "comparing level")
        await user.fill("Exit codes", "0, 10")
        await user.fill("Variables", "LANG = C")
        assert user.document == {
            "command": "gzip -{level} -c {file}",
            "indicators": ["wall_time"],
            "factors": {"level": [1, 6, 9], "file": "*.txt"},
            "exit_codes": [0, 10],
            "environment": {"LANG": "C"},
        }


async def test_a_path_typed_into_an_example_starts_in_the_current_folder():
    Path("mine.bin").write_text("x")
    async with opened(EXAMPLES / "gzip-levels.toml") as user:
        await user.fill("file", "*.bin")
        await user.see("3 points")


async def test_another_program_keeps_the_levels_that_it_can_use_and_undo_brings_all_back():
    async with opened(f'{SEARCH}[factors]\nrule = ["mtf", "count"]\nn = [5, 9]\n') as user:
        before = user.document
        await user.press("down", "enter")
        await user.enter("sorting")
        await user.see("[x] comparisons", "2 points")
        assert user.document["factors"] == {"n": [5, 9]}
        await user.press("u")
        assert user.document == before


async def test_a_file_that_is_not_toml_is_fixed_in_place():
    async with opened(f"{SEARCH}trials = ten\n") as user:
        await user.see("line 3", "not TOML")
        await user.press("enter")
        await user.enter("trials = 10")
        await user.see("1 point, 10 trials")


async def test_the_mouse_ticks_edits_and_presses_keys():
    async with opened(HEADLINE) as user:
        await user.click("[ ] count")
        await user.see("33 points")
        await user.click("25000")
        await user.enter("10")
        await user.see("330 trials")
        await user.click("Undo")
        await user.see("825,000 trials")
        await user.click("tuiexp")
        await user.click("Examples")
        await user.click("Which rival wins?")
        await user.see("Unsaved edits")
        await user.click("Discard")
        await user.see("horse-race (not saved)")


async def test_markup_and_escape_codes_stay_text():
    text = 'question = "[bold]a[/] \\u001b[31m"\ncommand = "echo {[b]}"\nindicators = "[/x]"\n'
    text += '[factors]\n"[red]" = ["[@click=app.quit]b[/]", "$accent"]\n'
    async with opened(text, size=(160, 48)) as user:
        screen = await user.see(r"[bold]a[/] \x1b[31m", "[/x]", "[@click=app.quit]b[/], $accent")
        await user.go_to("[red]")
        await user.press("escape", "0")
        screen += await user.see("Designs", r"[bold]a[/] \x1b[31m")
    assert "\x1b" not in screen


async def test_a_digit_begins_a_value_and_the_palette_keeps_every_screen():
    async with opened(f"{SEARCH}trials = 5") as user:
        await user.go_to("Trials")
        await user.press("escape", *"230", "enter")
        assert user.document["trials"] == 230
        await user.press("0", "colon")
        await user.see("Go to the design", "Go to the analysis")
        await user.enter("Go to the run")
        await user.see("No run is open")


async def test_renamed_algorithms_are_followed_or_else_offered(monkeypatch):
    code = 'SORTS = {"a": 1, "b": 2}\ndef trial(how):\n    return SORTS[how]\n'
    Path("code.py").write_text(code)
    Path("next.py").write_text(code.replace('"b"', '"mine"'))
    monkeypatch.setenv("VISUAL", "cp next.py")
    design = 'program = "code.py:trial"\nindicators = ["cost"]\nfactors = { how = ["a", "b"] }'
    async with opened(design) as user:
        await user.press("o")
        await user.see("[x] a [x] mine", "2 points")
        await user.press("u")
        await user.see("[x] a [ ] mine", "is not a choice")
        await user.go_to("how")
        await user.press("right", "space")
        assert user.document["factors"] == {"how": ["a", "mine"]}
