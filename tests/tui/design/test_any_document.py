"""Whatever a file holds and whatever is typed, the form shows every problem and can save."""

import random
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest

from tuiexp.design.file import EXAMPLES, read_document
from tuiexp.design.keys.catalogue import top_level_names
from tuiexp.errors import InputError
from tuiexp.tui.design import parameter_changes
from tuiexp.tui.design.draft import Draft, DraftVersion
from tuiexp.tui.design.form_state import FormState
from tuiexp.tui.design.outline import SECTIONS
from tuiexp.tui.design.program import ONE_COMMAND, RACE, set_program

ODD = [0, -1, 2.5, True, "", "n", "1..9", "[b]x", [], [1, "a"], [[1], [2]], [{}], {}, {"n": 1}]
ODD += [{"n": []}, {"n": {"a": [1]}}, {"": ""}, {"command": ["a", 1]}, {"Merge": "n", "list": 3}]
TYPED = ["", "3", "1, 2", "2..8 x2", "uniform(1, 9)", "n", "n, m", "n = 5", "a = b c", "[1", "{"]
TYPED += [
    "{ a = 1 }",
    "[[1]]",
    "echo {n} {x}",
    "1e999",
    "5%",
    "n > 3",
    "true",
    "'",
    "é=\\",
    "a.b=1",
    "builtins:max",
]
PROGRAMS = [[ONE_COMMAND], [RACE], ["sorting"], ["coloring"], ["builtins:sorted", "builtins:min"]]


def edit_at_random(editing, dice):
    editing.cursor = dice.choice([i for i, row in enumerate(editing.rows) if not row.heading])
    row, design = editing.row, editing.found.design
    changes = [*filter(None, [row.clear, *(box.change for box in row.boxes)])]
    if row.parameter:
        changes.append(lambda d: parameter_changes.next_mode(d, editing.found, row.parameter, {}))
        changes.append(lambda d: parameter_changes.toggle_tuning(d, editing.found, row.parameter))
    if row.parameter in design.factor_names:
        changes.append(lambda d: parameter_changes.toggle_names(d, design, row.parameter))
    if row.action:
        program = dice.choice(PROGRAMS)
        changes.append(lambda d: set_program(d, program, editing.draft.folder))
    if row.write and (not changes or dice.random() < 0.5):
        editing.enter(row, dice.choice(TYPED))
    elif changes:
        editing.apply(dice.choice(changes))


def check(editing):
    shown = [problem.what for row in editing.rows for problem in row.problems]
    assert bool(shown) == bool(editing.found.problems)
    assert tomllib.loads(editing.draft.current.text) == editing.draft.document


@pytest.mark.parametrize("key", top_level_names())
def test_any_value_of_any_key_opens_and_its_problems_show(key):
    valid = read_document(EXAMPLES / "mtf-vs-transpose.toml")
    for value in ODD:
        editing = FormState(Draft.of_document({**valid, key: value}, "", Path()), {})
        shown = [problem for row in editing.rows for problem in row.problems]
        assert len(shown) == len(editing.found.problems), value


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_keep_the_form_and_its_file_in_step(seed):
    dice = random.Random(seed)
    text = dice.choice(["", *(path.read_text() for path in sorted(EXAMPLES.glob("*.toml")))])
    editing = FormState(Draft(DraftVersion.of_text(text), "any", Path()), {})
    for _ in range(30):
        editing.opened = set(dice.sample(SECTIONS, dice.randrange(3)))
        editing.show(editing.version, editing.found)
        with suppress(InputError):
            edit_at_random(editing, dice)
        check(editing)
    while editing.draft.can_undo:
        editing.draft.undo()
    assert editing.draft.current.text == text
