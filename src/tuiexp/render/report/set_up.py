"""What a report says of how its runs were made: their designs, machines, inputs and code."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tuiexp.design.document import leaves
from tuiexp.design.file import document_text
from tuiexp.design.keys.filled_in import FILLED_IN
from tuiexp.design.keys.limits import memory_text
from tuiexp.design.model import Design, Factor
from tuiexp.design.points import describe_plan
from tuiexp.design.strategy import strategy_of
from tuiexp.design.writing import to_document
from tuiexp.render import markdown
from tuiexp.render.markdown import escaped, fenced
from tuiexp.store.code_copy import kept_code
from tuiexp.store.folder import Run
from tuiexp.store.origin import read_origin
from tuiexp.store.run_files import input_fingerprints, lacks_code
from tuiexp.text import counted, duration, label, listing, size

_MAX_LISTED, _MAX_FACTS, _MAX_CODE_BYTES = 8, 120, 100_000


def status_line(run: Run) -> str:
    """How far a run got, in Markdown."""
    state = run.state()
    whole = state.done >= state.total
    facts = [counted(state.done, "trial") if whole else f"{state.done:,} of {state.total:,} trials"]
    if state.failed:
        facts.append(f"{state.failed:,} failed")
    if state.timeouts:
        facts.append(f"{state.timeouts:,} timed out")
    if state.seconds:
        facts.append(f"{duration(state.seconds)} of running")
    if state.message:
        facts.append(escaped(state.message.rstrip(".")))
    status = "imported" if run.design.program.imported else "finished"
    if state.status != "finished":
        status = f"**{state.status}, so provisional**"
    return f"Run {escaped(run.name)}: {status}; {', '.join(facts)}."


def set_up_table(runs: Sequence[Run]) -> str:
    """The design, machine, versions, inputs and seed of each run, in a column of its own."""
    found = [{**dict(_design_facts(run)), **dict(_main_facts(run))} for run in runs]
    return _side_by_side(runs, found)


def environment_table(runs: Sequence[Run]) -> str:
    """The facts in the runs' environment.toml files."""
    listed = ("hashes", "files")  # which stand with the code, or only serve resuming
    facts = ({k: v for k, v in run.environment().items() if k not in listed} for run in runs)
    found = [dict(_facts_in_words(own)) for own in facts]
    return _side_by_side(runs, found) if any(found) else "None was recorded."


def recipe(run: Run) -> list[str]:
    """The design that repeats a run."""
    if run.design.program.imported:
        return [f"The trials of {escaped(run.name)} were measured by another tool."]
    portable = FILLED_IN.set(replace(run.design, directory=Path()), None)
    beside = "" if portable.directory == run.design.directory else " beside the files that it names"
    return [
        f"Save the design of {escaped(run.name)} in a file{beside}, and give it to `tuiexp run`:",
        fenced(document_text(to_document(portable)), "toml"),
    ]


def code_listings(runs: Sequence[Run]) -> Iterator[str]:
    """The source files that the runs hold, each version once, and their inputs' fingerprints."""
    shown: set[tuple[str, bytes]] = set()
    room = _MAX_CODE_BYTES
    for run in runs:
        code, of_run = kept_code(run.path), f", in {run.name}" if len(runs) > 1 else ""
        for name, copy in code.items():
            if (key := (name, data := copy.read_bytes())) not in shown:
                shown.add(key)
                yield f"### {escaped(name + of_run)}"
                if len(data) > room:
                    yield "It is too long to show here. The run's folder has it under `code/`."
                else:
                    room -= len(data)
                    yield fenced(data.decode(errors="replace").expandtabs(4))
        others = [(n, one[:16]) for n, one in input_fingerprints(run).items() if n not in code]
        if others:
            yield f"### Other files{escaped(of_run)}"
            yield markdown.table(("File", "Start of its SHA-256"), others[:_MAX_FACTS])


def _side_by_side(runs: Sequence[Run], found: Sequence[Mapping[str, str]]) -> str:
    """A row for each fact. A value that the run before has too is written only once."""
    rows = []
    for name in list(dict.fromkeys(name for facts in found for name in facts))[:_MAX_FACTS]:
        values = [facts.get(name, "") for facts in found]
        pairs = zip(["", *values], values, strict=False)
        rows.append([name, *("the same" if own and own == left else own for left, own in pairs)])
    return markdown.table(("Run", *(run.name for run in runs)), rows)


def _some(words: Sequence[str]) -> str:
    return listing(words, _MAX_LISTED)


def _levels(factor: Factor) -> str:
    designed = factor.as_designed
    if factor.search in ("linear", "log"):
        return "tuned from {} to {}".format(*map(label, designed.levels))
    said = _some(list(map(label, designed.levels)))
    if factor.written:
        said = f"{factor.written} ({counted(len(designed.levels), 'level')})"
    return f"{said}, when {factor.when}" if factor.when else said


def _program(design: Design) -> str:
    program = design.program
    if program.command and (line := program.command.run):
        return line if isinstance(line, str) else shlex.join(line)
    if program.imported:
        return f"imported from {program.imported}"
    return program.name or ("commands" if program.command else "functions")


def _design_facts(run: Run) -> Iterator[tuple[str, str]]:
    design = run.design
    yield "Program", _program(design)
    for one in run.indicators.values():
        if not one.automatic:
            about = [one.help, one.unit and f"in {one.unit}"]
            yield f"Indicator {one.name}", "; ".join(filter(None, about)) or "as it was reported"
    for factor in design.factors:
        role = design.roles.of(factor.name)
        yield f"Factor {factor.name}", _levels(factor) + (f"; the {role}" if role else "")
    for name, attribute in design.attributes.items():
        values = list(map(label, dict.fromkeys(attribute.values.values())))
        yield f"Attribute {name} of {attribute.factor}", _some(values)
    if design.fixed:
        yield "Fixed", ", ".join(f"{name} = {label(value)}" for name, value in design.fixed.items())
    for name, drawn in design.noise.items():
        yield f"Noise {name}", str(drawn)
    strategy = strategy_of(design)
    yield (
        "Design points",
        f"{len(run.points):,} ({strategy.describe_points(describe_plan(design))})",
    )
    if not design.program.imported:
        planned = f"{design.trials:,} per point"
        planned = strategy.describe_trials(len(run.points)) if strategy.stops_early else planned
        yield "Trials", f"{planned}; {'paired by trial number' if design.paired else 'independent'}"
    if design.seed is not None:
        yield "Seed", str(design.seed)
    limits = design.limits
    each = [
        limits.timeout and f"{limits.timeout:g} s",
        limits.cpu_limit and f"{limits.cpu_limit:g} s of CPU time",
        limits.memory_limit and f"{memory_text(limits.memory_limit)} of memory",
    ]
    if any(each):
        yield "Limits of a trial", ", ".join(str(limit) for limit in each if limit)


def _main_facts(run: Run) -> Iterator[tuple[str, str]]:
    facts = run.environment()
    machine = dict(_facts_in_words(facts.get("machine", {})))
    parts = {"cpu": "{}", "cores": "{} cores", "memory": "{}", "system": "{}"}
    if said := [form.format(machine[key]) for key, form in parts.items() if key in machine]:
        yield "Machine", ", ".join(said)
    if versions := list(map(" ".join, _facts_in_words(facts.get("versions", {})))):
        yield "Versions", _some(versions)
    if tools := [version for _, version in _facts_in_words(facts.get("tools", {}))]:
        yield "Tools", _some(tools)
    if commit := (git := facts.get("git", {})).get("commit"):
        yield "Git commit", str(commit)[:12] + (", with changes" if git.get("modified") else "")
    code = kept_code(run.path)
    inputs = [name for name in input_fingerprints(run) if name not in code]
    if inputs := [Path(name).name for name in inputs if not name.endswith(".dist-info/RECORD")]:
        yield "Inputs", _some(inputs)
    if code or lacks_code(run):
        yield "Code", _some([Path(name).name for name in code]) or "this run holds no code"
    if origin := read_origin(run.path):
        yield "Follows from", origin.name


def _facts_in_words(table: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for keys, value in leaves(table):
        name = " ".join(keys).removeprefix("machine ")
        if name.endswith("_bytes") and isinstance(value, int):
            yield name.removesuffix("_bytes"), size(value)
        else:
            yield name, ", ".join(map(label, value if isinstance(value, list) else [value]))
