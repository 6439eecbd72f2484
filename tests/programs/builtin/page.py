"""Write docs/programs.md from the declarations: python tests/programs/builtin/page.py"""

import textwrap
from pathlib import Path

from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.programs.validation import describe_accepted
from tuiexp.text import label

PAGE = Path(__file__).parents[3] / "docs" / "programs.md"
OPENING = """\
<!-- Written from the programs' declarations by: python tests/programs/builtin/page.py -->

# Built-in programs

A design names one with `program = "NAME"`. Any parameter may be a factor, fixed or noise; one that
is left out keeps its default. `tuiexp programs NAME` prints the same facts as this page.

    tuiexp run sorting-race                     # an example, by name
    tuiexp run sorting-race --set n=10000
    tuiexp run machine-profile                  # all the benchmarks of this machine

A program is compiled on its first use, which takes a few seconds and is part of no measured time.
Each timed trial runs in [a process of its own](timing.md), which also gives `max_rss`.
A size that would not fit in the free memory is refused before the run. To measure code of your own,
see [functions](functions.md) and [commands](commands.md).
"""


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        f"| {' | '.join(cell.replace('|', '&#124;') for cell in line)} |" for line in lines
    )


def paragraph(text):
    return textwrap.fill(text, 100, break_on_hyphens=False)


def section(program):
    parameters = [
        [f"`{p.name}`", p.kind, describe_accepted(p), f"`{label(p.default)}`", p.help]
        for p in program.parameters
    ]
    indicators = [[f"`{i.name}`", i.unit, i.help] for i in program.indicators]
    examples = [
        [f"[`{name}`](../designs/{name}.toml)", question]
        for name, question in program.examples().items()
    ]
    return [
        f"## {program.name}",
        paragraph(program.help),
        table(["parameter", "of the", "takes", "default", "meaning"], parameters),
        table(["indicator", "unit", "meaning"], indicators),
        *(paragraph(f"**{heading}.** {text}") for heading, text in program.notes().items()),
        table(["example", "question"], examples),
    ]


def page():
    programs = list(map(built_in, MODULES))
    index = [[f"[`{p.name}`](#{p.name})", p.help.partition("\n")[0]] for p in programs]
    sections = [part for program in programs for part in section(program)]
    return "\n\n".join([OPENING.strip(), table(["program", "subject"], index), *sections]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
