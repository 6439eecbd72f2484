"""No key crashes a screen, in a window of any size."""

import itertools
import os
import random
from pathlib import Path

import pytest
from piloted import opened
from recorded import race, troubled
from support import run_design

from tuiexp.tui.app import Workbench
from tuiexp.tui.widgets.paragraphs import fit_paragraphs, tab_rule, titled_rule

SIZES = [(120, 12), (1, 1), (20, 5), (200, 4), (13, 50), (119, 19), (160, 48), (40, 10), (80, 24)]
KEYS = [
    *("up", "down", "left", "right", "pagedown", "pageup", "home", "end", "tab", "enter", "escape"),
    *("question_mark", "slash", "colon", "right_square_bracket", "escape", "space", "enter"),
    *"0123233abcdefghilmnoprstuvwxyzDHLNPRVZ<>",
]
OPENINGS = [*"011223333", "0f", "0c", ("1", "end", "enter", "pagedown")]
SEEDS = range(int(os.environ.get("TUIEXP_RANDOM_SESSIONS", "2")))

pytestmark = pytest.mark.slow


async def test_the_analysis_opens_in_a_short_window():
    text = (
        'command = "echo {a}"\nindicators = ["output_bytes"]\ntrials = 3\nfactors.a = ["x", "yy"]'
    )
    async with opened(run_design(text), (120, 12)) as user:
        await user.see("FINISHED")
        await user.press("3")
        await user.until(lambda: user.app.screen.plot_view.plot)
        await user.see("v View")


def test_text_is_fitted_to_any_room_even_less_than_none():
    texts = ("", "short", "many words " * 30)
    for text, width, most in itertools.product(texts, (-40, 0, 1, 9, 80), (-9, 0, 1, 3)):
        shown = fit_paragraphs([(text, ""), (text, "bold")], width, most, "m", apart=True)
        assert len(shown.plain.splitlines()) <= max(most, 1)
        assert "\n" not in titled_rule(text, "row 1 of 9", width).plain
        assert " b " in tab_rule(["a", "b", "c"], "b", "view", text, width).plain


@pytest.mark.parametrize("seed", SEEDS)
async def test_random_keys_at_tiny_and_odd_sizes(seed, monkeypatch):
    monkeypatch.setenv("VISUAL", "true")
    monkeypatch.setattr(  # no run starts, since a random command could be anything
        "tuiexp.runner.launch.run_in_background", lambda queue, _: [os.close(r.lock) for r in queue]
    )
    monkeypatch.setattr(Workbench, "action_quit", lambda _: None)  # the palette can reach it
    Path("code.py").write_text("def first(items): ...\ndef second(items, depth=2): ...")
    Path("study.toml").write_text('command = "echo {n}"\nindicators = "wall_time"\nfixed.n = 3')
    dice = random.Random(seed)
    targets = race("results/race"), troubled("results/troubled"), Path("study.toml"), None
    async with opened(targets[seed % 4], dice.choice(SIZES)) as user:
        for size in dice.sample(SIZES, len(SIZES)):
            await user.pilot.resize_terminal(*size)
            await user.press("escape", *dice.choice(OPENINGS), *dice.choices(KEYS, k=8))
            assert "An error in tuiexp" not in user.text
        assert user.app.is_running, repr(user.app._exception)
