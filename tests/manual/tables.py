"""Write the manual's reference tables from the declarations: python tests/manual/tables.py

A table stands between `<!-- table: KIND ARGUMENTS -->` and `<!-- end -->`. `KINDS` has the function
that writes each kind.
"""

import re
from importlib import import_module
from pathlib import Path

import click

from tuiexp.analysis.views import VIEWS
from tuiexp.cli.group import tuiexp
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import as_toml
from tuiexp.design.keys.scopes import EVERY_DESIGN
from tuiexp.design.value_syntax import inline
from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.tui.actions import EVERYWHERE

DOCS = Path(__file__).parents[2] / "docs"
PLACE = re.compile(r"(<!-- table: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
_TABLE_SHAPES = ("table", "tables", "patterns")
_VIEW_PAGES = {
    "plan": "#the-planner",
    "tuning": "tuning.md#read-the-answer",
    "hypotheses": "write-up.md#hypotheses",
}
"""Where the views are described that have no section of their name in analysis.md."""


def table(headings, rows):
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (headings, *rows)]
    first, *others = (f"| {line} |\n".replace("|  |", "| |") for line in lines)
    return "".join([first, "|---" * len(headings) + "|\n", *others])


def plain(text):
    """Text that was written for a terminal, so that Markdown shows it as it is."""
    return re.sub(r"[*<\[\\]", r"\\\g<0>", text)


def key_row(key, shared_scope):
    name = f"`[{key.path}]`" if key.type.shape in _TABLE_SHAPES else f"`{key.path}`"
    default = key.unset if key.type.shape not in (*_TABLE_SHAPES, "list") else ""
    if not key.unset and (key.default or key.default is False):
        default = f"`{inline(as_toml(key.default))}`"
    meaning = key.help
    if key.type.limits:
        meaning += f" It takes numbers {key.type.limits}."
    if key.applies not in (EVERY_DESIGN, shared_scope):
        meaning += f" Only {key.applies.noun} can use it."
    if key.example is not None:
        meaning += f" For example: `{inline(key.example)}`."
    return f"[{name}]({key.manual})" if key.manual else name, default, meaning


def design_keys():
    sections = []
    for title in dict.fromkeys(key.group for key in all_keys()):
        keys = [key for key in all_keys() if key.group == title]
        shared_scope = keys[-1].applies if title == "Options of commands" else None
        rows = [key_row(key, shared_scope) for key in keys]
        sections.append(f"## {title}\n\n" + table(["key", "default", "meaning"], rows))
    return "\n".join(sections)


def subcommands_of(group):
    context = click.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


def subcommands():
    rows = []
    for name, command in subcommands_of(tuiexp).items():
        _, *arguments = command.collect_usage_pieces(click.Context(command))
        usage = " ".join(["tuiexp", name, *arguments])
        rows.append((f"`{usage}`", plain(command.get_short_help_str(limit=200))))
    return table(["command", "what it does"], rows)


def option_rows(commands):
    """A row for each option: its spelling, the commands that take it, and its help."""
    takers = {}
    for name, command in commands.items():
        for option in command.params:
            record = option.get_help_record(click.Context(command))
            if record and isinstance(option, click.Option):
                takers.setdefault(record, []).append(name)
    return [(f"`{flags}`", names, plain(help)) for (flags, help), names in takers.items()]


def options(*names):
    rows = option_rows({name: subcommands_of(tuiexp)[name] for name in names})
    if len(names) == 1:
        return table(["option", "meaning"], [(flags, help) for flags, _, help in rows])
    return table(["option", "of", "meaning"], [(f, ", ".join(of), help) for f, of, help in rows])


def views():
    rows = [
        (f"[`{name}`]({_VIEW_PAGES.get(name, f'#{name}')})", view.question)
        for name, view in VIEWS.items()
    ]
    return table(["view", "what it tells"], rows)


def view_options():
    def takers(names):
        others = [name for name in VIEWS if name not in names]
        if len(others) >= len(names):
            return ", ".join(names)
        return f"all but {', '.join(others)}" if others else "all"

    rows = option_rows(subcommands_of(subcommands_of(tuiexp)["analyze"]))
    flags = [spelling.split()[0] for spelling, _, _ in rows]
    rows.sort(key=lambda row: (len(row[1]) == len(VIEWS), flags.index(row[0].split()[0])))
    return table(["option", "views", "meaning"], [(f, takers(of), help) for f, of, help in rows])


def screen_keys(screen):
    """Those of a screen, of `everywhere`, or those that the screens with `plots` share."""

    def actions_of(name):
        return import_module(f"tuiexp.tui.{name}.keys").ACTIONS

    shared = [action for action in actions_of("run") if action in actions_of("analysis")]
    actions = {"everywhere": EVERYWHERE, "plots": shared}.get(screen) or [
        action for action in actions_of(screen) if action not in shared
    ]
    return table(["key", "what it does"], [(f"`{one.key}`", plain(one.help)) for one in actions])


def programs():
    rows = [
        (
            f"`{program.name}`",
            program.help.partition("\n")[0],
            ", ".join(f"`{name}`" for name in program.examples()),
        )
        for program in map(built_in, MODULES)
    ]
    return table(["program", "subject", "examples"], rows)


KINDS = {
    "keys": design_keys,
    "subcommands": subcommands,
    "options": options,
    "views": views,
    "view-options": view_options,
    "screen": screen_keys,
    "programs": programs,
}


def current_text(page):
    """The page's text, with its tables as the declarations give them now."""

    def filled(found):
        kind, *arguments = found[2].split()
        return found[1] + KINDS[kind](*arguments) + found[3]

    return PLACE.sub(filled, page.read_text())


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(current_text(page))
