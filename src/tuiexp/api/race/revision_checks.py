"""What a regression check of git revisions needs for its status, beyond the trials' values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tuiexp.analysis.race_result import race_result
from tuiexp.api.race.options import Race
from tuiexp.comparison.gate import GateResult
from tuiexp.design.keys.suite import PATTERN
from tuiexp.design.revisions.git import GitError, git
from tuiexp.design.status import FAILED, STATUS_WORDS
from tuiexp.harness.job import UNUSABLE
from tuiexp.options import option
from tuiexp.store.failures import read_failures
from tuiexp.store.file_record import Kind, read_file_record
from tuiexp.store.folder import Run, is_run
from tuiexp.text import listing

SECOND_RUN = "newest-benchmark"
"""The folder, inside a check's own, of the check with the newest version of a changed file."""
_OUTCOMES = {
    GateResult.PASSED: "there is no regression",
    GateResult.REGRESSION: "there is a regression",
    GateResult.UNDECIDED: "the check can't tell",
}


def second_check(race: Race, run: Run) -> Race | None:
    """The check again with the newest benchmark on the baseline, if a file may be either."""
    files = [] if (run.path / SECOND_RUN).exists() else _names(run, "ambiguous")
    if len(files) > 1 and not run.design.program.benchmarks:
        return None  # one may be the benchmark and another under test, so the user must say
    if not (race.fail_on_regression and files and run.state().status == "finished"):
        return None
    exports = dict.fromkeys(race.exports)
    files = [*race.benchmark_file, *files]
    return replace(race, benchmark_file=files, out=run.path / SECOND_RUN, **exports)  # type: ignore[arg-type]


def revision_doubt(run: Run, result: GateResult) -> str:
    """Why a check of revisions can't tell, although its trials gave this result; or nothing."""
    revisions, state = run.design.program.revisions, run.state()
    if not revisions or result == GateResult.UNDECIDED:
        return ""
    if result == GateResult.PASSED:
        if state.status == "failed":
            return f"the run failed: {state.message.rstrip('.')}."
        if any(one.commit == revisions[0].commit for one in revisions[1:]):
            return f"{revisions[0].title} is compared with itself."
        if any(one.lines[0].startswith(UNUSABLE) for one in read_failures(run) if one.lines):
            return (
                f"{revisions[0].title} can't be built or loaded, so nothing was compared with it."
            )
        if _compares_none_of_an_old_suite(run):
            return (
                f"{revisions[0].title} has a suite, but can't run any benchmark of the newest "
                "one, so nothing was compared with it."
            )
    return _conflict(run, result)


def _compares_none_of_an_old_suite(run: Run) -> bool:
    """One fixture that needs the newest code would otherwise make every benchmark a new one."""
    design = run.design
    if not design.program.benchmarks or PATTERN.get(design) or not _baseline_always_fails(run):
        return False
    with suppress(GitError):
        commit = design.program.revisions[0].commit
        return bool(git(design.directory, "ls-tree", commit, "--", *design.program.benchmarks))
    return True


def _baseline_always_fails(run: Run) -> bool:
    baseline = run.design.program.revisions[0].name
    failed = {one.point for one in read_failures(run) if one.status == STATUS_WORDS[FAILED]}
    return all(at in failed for at, point in enumerate(run.points) if point[0] == baseline)


def revision_notes(run: Run, *, checked: bool) -> Iterator[str]:
    """What the reader must know about the revisions' files. A check has `revision_doubt` too."""
    if new := _names(run, "supplied"):
        verb = "is" if len(new) == 1 else "are"
        yield f"{listing(new, 3)} {verb} new or not tracked, and the same in every revision."
    if not checked and (files := _names(run, "ambiguous")):
        changed, advice = _ambiguity(files)
        yield f"{changed}, and each revision ran its own version. {advice}"


def _ambiguity(files: list[str]) -> tuple[str, str]:
    """What is unclear about these files, and how to settle it."""
    along = "has changed, along with other code that the trials run"
    several = "have changed, and each may be part of the benchmark or under test"
    return (
        f"{listing(files, 3)} {along if len(files) == 1 else several}",
        f"If it is the benchmark, add {option('benchmark_file', files[0])}. If it is code under "
        f"test, add {option('tested_file', files[0])}. A design has the keys benchmark_files and "
        "tested_files.",
    )


def _conflict(run: Run, result: GateResult) -> str:
    if not (files := _names(run, "ambiguous")):
        return ""
    changed, advice = _ambiguity(files)
    second = Run(path) if is_run(path := run.path / SECOND_RUN) else None
    if not second or second.state().status != "finished":
        return f"{changed}. {advice}" if result == GateResult.PASSED else ""
    if _baseline_always_fails(second):
        return ""  # the baseline can't run the newest version
    other = race_result(second, gate=True).gate
    if other in (result, None) or (result, other) == (GateResult.REGRESSION, GateResult.UNDECIDED):
        return ""
    return (
        f"{changed}. With each revision's own version {_OUTCOMES[result]}, and with the newest "
        f"version in all of them {_OUTCOMES[GateResult(other or 0)]}. {advice}"
    )


def _names(run: Run, kind: Kind) -> list[str]:
    return sorted({one.name for one in read_file_record(run.path) or () if one.kind == kind})
