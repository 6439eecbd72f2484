"""Profiling a run, for `tuiexp profile` and for scripts."""

from dataclasses import replace

from tuiexp.analysis.answer import Answer
from tuiexp.analysis.profile import points_to_profile, profile_answer
from tuiexp.api.race.rivals import distinct
from tuiexp.design.revisions.revision import WORKING_TREE
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.runner.profiling import profile_points
from tuiexp.store.folder import Run
from tuiexp.store.trials import load_trials
from tuiexp.text import label


def profile(run: Run, where: str | None = None) -> Answer:
    """Where the rivals' time differs, by function. It runs extra trials, and saves nothing."""
    _require_functions(run)
    trials = load_trials(run)
    points, settings = points_to_profile(trials, where)
    design, run = trials.design, run.current()
    levels = [dict(zip(design.factor_names, trials.points[p], strict=True)) for p in points]
    names = [", ".join(label(own[name]) for name in design.roles.rivals) for own in levels]
    names = [{WORKING_TREE: "working tree", "": "seconds"}.get(name, name) for name in names]
    found = profile_points(run, points)
    answer = profile_answer(
        distinct(["function", "location", *names])[2:],
        [one.seconds for one in found],
        [one.costs for one in found],
    )
    if settings == 1:
        return answer
    others = (one.name for one in design.varied if one.name not in design.roles.rivals)
    place = ", ".join(f"{name} = {label(levels[0][name])}" for name in others)
    why = "the rivals differ most" if len(points) > 1 else "a trial takes longest"
    note = f"This is at {place}, where {why}. {option('where')} chooses another setting."
    return replace(answer, notes=(note,))


def _require_functions(run: Run) -> None:
    design = run.design
    if design.program.command:
        remedy = (
            "Use 'perf record' and 'perf diff' for a compiled program, or 'py-spy record' for "
            "Python. 'tuiexp replay' shows a trial's command line."
        )
        raise input_error(str(run.path), "this run measured commands, not Python", remedy)
    if not design.function:
        what = "only Python functions, statements and benchmarks of your own can be profiled"
        raise input_error(str(run.path), what)
