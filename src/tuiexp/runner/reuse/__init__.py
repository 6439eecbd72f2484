"""Taking over the unchanged trials of an earlier run: asking for it, and what it will save.

The runner decides for itself after the set-up, which may rebuild the programs.
"""

from dataclasses import dataclass, replace

from tuiexp.comparison.rows import SITTING
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.runner.reuse.redo import redo_table
from tuiexp.runner.reuse.source import SourceRun
from tuiexp.store.folder import Run
from tuiexp.store.reuse_record import ReuseRecord, own_origin, read_origins
from tuiexp.text import counted, listing


@dataclass(frozen=True)
class ReusePreview:
    """How many of a design's trials an earlier run holds already."""

    reused: int
    to_run: int
    """At most, if the design has stopping rules."""
    changes: tuple[str, ...]
    """The keys and files that differ from the earlier run's."""
    before_set_up: bool
    """Whether a set-up is still to run, which may change more files."""
    traced: bool = True
    """Whether the earlier run knows the files that its trials used, wherever those lie."""

    @property
    def sentence(self) -> str:
        return f"{counted(self.reused, 'trial')} can be reused, {self.to_run:,} to run"

    @property
    def details(self) -> str:
        """The sentence, and what lies behind it."""
        text = self.sentence
        if self.before_set_up and self.reused:
            text += ", and more if the set-up changes a program"
        text = f"{text}. Changed: {listing(self.changes)}." if self.changes else f"{text}."
        if self.reused and not self.traced:
            text += (
                " The earlier run did not see which files its trials used outside the design's "
                "folder. If one of those has changed, run its trials again."
            )
        return text


def request_reuse(
    checked: CheckedDesign, source: Run, redo: str = "", *, local: bool = True
) -> CheckedDesign:
    """The design, set to reuse `source` and to inherit its seed. Raises InputError if it can't."""
    program, design = checked.require_valid(), checked.design
    SourceRun(source).require_usable(program, local=local)
    if design.timing.timed and SITTING in (*design.names, design.checks.agree):
        what = f"reused times are marked in a column '{SITTING}', and the design has that name"
        raise input_error(option("reuse"), what, "Rename it.")
    if redo.strip() and not redo_table(design, checked.points, redo).any():
        raise input_error(option("redo"), f"{redo.strip()} holds at no point", "Loosen it.")
    if design.seed is None:
        design = replace(design, seed=source.design.seed)
    origins = tuple(read_origins(source) or [own_origin(source)])
    record = ReuseRecord(source.path.resolve(), redo.strip(), origins)
    return replace(checked, design=design, reuse=record)


def preview_reuse(
    checked: CheckedDesign, source: Run, redo: str = "", *, local: bool = True
) -> ReusePreview:
    """What reusing `source` would save, with the files as they are now. It hashes them all."""
    return preview_request(request_reuse(checked, source, redo, local=local))


def preview_request(checked: CheckedDesign) -> ReusePreview:
    """As `preview_reuse`, for a design that `request_reuse` has given."""
    from tuiexp.runner.reuse.selection import ReusableTrials

    program, design, record = checked.require_valid(), checked.design, checked.reuse
    assert record
    source = SourceRun(Run(record.source))
    reusable = ReusableTrials(source, design, program, record.redo)
    reusable.match(checked.points)
    count = min(int((reusable.trial <= design.trials).sum()), checked.trials)
    set_up = bool(design.program.command and design.program.command.setup)
    changes = (*source.changed_keys(design), *reusable.changed_files)
    traced = not reusable.files.record.get(".", "untraced")
    return ReusePreview(count, checked.trials - count, changes, set_up, traced)
