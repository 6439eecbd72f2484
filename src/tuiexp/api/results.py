"""`tuiexp.run`, `tuiexp.load`, and the results that they give."""

from __future__ import annotations

import os
import shlex
import sys
import traceback
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tuiexp.analysis.views import VIEWS, Request
from tuiexp.api.analysis import Analysis
from tuiexp.api.analyzer import Analyzer
from tuiexp.api.arguments import assignments, script_document, view_request
from tuiexp.api.designs import prepare_document, prepare_files, with_reuse
from tuiexp.api.running import (
    crowding_warning,
    resume_run,
    run_options,
    start_runs,
    stop_run,
    wait_for_end,
)
from tuiexp.errors import RunError, input_error, require_name
from tuiexp.options import as_keyword, option, spell_options
from tuiexp.store.folder import Run, open_run

if TYPE_CHECKING:
    import polars as pl

    from tuiexp.api.reproducing import Reproduction

StrPath = str | os.PathLike[str]
_PACKAGE = str(Path(__file__).parent.parent) + os.sep


def run(
    design: StrPath | Mapping[str, object],
    out: StrPath | None = None,
    *,
    set: Mapping[str, object] | None = None,
    reuse: StrPath | Results | None = None,
    redo: str = "",
    jobs: int | None = None,
    scheduler: str | None = None,
    wait: bool = True,
    detach: bool = False,
) -> Results:
    """Run a design to its end, and return its results.

    `design` is a TOML file, an example's name, or a dict of design keys. `out` is the new run
    folder, by default one under results/. `set` changes keys or parameters: {"trials": 100}.
    The other options are those of `tuiexp run`. With `detach`, it returns at once.

    Raises InputError for a bad design or option, and RunError if the run doesn't finish.
    """
    refuse_inside_a_program()
    options, settings = run_options(jobs, scheduler, wait), assignments(set)
    folder, local = None if out is None else as_path(out, option("out")), not options.scheduler
    if isinstance(design, Mapping):
        ready = prepare_document(script_document(design), Path(), "", settings, folder, local=local)
    else:
        [ready] = prepare_files([str(as_path(design, "design"))], settings, folder, local=local)
    earlier = reuse.paths[0] if isinstance(reuse, Results) else reuse
    source = None if earlier is None else open_run(as_path(earlier, option("reuse")))
    ready = with_reuse(ready, source, str(redo or ""), local=local)
    for remark in (*ready.remarks, crowding_warning([ready.checked.design], options)):
        warn(remark)
    results = Results(start_runs([ready], options))
    return results if detach else results.wait()


def load(*runs: StrPath | Results | Iterable[StrPath | Results]) -> Results:
    """Open a run folder, finished or not. Opening one never alters it.

    Several are analysed together: the run is one more factor, and the first is the baseline.
    """
    opened: list[Run] = []
    for item in runs:
        if isinstance(item, Results):
            opened += map(open_run, item.paths)
        elif isinstance(item, Iterable) and not isinstance(item, str | bytes):
            opened += map(open_run, load(*item).paths)
        else:
            opened.append(open_run(as_path(item, "")))
    if not opened:
        raise input_error("", "No run was given", "Name its folder: tuiexp.load('results/NAME').")
    return Results(opened)


class Results:
    """The results of a run, or of several together. They follow a run that is still going."""

    def __init__(self, runs: Sequence[Run]) -> None:
        # Absolute paths outlast a change of directory.
        self._read([Run(run.path.absolute()) for run in runs])

    def _read(self, runs: Sequence[Run]) -> None:
        self._analyzer = Analyzer(runs, as_keyword)
        self._trials: pl.DataFrame | None = None

    def _current(self) -> Analyzer:
        if self._analyzer.outdated():
            self._read(self._analyzer.runs)
        return self._analyzer

    def _only_run(self) -> Run:
        if len(runs := self._analyzer.runs) > 1:
            raise input_error("", "These are several runs", "Load the one that you mean alone.")
        return runs[0]

    def __repr__(self) -> str:
        analyzer = self._current()
        runs = zip(analyzer.runs, analyzer.states, strict=True)
        parts = (f"{run.name}: {s.status}, {s.done:,} of {s.total:,} trials" for run, s in runs)
        return f"<Results of {'; '.join(parts)}>"

    @property
    def paths(self) -> list[Path]:
        """The folder of each run."""
        return [run.path for run in self._analyzer.runs]

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._only_run().path

    @property
    def status(self) -> str:
        """queued, running, paused, stopped, interrupted, failed or finished."""
        return self._only_run().state().status

    @property
    def trials(self) -> pl.DataFrame:
        """A row for each trial, with the columns of trials.csv."""
        from tuiexp.api.frames import stacked, trials_frame

        runs = self._current().runs
        if (frame := self._trials) is None:
            frame = self._trials = stacked(list(map(trials_frame, runs)), runs)
        return frame.clone()

    @property
    def summary(self) -> pl.DataFrame:
        """A row for each indicator and design point, with the columns of summary.csv."""
        from tuiexp.api.frames import stacked, summary_frame

        runs = self._current().runs
        return stacked(list(map(summary_frame, runs)), runs)

    def analyze(self, view: str | None = None, **options: object) -> Analysis:
        """The answer of a view, by default the one that suits the design best.

        The keywords are the view's options, as `tuiexp analyze VIEW --help` lists them.
        """
        analyzer = self._current()
        name = analyzer.views[0] if view is None else _view(view)
        return Analysis(analyzer.answer(name, view_request(name, options)))

    def profile(self, where: str | None = None) -> Analysis:
        """Where the rivals' time differs, by function. It runs extra trials, and saves nothing."""
        from tuiexp.api.profiling import profile

        refuse_inside_a_program()
        return Analysis(profile(self._only_run(), where).spelled(as_keyword))

    def report(
        self,
        out: StrPath | None = None,
        *,
        views: Iterable[str] = (),
        figures: bool = True,
        force: bool = False,
    ) -> Path:
        """Write a Markdown or HTML report, as `tuiexp report` does, and return its path."""
        from tuiexp.render.report.writing import write_report

        requests = {_view(view): Request() for view in ([views] if type(views) is str else views)}
        path = None if out is None else as_path(out, option("out"))
        return write_report(self._current().runs, path, requests, figures=figures, overwrite=force)

    def diff(self, later: Results) -> str:
        """How a later run differs from this one, as `tuiexp diff` prints it."""
        from tuiexp.analysis.run_differences import RunDifferences

        return "\n".join(RunDifferences(self._only_run(), later._only_run()).text())

    def reproduce(self, out: StrPath | None = None) -> Reproduction:
        """Run the stored design and code again. Its `outcome` says whether the results hold."""
        from tuiexp.api.reproducing import reproduce

        refuse_inside_a_program()
        path = None if out is None else as_path(out, option("out"))
        return reproduce(self._only_run(), path, run_options())

    def resume(
        self,
        trials: int | None = None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
        detach: bool = False,
    ) -> Results:
        """Go on with the run, if asked to `trials` per point in all. The options are `run`'s."""
        refuse_inside_a_program()
        run, options = self._only_run(), run_options(jobs, scheduler, wait)
        warn(crowding_warning([run.design], options))
        resume_run(run, trials, options)
        self._read([run])
        return self if detach else self.wait()

    def wait(self) -> Results:
        """Wait for the run to end, and raise RunError unless it finished. Ctrl-C stops it."""
        run = self._only_run()
        try:
            state = wait_for_end(run)
        except KeyboardInterrupt:
            stop_run(run)
            raise
        if state.refusal:
            raise input_error(str(run.path), state.refusal)
        why = f"To see why: tuiexp status {shlex.quote(str(run.path))}"
        if state.status != "finished":
            from tuiexp.analysis.live.failures import brief_message

            reason = f": {brief_message(state.message).rstrip('.')}" if state.message else ""
            what = "failed" if state.status == "failed" else f"was {state.status}"
            kept = f"tuiexp.load({str(run.path)!r}) opens the {state.done:,} trials that were kept."
            raise RunError(f"The run {what}{reason}.\n{kept}")
        if unfinished := state.failed + state.timeouts:
            warn(f"{unfinished:,} of {state.done:,} trials failed or timed out. {why}")
        return self

    def stop(self) -> Results:
        """Stop the run, keeping its trials. It can be resumed."""
        stop_run(self._only_run())
        return self


def _view(word: object) -> str:
    return require_name(str(word), VIEWS, "", "view")


def as_path(given: object, where: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise input_error(where, f"{given!r} is not a path", "Give text or a pathlib.Path.")
    return Path(os.path.expanduser(given))


def warn(message: str) -> None:
    """Issue a warning, if there is a message, at the line of the user's script."""
    if message:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        level = next((n for n, file in enumerate(files, 1) if not file.startswith(_PACKAGE)), 1)
        warnings.warn(spell_options(message, as_keyword), stacklevel=level)


def refuse_inside_a_program() -> None:
    """A worker imports the file of its function, and must not start that file's runs again."""
    modules = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    if any(module.startswith(("tuiexp.harness.", "tuiexp.programs.")) for module in modules):
        raise RunError(
            "This file starts a run whenever it is imported, and each worker imports it. "
            'Put that call under `if __name__ == "__main__":`.'
        )
