"""Finding a suite's benchmarks by loading it, in the newest revision if there are revisions."""

from contextlib import closing
from dataclasses import replace

from tuiexp.design.keys.suite import LEFT_OUT, PATTERN
from tuiexp.design.model import BENCHMARK_FACTOR as FACTOR
from tuiexp.design.model import BENCHMARKS, Design, Factor
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import RunError, input_error
from tuiexp.harness.suites.source import LISTING, Listing
from tuiexp.options import option
from tuiexp.programs.function.interpreters import default_python, with_python
from tuiexp.programs.lookup import program_of
from tuiexp.programs.revisions.newest_files import newest_of
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.runner.workers.revisions import start_supervisor
from tuiexp.runner.workers.task import Task
from tuiexp.text import listing as listed

_MOST_NAMED = 8


def listed_design(checked: CheckedDesign) -> Design:
    """The design with the factor `benchmark`. Raises InputError if there is none to run."""
    design = checked.design
    found, pattern = _listing(checked), PATTERN.get(design)
    if found.errors:
        remedy = "Fix that, or name only the files that work."
        raise input_error(BENCHMARKS, found.errors[0], remedy)
    names = found.chosen
    if not names and found.left_out:
        name, why = next(iter(found.left_out.items()))
        raise input_error(BENCHMARKS, f"every benchmark is left out, such as {name}: {why}")
    if not names and found.every:
        remedy = f"The suite has {listed(found.every, _MOST_NAMED)}."
        raise input_error(PATTERN.path, f"no benchmark matches '{pattern}'", remedy)
    if not names:
        remedy = (
            "Name tests that take the fixture 'benchmark', or asv's time_ functions. If pytest "
            "doesn't collect a file by itself, as with bench_*.py, name that file."
        )
        raise input_error(BENCHMARKS, "no benchmark was found", remedy)
    if strategy_of(design).revision_use == "search" and len(names) > 1:
        if pattern not in names:
            what = f"bisecting follows one benchmark, and there are {listed(names, _MOST_NAMED)}"
            raise input_error(BENCHMARKS, what, f"Choose one with {option(PATTERN.path)}.")
        names = [pattern]
    at = len(design.factors) - len(design.tuned)
    factors = (*design.factors[:at], Factor(FACTOR, tuple(names)), *design.factors[at:])
    design = replace(design, factors=factors, indicators=design.asked_indicators, automatic=())
    return LEFT_OUT.set(design, found.left_out or None)


def _listing(checked: CheckedDesign) -> Listing:
    design, point = checked.design, checked.points[-1]
    if revisions := design.program.revisions:
        point = (newest_of(revisions).name, *point[1:])
    if not checked.require_valid().pythons:
        design = with_python(design, default_python(design))
    design = replace(design, seed=0, timing=replace(design.timing, warmup=0))
    program, task = program_of(design), Task.of(0, 1)
    try:
        with (
            program.set_up(design, lambda: False),
            closing(start_supervisor(design, [point], program)) as worker,
        ):
            result = worker.run(task, lambda: False)
    except RunError as error:
        raise input_error(BENCHMARKS, str(error)) from None
    if found := [value for kind, value in result.facts if kind == LISTING]:
        listing: Listing = found[0]
        return listing
    what = result.messages.get(0, "the suite could not be loaded")
    unbuilt = not design.program.build and "import" in what
    raise input_error(
        BENCHMARKS, what, f"If it must be built, give the command as {option('setup')}." * unbuilt
    )
