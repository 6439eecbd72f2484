"""What is wrong with a race's options, before they are turned into a design."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from tuiexp.api.race.options import Race
from tuiexp.api.race.rivals import is_function, rival_key
from tuiexp.design.keys.trials import MAX_TRIALS
from tuiexp.design.levels.typed_text import typed_value
from tuiexp.design.model.factors import is_number
from tuiexp.errors import Problem
from tuiexp.options import option
from tuiexp.programs.command.quoting import unquoted
from tuiexp.programs.command.template import USE_A_SHELL
from tuiexp.store.folder import is_run
from tuiexp.store.own_files import is_own_name

_OPERATOR = re.compile(r"\|\|?|&&?|>>?|<|;|`|\$\(")
_ONLY_IN_A_SHELL = re.compile(r"\s*(cd|source|export|for|while|if|\.|\w+=\S*)\s")


def race_problems(race: Race, *, detach: bool) -> list[Problem]:
    checks = (_rivals, _steps, _shell_syntax, _parameters, _counts, _outputs)
    problems = [problem for check in checks for problem in check(race)]
    waiting = ("fail_on_regression", "show_output", *race.exports)
    for name in (name for name in waiting if detach and getattr(race, name)):
        what = f"{option(name)} needs the end of the race, which this doesn't wait for"
        problems.append(Problem(option("detach"), what, "Remove one of the two."))
    return problems


def _rivals(race: Race) -> Iterator[Problem]:
    rivals, of_commands = race.all_rivals, rival_key(race) == "command"
    if race.benchmarks and (rivals or race.code):
        yield Problem(option("benchmarks"), "a suite takes the place of rivals", "Remove them.")
    elif not (race.rivals or race.benchmarks):
        remedy = f"Give command lines, file.py:function, or {option('benchmarks', 'PATH')}."
        yield Problem("", "There is no RIVAL", remedy)
    elif not all(rival.strip() for rival in rivals):
        yield Problem("", "A rival is empty", "Give a command line, or file.py:function.")
    elif of_commands and any(map(is_function, rivals)):
        remedy = "A command's time includes starting a process, so race them separately."
        yield Problem("", "Functions and commands can't be rivals of each other", remedy)
    elif race.make_input and of_commands:
        remedy = "Write functions as file.py:function, or give the command a file."
        yield Problem(option("make_input"), "only a function can use this", remedy)
    for file in rivals if of_commands else ():
        if file.endswith(".py") and os.path.isfile(file) and not shutil.which(file):
            remedy = f"Name a function, as in {file}:function, or run it as 'python3 {file}'."
            yield Problem(file, "a Python file alone is not a rival", remedy)
    if len(race.command_name) > len(race.rivals):
        yield Problem(option("command_name"), "there are more names than rivals", "Remove some.")
    if race.reference_name and race.reference is None:
        remedy = f"Add {option('reference')}."
        yield Problem(option("reference_name"), "there is no reference", remedy)
    if race.reference is not None and race.revisions:
        remedy = "Put the revision to compare with first."
        yield Problem(option("reference"), "the rivals here are the revisions", remedy)


def _steps(race: Race) -> Iterator[Problem]:
    for name in ("cleanup",) if race.code else ("setup", "cleanup"):
        if len(set(getattr(race, name))) > 1:
            yield Problem(option(name), "all rivals share this", "Give it once.")
    rivals = len(race.all_rivals)
    for name in ("prepare", "conclude"):
        if len(set(steps := getattr(race, name))) > 1 and len(steps) != rivals:
            what = f"this is given {len(steps)} times, and the number of rivals is {rivals}"
            yield Problem(option(name), what, "Give it once, or once for each rival.")


def _shell_syntax(race: Race) -> Iterator[Problem]:
    """What only a shell could run, and the variable that only hyperfine sets."""
    rivals = race.all_rivals if rival_key(race) == "command" else ()
    setup = () if race.code else race.setup
    for line in dict.fromkeys((*rivals, *setup, *race.prepare, *race.conclude, *race.cleanup)):
        bare = "" if race.shell else unquoted(line)
        if found := _ONLY_IN_A_SHELL.match(bare) or _OPERATOR.search(bare):
            what = f"{line[found.start() : found.end()].strip()} works only in a shell"
            yield Problem(f"'{line}'", what, USE_A_SHELL)
        if re.search(r"\$\{?HYPERFINE_ITERATION", line):
            yield Problem(f"'{line}'", "HYPERFINE_ITERATION is not set", "Write {trial}.")


def _parameters(race: Race) -> Iterator[Problem]:
    scan, step = option("parameter_scan"), race.parameter_step_size
    if step and not race.parameter_scan:
        what = f"this is the step of {scan}, which is not given"
        yield Problem(option("parameter_step_size"), what, "Add that, or remove this.")
    for word in (*(end for _, *ends in race.parameter_scan for end in ends), step or "1"):
        if not is_number(typed_value(word)):
            remedy = f"For a list of words, use {option('parameter_list')}."
            yield Problem(scan, f"'{word}' is not a number", remedy)
    names = [str(given[0]) for given in (*race.parameter_list, *race.parameter_scan)]
    for name in sorted({name for name in names if names.count(name) > 1}):
        yield Problem(name, "this parameter is named twice", "Give its values once.")


def _counts(race: Race) -> Iterator[Problem]:
    for name in ("runs", "min_runs", "max_runs"):
        if (count := getattr(race, name)) is not None and not 1 <= count <= MAX_TRIALS:
            yield Problem(option(name), f"{count} is not a number from 1 to {MAX_TRIALS:,}")
    if race.runs and race.bisect:
        yield Problem(option("runs"), "a bisection decides its own number of runs", "Remove it.")
    elif race.runs and (race.min_runs or race.max_runs):
        what = f"this can't be combined with {option('min_runs')} or {option('max_runs')}"
        yield Problem(option("runs"), what, "Keep one of them.")
    elif race.min_runs and race.max_runs and race.min_runs > race.max_runs:
        yield Problem(option("min_runs"), f"this is more than {option('max_runs')}", "Lower it.")


def _outputs(race: Race) -> Iterator[Problem]:
    """An export that can't be written is refused now, and not after the trials."""
    if race.show_output and rival_key(race) != "command":
        remedy = "Afterwards, 'tuiexp replay' runs a trial again and shows what it prints."
        yield Problem(option("show_output"), "only a command can use this", remedy)
    places = [os.path.realpath(file) for file in race.exports.values()]
    for (name, file), place in zip(race.exports.items(), places, strict=True):
        folder = os.path.dirname(place)
        in_new_run = race.out and folder == os.path.realpath(race.out)
        if places.count(place) > 1:
            yield Problem(option(name), f"another export also goes to {file}", "Name another file.")
        elif is_own_name(os.path.basename(place)) and (in_new_run or is_run(Path(folder))):
            yield Problem(option(name), f"{file} is part of a run", "Name another file.")
        elif str(file) == "-" or in_new_run:
            continue
        elif file.is_dir() or not os.access(file if file.exists() else folder, os.W_OK):
            remedy = "Name a file in a folder that exists, and that you may write to."
            yield Problem(option(name), f"{file} can't be written", remedy)
