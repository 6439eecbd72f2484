"""The design being edited: its raw document, its file, and the edits that can be undone."""

import copy
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tuiexp.api.run_names import design_name, program_name
from tuiexp.api.saved_designs import DIRECTORY, editable_document, move_document
from tuiexp.design.document import Document, get
from tuiexp.design.file import (
    EXAMPLES,
    document_text,
    parse_document,
    read_text,
    save_document,
)
from tuiexp.design.keys.catalogue import top_level_names
from tuiexp.errors import InputError, Problem, input_error
from tuiexp.store.folder import Run, is_runs_design, open_run
from tuiexp.tui.design.conditions import drop_unused_conditions
from tuiexp.tui.design.row import Change


@dataclass(frozen=True)
class DraftVersion:
    """One state of a design being edited."""

    source_text: str
    """The text whose comments and order saving keeps."""
    document: Document = field(default_factory=dict)
    syntax_error: Problem | None = None
    """Why the text is not TOML. There is then no document."""

    @classmethod
    def of_text(cls, text: str) -> "DraftVersion":
        try:
            return cls(text, parse_document(text, ""))
        except InputError as error:
            return cls(text, syntax_error=error.problems[0])

    def changed(self, change: Change) -> "DraftVersion":
        document = copy.deepcopy(self.document)
        change(document)
        drop_unused_conditions(self.document, document)
        # An emptied table stays if the file has it, since comments may hang on it.
        empty = [key for key, value in document.items() if value == {}]
        for key in empty:
            if f"[{key}]" not in self.source_text:
                del document[key]
        if not self.source_text:
            order = {key: place for place, key in enumerate(top_level_names())}
            document = dict(sorted(document.items(), key=lambda item: order.get(item[0], 0)))
        return DraftVersion(self.source_text, document)

    @property
    def text(self) -> str:
        if self.syntax_error:
            return self.source_text
        if self.source_text.strip():
            return document_text(self.document, self.source_text)
        import tomlkit  # it keeps lists on one line, as people write them

        return tomlkit.dumps(self.document)

    def same_as(self, other: "DraftVersion") -> bool:
        """Compare printed forms, since 1, 1.0 and true are equal and yet not the same."""
        return self is other or (
            self.source_text == other.source_text and self._printed == other._printed
        )

    @cached_property
    def _printed(self) -> str:
        import json

        return json.dumps(self.document, sort_keys=True, default=repr)


class Draft:
    """A design being edited, with its saved version and its undo history."""

    def __init__(
        self, saved: DraftVersion, name: str, folder: Path, path: Path | None = None
    ) -> None:
        self._name, self.folder = name, folder
        self.path = path
        """The file that saving writes. An example or a new design has none."""
        self.origin = "not saved"
        """What the title calls it while it has no file."""
        self.last_run: Path | None = None
        """The run that it came from, or that it started last."""
        self.saved = self.current = saved
        self._earlier: list[DraftVersion] = []

    @classmethod
    def of_file(cls, path: Path) -> "Draft":
        """Open a file. An example's paths start here, unless it comes with files of its own."""
        if is_runs_design(path):
            with suppress(InputError):  # the form shows what is wrong with it
                return cls.of_run(open_run(path.parent))
        text = read_text(path)
        draft = cls(DraftVersion.of_text(text), path.stem, path.parent)
        if draft.among_examples:
            draft.origin = "example"
            if not any(f.name in text for f in EXAMPLES.glob("*.*") if f.suffix != ".toml"):
                draft.folder = Path()
        elif not _protected_kind(path):
            draft.path = path
        return draft

    @classmethod
    def of_document(cls, document: Document, name: str, folder: Path) -> "Draft":
        return cls(DraftVersion("", document), name, folder)

    @classmethod
    def of_run(cls, run: Run) -> "Draft":
        document, folder = editable_document(run)
        draft = cls.of_document(document, design_name(run), folder)
        draft.last_run = run.path
        return draft

    @property
    def name(self) -> str:
        """The stem of its file and its runs. A new design is named after its program."""
        return self._name or program_name(self.document)

    @property
    def document(self) -> Document:
        return self.current.document

    @property
    def edited(self) -> bool:
        return not self.current.same_as(self.saved)

    @property
    def among_examples(self) -> bool:
        return self.folder.resolve() == EXAMPLES.resolve()

    @property
    def title(self) -> str:
        remarks = [*([] if self.path else [self.origin]), *(["edited"] if self.edited else [])]
        if remarks == ["not saved", "edited"]:
            remarks.pop()
        return f"{self.path or self.name}" + (f" ({', '.join(remarks)})" if remarks else "")

    def adopt(self, version: DraftVersion) -> None:
        if not version.same_as(self.current):
            self._earlier.append(self.current)
            self.current = version

    def change(self, change: Change) -> None:
        self.adopt(self.current.changed(change))

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def undo(self) -> None:
        self.current = self._earlier.pop()

    def record_run(self, run: Run) -> None:
        """A design without a file is safe in its run's folder, so closing it needs no question."""
        self.last_run = run.path
        if not self.path:
            self.saved = self.current

    def changed_on_disk(self) -> bool:
        path = self.path
        return bool(path and path.exists() and read_text(path) != self.saved.source_text)

    def reload(self) -> None:
        if self.path:
            self.saved = DraftVersion.of_text(read_text(self.path))
            self.adopt(self.saved)

    def save(self, path: Path) -> None:
        check_target(path)
        if syntax_error := self.current.syntax_error:
            raise InputError(syntax_error)
        moved = path.parent.resolve() != self.folder.resolve()
        version, directory = self.current, get(self.document, *DIRECTORY)
        # An absolute directory stays only where the user's own file has it.
        absolute = os.path.isabs(str(directory))
        as_written = self.path and directory == get(self.saved.document, *DIRECTORY)
        if (moved and not absolute) or (absolute and not as_written):
            version = version.changed(lambda d: move_document(d, self.folder, path.parent))
        text = version.text
        save_document(path, version.document, text)
        self.path, self._name, self.folder = path, path.stem, path.parent
        self.saved = self.current = DraftVersion.of_text(text)
        if moved:
            self._earlier.clear()  # their paths start at the former folder


def check_target(path: Path) -> None:
    if reason := _protected_kind(path):
        raise input_error(str(path), f"{reason} is never saved over", "Choose another folder.")
    if os.path.isdir(path):
        raise input_error(str(path), "this is a folder", "Give a file's name.")


def _protected_kind(path: Path) -> str:
    if path.resolve().parent == EXAMPLES.resolve():
        return "an example"
    return "a run's design" if is_runs_design(path) else ""
