"""Finding the built-in, function or command that a design names."""

from pathlib import Path

from tuiexp.design.model import Design, function_named
from tuiexp.errors import input_error, match_name, suggest
from tuiexp.programs.builtin.catalogue import MODULES, built_in
from tuiexp.programs.interface import Program


def named_program(name: str, directory: Path) -> Program:
    """The program with this name: a built-in, "file.py:function" or "module:function"."""
    if function_named(name):
        from tuiexp.programs.function.program import function_program

        return function_program(name, directory)
    if known := match_name(name.replace("_", "-"), MODULES):
        return built_in(known)
    remedy = f"{suggest(name, MODULES)} A function of your own is written file.py:function."
    raise input_error("program", f"unknown program '{name}'", remedy)


def program_in_directory(design: Design) -> Program:
    """The program as it is in the design's directory, whatever revisions the design has."""
    if design.program.command:
        from tuiexp.programs.command.program import CommandProgram

        return CommandProgram(design, design.program.command)
    if design.program.benchmarks:
        from tuiexp.programs.suite import SuiteProgram

        return SuiteProgram(design)
    if design.function:
        from tuiexp.programs.function.program import functions_of

        return functions_of(design)
    if not design.program.name:
        remedy = f"Choose a built-in ({', '.join(MODULES)}), file.py:function, or a command."
        raise input_error("program", "there is nothing to run", remedy)
    return named_program(design.program.name, design.directory)
