"""What every screen has: help, the palette, and a light start."""

import os
import subprocess
import sys

import pytest
from piloted import opened

from tuiexp.design.file import EXAMPLES
from tuiexp.tui.actions import EVERYWHERE
from tuiexp.tui.app import Workbench
from tuiexp.tui.design.screen import DesignScreen
from tuiexp.tui.start.screen import StartScreen

HEADLINE = EXAMPLES / "mtf-vs-transpose.toml"
HEAVY = {"numpy", "numba", "scipy", "polars", "plotext", "matplotlib", "distributed", "tomlkit"}


def loaded_by(code):
    code += "\nimport sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_the_start_screen_the_form_and_the_picker_load_nothing_heavy():
    modules = loaded_by("""
from tuiexp.tui.app import Workbench

async def look(pilot):
    await pilot.press("enter", "down", "enter")
    await pilot.pause()
    pilot.app.exit()

Workbench().run(headless=True, auto_pilot=look)
""")
    assert "tuiexp.tui.design.program_picker" in modules and not modules & HEAVY


def test_help_loads_not_even_textual():
    modules = loaded_by(
        "from tuiexp.cli.group import tuiexp; tuiexp(['-h'], standalone_mode=False)"
    )
    assert "tuiexp.cli.run" in modules and not modules & {"textual", *HEAVY}


@pytest.mark.parametrize("screen", [StartScreen, DesignScreen])
def test_no_key_has_two_meanings(screen):
    keys = [key for action in (*screen.ACTIONS, *EVERYWHERE) for key in action.keys.split(",")]
    assert len(keys) == len(set(keys))


async def test_help_gives_the_field_and_every_key():
    async with opened(HEADLINE, size=(160, 48)) as user:
        await user.press("question_mark")
        actions = (*DesignScreen.ACTIONS, *EVERYWHERE)
        await user.see("What you want to find out", *(f"{a.key} {a.help}" for a in actions))


async def test_the_palette_runs_a_command_by_name():
    async with opened(HEADLINE) as user:
        await user.press("colon")
        await user.enter("save as")
        await user.see("The design's file")


async def test_escape_and_digits_move_between_screens_and_the_form_keeps_its_edits():
    async with opened(HEADLINE) as user:
        await user.fill("Trials", "7")
        await user.press("escape")
        await user.see("Race commands")
        await user.press("2")
        await user.see("No run is open")
        await user.press("1")
        await user.see("154 trials")


async def test_a_screen_that_arrives_late_closes_any_dialog():
    async with opened(HEADLINE) as user:
        await user.press("colon")
        await user.see("Commands")
        user.app.screen_stack[1].action_help()  # this one has no time even to be drawn
        user.app.open_design(EXAMPLES / "sorting-race.toml")
        await user.see("sorting-race (example)")


async def test_quitting_twice_over_asks_and_can_be_cancelled():
    async with opened(HEADLINE) as user:
        await user.press("enter", "x", "ctrl+q")
        await user.see("Unsaved edits")
        await user.press("ctrl+q", "escape")
        await user.see("Question x", "r Run", gone="Unsaved edits")


async def test_the_glyphs_are_remembered(monkeypatch):
    for name in [name for name in os.environ if name.startswith("LC_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("LANG", "C.UTF-8")
    async with opened() as user:
        await user.press("g", "g")
        assert (await user.see("Drawing in ASCII", gone="─")).isascii()
    assert Workbench().plot_style == "ascii"


async def test_a_window_of_any_size_works():
    async with opened(HEADLINE) as user:
        for size in ((20, 6), (3, 3), (130, 30)):
            await user.pilot.resize_terminal(*size)
            await user.press("enter", "escape", "colon", "pagedown", "escape")
        await user.see("As a file", "22 points")
