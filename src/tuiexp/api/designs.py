"""Finding a design, changing its values and checking it, before it is run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tuiexp.api.run_names import design_name, program_name
from tuiexp.design.document import Document
from tuiexp.design.file import find_design, read_document
from tuiexp.design.model import BENCHMARK_FACTOR, MAKE_INPUT
from tuiexp.design.overrides import with_setting
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, Problem, input_error, match_name
from tuiexp.options import option, spell_options
from tuiexp.programs.validation import validate_design
from tuiexp.runner.preflight import CheckedDesign, check_design
from tuiexp.store.folder import DESIGN, RESULTS, Run, is_run, is_runs_design, require_unused
from tuiexp.store.upgrade import Upgrade


class ReadyDesign(NamedTuple):
    """A valid design, and where its run will go."""

    checked: CheckedDesign
    name: str
    """What a new folder under results/ is named after."""
    out: Path | None = None
    """The run's folder, if the user chose one."""
    follows: Path | None = None
    """The run that it repeats, if it is a run's own design."""

    @property
    def remarks(self) -> Sequence[str]:
        """What the user should know about the design, though it can run."""
        return self.checked.require_valid().remarks(self.checked.design)


def check_document(document: Document, folder: Path, out: Path, *, local: bool) -> CheckedDesign:
    """Check a design as the runner does, and also the names of its views and plots."""
    checked = check_design(document, folder, out, local=local)
    if not (checked.design.outputs.views or checked.design.figures):
        return checked
    from tuiexp.analysis.views import design_problems

    return replace(checked, problems=[*checked.problems, *design_problems(checked.design)])


def prepare_document(
    document: Document,
    folder: Path,
    name: str = "",
    settings: Sequence[str] = (),
    out: Path | None = None,
    *,
    local: bool = True,
) -> ReadyDesign:
    """Apply NAME=VALUE settings to a design whose paths start at `folder`, and check it.

    Raises InputError with all its problems. Unless the run is `local`, it goes to a cluster.
    """
    document = Upgrade(document).document()  # what is set below is in today's format
    for assignment in settings:
        document = with_setting(document, assignment, partial(_takes_parameter, document, folder))
    checked = check_document(document, folder, out or RESULTS, local=local)
    checked.require_valid()
    return with_benchmarks(ReadyDesign(checked, name or program_name(document), out), local=local)


def with_benchmarks(ready: ReadyDesign, *, local: bool) -> ReadyDesign:
    """If the design names a suite but not its benchmarks, load the suite to find them."""
    design = ready.checked.design
    if not design.program.benchmarks or design.arguments(BENCHMARK_FACTOR):
        return ready
    from tuiexp.runner.suite_listing import listed_design

    document = to_document(listed_design(ready.checked))
    checked = check_document(document, design.directory, ready.out or RESULTS, local=local)
    checked.require_valid()
    return ready._replace(checked=replace(checked, reuse=ready.checked.reuse))


def prepare_file(
    source: str, settings: Sequence[str] = (), out: Path | None = None, *, local: bool = True
) -> ReadyDesign:
    """Like `prepare_document`, for a design file, an example's name or a run folder."""
    path = find_design(source)
    name = design_name(Run(path)) if is_run(path) else path.stem
    name = "" if name == Path(DESIGN).stem else name  # which says nothing: the program names it
    path = path / DESIGN if is_run(path) else path
    document = read_document(path)
    repeats_run = is_runs_design(path)
    if repeats_run and "directory" in document:
        from tuiexp.runner.provenance import relocated_design

        with suppress(InputError):  # checking the design lists its problems
            document["directory"] = str(relocated_design(Run(path.parent)).directory)
    try:
        ready = prepare_document(document, path.parent, name, settings, out, local=local)
        return ready._replace(follows=path.parent if repeats_run else None)
    except InputError as error:
        raise InputError(*(_in_file(problem, source) for problem in error.problems)) from None


def prepare_files(
    sources: Sequence[str],
    settings: Sequence[str] = (),
    out: Path | None = None,
    *,
    local: bool = True,
) -> list[ReadyDesign]:
    """Check several designs, and raise the problems of them all. `out` is then their parent."""
    ready, problems = [], list[Problem]()
    for source, folder in zip(sources, _folders(sources, out), strict=True):
        try:
            ready.append(prepare_file(source, settings, folder, local=local))
            if folder:
                require_unused(folder)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return ready


def with_reuse(
    ready: ReadyDesign, source: Run | None, redo: str = "", *, local: bool = True
) -> ReadyDesign:
    """The design, set to take over the unchanged trials of `source`, but for those of `redo`."""
    if source is None:
        if redo:
            what = "this chooses among the trials of a run that is reused"
            raise input_error(option("redo"), what, f"Name that run with {option('reuse')}.")
        return ready
    from tuiexp.runner.reuse import request_reuse

    return ready._replace(checked=request_reuse(ready.checked, source, redo, local=local))


def describe_reuse(ready: ReadyDesign) -> str:
    """How many trials it can reuse, and what has changed; empty if it reuses no run."""
    if not ready.checked.reuse:
        return ""
    from tuiexp.runner.reuse import preview_request

    return preview_request(ready.checked).details


def _in_file(problem: Problem, source: str) -> Problem:
    """A design's problem, with its file's name, and with any option that is a key as TOML."""

    def as_key(name: str, value: str) -> str:
        return f'{name} = "{value}"' if name == MAKE_INPUT else option(name, value)

    where = f"{source}: {problem.where}".rstrip(": ")
    return replace(problem, where=where, remedy=spell_options(problem.remedy, as_key))


def _folders(sources: Sequence[str], out: Path | None) -> Sequence[Path | None]:
    if out is None or len(sources) == 1:
        return [out] * len(sources)
    stems = [Path(source).stem for source in sources]
    return [out / (s if stems.count(s) == 1 else f"{s}-{i}") for i, s in enumerate(stems, 1)]


def _takes_parameter(document: Document, folder: Path, name: str) -> bool:
    """Whether the design's program takes this name, as a function with **kwargs takes any."""
    design, program, _ = validate_design(document, folder)
    if program is None:
        return False
    declared = match_name(name, [parameter.name for parameter in program.parameters])
    return bool(declared or (design.function and program.any_parameters))
