"""A copy of unsaved edits, written at each change, so that a dropped connection loses none."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from platformdirs import user_state_path

from tuiexp.files import replace_file

if TYPE_CHECKING:
    from tuiexp.tui.design.draft import Draft, DraftVersion


class Backup:
    """The file that holds a copy of unsaved edits. If it can't be written, editing goes on."""

    def __init__(self, file: Path | None = None) -> None:
        self.file = file or _folder() / f"{os.urandom(8).hex()}.json"

    def keep(self, draft: Draft, version: DraftVersion) -> None:
        """Keep this version of the draft, or nothing if it is the saved one."""
        if version.same_as(draft.saved):
            self.discard()
            return
        import json

        with suppress(OSError):
            record = {
                "started_in": str(Path.cwd()),
                "name": draft.name,
                "folder": str(draft.folder.absolute()),
                "path": str(draft.path.absolute()) if draft.path else "",
                "saved": draft.saved.source_text,
                "layout": version.source_text,
                **({} if version.syntax_error else {"document": version.document}),
            }
            self.file.parent.mkdir(0o700, parents=True, exist_ok=True)
            replace_file(self.file, json.dumps(record, default=str), durable=False)

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink(missing_ok=True)


class Recovered(NamedTuple):
    """Unsaved edits that were found in a backup."""

    draft: Draft
    backup: Backup
    started_in: Path


def recoverable() -> list[Recovered]:
    """Every kept copy, newest first."""
    found = {}
    for file in _folder().glob("*.json"):
        import json  # only here, since usually there is no file

        from tuiexp.tui.design.draft import Draft, DraftVersion

        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(file.read_text("utf-8"))
            path = _relative_if_inside(record["path"]) if record["path"] else None
            saved = DraftVersion.of_text(record["saved"])
            draft = Draft(saved, record["name"], _relative_if_inside(record["folder"]), path)
            if "document" in record:
                draft.adopt(DraftVersion(record["layout"], record["document"]))
            else:
                draft.adopt(DraftVersion.of_text(record["layout"]))
            recovered = Recovered(draft, Backup(file), Path(record["started_in"]))
            found[file.stat().st_mtime, file] = recovered
    return [found[key] for key in sorted(found, reverse=True)]


def edits_of(draft: Draft) -> Recovered | None:
    """Unsaved edits of this design's file, if it is still as they found it."""
    for recovered in recoverable() if draft.path else ():
        kept = recovered.draft
        same_file = kept.path and draft.path and kept.path.resolve() == draft.path.resolve()
        if same_file and kept.saved.same_as(draft.saved):
            return recovered
    return None


def _relative_if_inside(name: str) -> Path:
    path = Path(name)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _folder() -> Path:
    return user_state_path("tuiexp") / "drafts"
