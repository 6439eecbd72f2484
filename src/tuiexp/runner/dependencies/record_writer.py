"""Keeping a run's files.csv, which gets each dependency before any trial that has it."""

from collections.abc import Iterable
from dataclasses import replace

from tuiexp.files import replace_file
from tuiexp.runner.dependencies.attempts import changed_during_run
from tuiexp.store.code_copy import CodeCopy
from tuiexp.store.file_record import (
    FILES,
    Dependency,
    FileRecord,
    append_file_record,
    checkout_file,
    file_record_text,
)
from tuiexp.store.folder import Run
from tuiexp.store.run_files import files_read

_SPARE_ROWS = 200


class RecordWriter:
    """Brings together what the workers' machines have seen, and what reused trials depend on."""

    def __init__(self, run: Run, record: FileRecord) -> None:
        """`record` is that of the trials which the run has already."""
        self._run, self.record = run, record
        self._code = CodeCopy(run.path, run.design)
        self._code.add(files_read(record))
        self._rewrite()

    def add(self, dependencies: Iterable[Dependency]) -> None:
        """Raises RunError if trials have used two versions of one file."""
        if news := [one for one in map(self._checked, dependencies) if self.record.add(one)]:
            self._code.add(files_read(news))
            self._room -= len(news)
            if self._room > 0:
                append_file_record(self._run.path, news)
            else:
                self._rewrite()

    def _rewrite(self) -> None:
        """Write one row for each file. Appending gives a file a row for each task that uses it."""
        replace_file(self._run.path / FILES, file_record_text(rows := self.record.rows()))
        self._room = len(rows) + _SPARE_ROWS

    def _checked(self, new: Dependency) -> Dependency:
        old = self.record.get(new.name) if new.kind == "contents" else None
        if not old or old.fingerprint == new.fingerprint or checkout_file(new.name):
            return new
        if old.certain and new.certain:
            raise changed_during_run(new.name)
        return replace(new, fingerprint="several versions", certain=False)
