"""The form without its widgets: the rows, the cursor, and what is being typed."""

from collections.abc import Hashable
from dataclasses import replace

from tuiexp.api.designs import check_document
from tuiexp.design.document import Document, get
from tuiexp.design.strategy import strategy_of
from tuiexp.errors import Problem
from tuiexp.runner.preflight import CheckedDesign
from tuiexp.store.folder import RESULTS
from tuiexp.text import counted, size
from tuiexp.tui.design.draft import Draft, DraftVersion
from tuiexp.tui.design.outline import SECTIONS, may_stop_early, outline, section_of
from tuiexp.tui.design.row import Change, Checkbox, FormRow
from tuiexp.tui.design.time_estimate import KnownPace
from tuiexp.tui.run_settings import settings_problems

_LINES_AROUND = 100


class FormState:
    """The rows of a draft as last checked, with the cursor and the open sections."""

    def __init__(self, draft: Draft, run_settings: Document) -> None:
        self.draft, self.run_settings = draft, run_settings
        self.opened: set[str] = set()
        self.rows: list[FormRow] = []
        self.cursor = self.box = 0
        self.pace: KnownPace | None = None
        self.update()

    @property
    def row(self) -> FormRow:
        return self.rows[self.cursor]

    @property
    def current_box(self) -> Checkbox | None:
        return self.row.boxes[self.box] if self.row.boxes else None

    @property
    def local(self) -> bool:
        """Whether the trials are to run on this machine."""
        return not get(self.run_settings, "run", "scheduler")

    @property
    def jobs(self) -> int | None:
        return jobs if isinstance(jobs := get(self.run_settings, "run", "jobs"), int) else None

    def inspect(self, version: DraftVersion) -> CheckedDesign:
        """Check a version. This changes nothing in the form, so a thread can run it."""
        found = check_document(version.document, self.draft.folder, RESULTS, local=self.local)
        problems = [version.syntax_error] if version.syntax_error else found.problems
        return replace(found, problems=[*problems, *settings_problems(self.run_settings)])

    def update(self) -> None:
        self.show(self.draft.current, self.inspect(self.draft.current))

    def show(self, version: DraftVersion, found: CheckedDesign) -> None:
        key = self.row.key if self.rows else None
        self.version, self.found = version, found
        if version.syntax_error:
            self.rows, key = _text_rows(version.source_text, version.syntax_error, key)
        else:
            self.rows = outline(version.document, self.run_settings, found, self.opened)
        keys = [row.key for row in self.rows]
        self.cursor = keys.index(key) if key in keys else min(self.cursor, len(keys) - 1)
        self.cursor += self.row.heading
        self.box = max(min(self.box, len(self.row.boxes) - 1), 0)

    def move(self, steps: int, *, wrap: bool = False) -> None:
        stops = [index for index, row in enumerate(self.rows) if not row.heading]
        place = stops.index(self.cursor) + steps
        self.cursor = stops[place % len(stops) if wrap else min(max(place, 0), len(stops) - 1)]
        self.box = 0

    def go_to(self, key: Hashable, box: int = 0) -> None:
        if (section := section_of(key)) and section not in self.opened:
            self.opened.add(section)
            self.show(self.version, self.found)
        places = (i for i, row in enumerate(self.rows) if row.key == key and not row.heading)
        self.cursor, self.box = next(places, self.cursor), box

    def go_to_problem(self) -> bool:
        """Go to the first row that has a problem. Returns False if there is none."""
        if invalid := next((row for row in self.rows if row.problems), None):
            self.go_to(invalid.key)
        return bool(invalid)

    def every_row(self) -> list[FormRow]:
        """The rows, with those of closed sections too."""
        return outline(self.version.document, self.run_settings, self.found, SECTIONS)

    def fold(self) -> None:
        self.opened ^= {self.row.label}
        self.show(self.version, self.found)

    @property
    def on_run_setting(self) -> bool:
        """Whether the row says where to run, which is no part of the design."""
        return isinstance(self.row.key, tuple) and self.row.key[0] == "run"

    def hold_open(self) -> None:
        """Open the row's section, so that the row doesn't vanish once its problem is fixed."""
        self.go_to(self.row.key, self.box)

    def preview(self, row: FormRow, version: DraftVersion, found: CheckedDesign) -> bool:
        """Show a half-typed version, unless the row being typed in would be gone from it."""
        before = self.version, self.found
        self.show(version, found)
        if not (stays := self.row.key == row.key):
            self.show(*before)
            self.go_to(row.key)
        return stays

    def apply(self, change: Change) -> None:
        self.hold_open()
        if self.on_run_setting:
            change(self.run_settings)
        else:
            self.draft.change(change)
        self.update()

    def with_text(self, row: FormRow, text: str) -> DraftVersion:
        """The design as it would be with this text in the row. Raises InputError."""
        version = self.draft.current
        if version.syntax_error and isinstance(row.key, int):
            lines = version.source_text.split("\n")
            lines[row.key] = f"{text}\r" if lines[row.key].endswith("\r") else text
            return DraftVersion.of_text("\n".join(lines))
        return version.changed(lambda document: row.write and row.write(document, text))

    def enter(self, row: FormRow, text: str) -> None:
        if self.on_run_setting and row.write:
            row.write(self.run_settings, text)
        else:
            self.draft.adopt(self.with_text(row, text))
        self.update()

    def heading(self) -> str:
        """The row's label or, further down a list, the list's."""
        return next((row.label for row in self.rows[self.cursor :: -1] if row.label), "")

    def help(self) -> str:
        """That of the current box, if it has its own, or else the row's."""
        return (self.current_box and self.current_box.help) or self.row.help

    def summary(self) -> str:
        found = self.found
        if found.problems:
            waiting = sum(row.needed for row in self.rows if row.problems)
            errors = sum(len(row.problems) for row in self.rows if not row.needed)
            return counted(errors, "problem") if errors else f"{waiting} to fill in"
        cap = "up to " if may_stop_early(found.design) else ""
        counts = f"{cap}{counted(found.trials, 'trial')}"
        if strategy_of(found.design).repeats_points:
            counts = f"{counted(len(found.points), 'point')}, {counts}"
        if self.pace and self.local and (time := self.pace.estimate(found, self.jobs)):
            counts += f", {time}"
        return f"{counts}, {size(found.disk)} on disk"


def _text_rows(text: str, syntax_error: Problem, key: Hashable) -> tuple[list[FormRow], Hashable]:
    """A row for each line of a file that isn't TOML, and the key that the cursor goes to."""
    lines = text.split("\n")
    invalid = (syntax_error.line or len(lines)) - 1
    help = "This file is not TOML yet. Fix it here, or press E to open it in your editor."
    rows = [
        FormRow(
            number,
            f"line {number + 1}",
            lines[number].removesuffix("\r").expandtabs(4),
            help,
            depth=1,
            write=lambda *_: None,
            problems=[syntax_error] if number == invalid else [],
        )
        for number in range(max(invalid - _LINES_AROUND, 0), len(lines))[: 2 * _LINES_AROUND]
    ]
    return rows, invalid if key is None else key
