"""What the start screen lists: new designs, design files, and runs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from tuiexp.design.file import EXAMPLES, parse_document, read_text
from tuiexp.design.templates import TEMPLATES
from tuiexp.errors import InputError
from tuiexp.store.folder import DESIGN, RESULTS, Run, find_runs, is_run
from tuiexp.store.state import STATE, State
from tuiexp.text import duration
from tuiexp.tui.design.document_paths import get, listed
from tuiexp.tui.design.recovery import recoverable

IMPORTABLE = (
    "A CSV or ARFF file, or the JSON of hyperfine, Google Benchmark, JMH, pyperf or "
    "pytest-benchmark."
)
_HEADLINE = "mtf-vs-transpose"
_MAX_FILES, _MAX_TEXT = 500, 10_000
_DESIGN_KEY = re.compile(r"^\s*((question|program|indicators)\s*=|\[factors\])", re.I | re.M)


class Item(NamedTuple):
    """One line of the start screen."""

    kind: Literal["new", "template", "unsaved", "design", "example", "run"]
    target: str
    """A path, or the name of a template or of a way to begin."""
    name: str
    note: str = ""
    tag: str = ""
    """Where a design is from, or a run's status."""
    details: str = ""
    done: float | None = None
    """The share of a run's trials that are in."""
    text: str = ""
    """Its design, as TOML."""


def new_design_items() -> list[Item]:
    def new(target: str, name: str, details: str) -> Item:
        return Item("new", target, name, details=details)

    return [
        new("blank", "Empty form", "Ask a question, choose a program, and give it levels."),
        new("command", "Your command", "Time any program: gzip -{level} -c {file}"),
        new("function", "Your function", "Study a Python or numba function that you have."),
        new("starter", "Starter file", "Write a working Python file to put your algorithms in."),
        *(
            Item("template", name, name.replace("-", " ").capitalize(), details=template.help)
            for name, template in TEMPLATES.items()
        ),
        new("import", "Import results", IMPORTABLE),
    ]


def designs() -> list[Item]:
    """Unsaved edits, then the designs here and one folder down, newest first, then examples."""
    unsaved = [
        Item(
            "unsaved",
            str(found.backup.file),
            found.draft.name,
            str(get(found.draft.document, "question") or ""),
            "unsaved",
            f"Edits of {found.draft.path or found.draft.name} that were never saved.",
        )
        for found in recoverable()
        if found.started_in == Path.cwd()
    ]
    own = [path for path in _toml_files() if path.resolve().parent != EXAMPLES.resolve()]
    own.sort(key=_file_stamp, reverse=True)
    examples = sorted(EXAMPLES.glob("*.toml"), key=lambda p: (p.stem != _HEADLINE, p.stem))
    items = [_design(path, _file_stamp(path), False) for path in own]
    items += [_design(path, _file_stamp(path), True) for path in examples]
    return [*unsaved, *filter(None, items)]


def _toml_files() -> Iterator[Path]:
    with suppress(OSError), os.scandir() as entries:
        folders = [Path(e.name) for e in entries if os.path.isdir(e) and e.name[0] != "."]
        folders = [f for f in folders[:_MAX_FILES] if os.access(f, os.R_OK | os.X_OK)]
        folders = [Path(), *(f for f in folders if f != RESULTS and not is_run(f))]
        files = chain.from_iterable(folder.glob("[!.]*.toml") for folder in folders)
        yield from islice(filter(os.path.isfile, files), _MAX_FILES)


def _file_stamp(path: Path) -> tuple[int, ...]:
    """When it was written, then what tells two writings in one tick of the clock apart."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


@lru_cache(maxsize=4 * _MAX_FILES)
def _design(path: Path, changed: tuple[int, ...], example: bool) -> Item | None:
    """A design file's item; None for other tools' TOML. `changed` is only the cache's key."""
    try:
        text = read_text(path)
    except InputError:
        return None
    if not _DESIGN_KEY.search(text):
        return None
    try:
        # Examples are valid, and all that is shown of them stands above their first table.
        document = parse_document(text.partition("\n[")[0] if example else text, "")
    except InputError as error:
        question, runs, tag = "", str(error), "not TOML"
    else:
        question = str(get(document, "question") or "")
        runs = get(document, "program") or " ".join(map(str, listed(document, "command")))
        tag = "" if example else "yours"
    name = path.stem if example else str(path.with_suffix(""))
    origin = "An example" if example else str(path)
    details = f"{question}\n{origin}: {runs}".strip().removesuffix(":")
    kind: Literal["example", "design"] = "example" if example else "design"
    return Item(kind, str(path), name, question, tag, details, text=text[:_MAX_TEXT])


def runs() -> list[Item]:
    """The runs here. This is asked every second, so an ended run is read again only if changed."""
    items = []
    for run in (*find_runs(), *find_runs(Path())):
        key = run.path.absolute(), _file_stamp(run.path / STATE)
        if not (item := _ended.get(key)):
            item = _run(run, state := run.state())
            if state.status in ("finished", "stopped", "failed"):
                _ended[key] = item
        items.append(item)
    return items


_ended: dict[tuple[Path, tuple[int, ...]], Item] = {}


def _run(run: Run, state: State) -> Item:
    design = _design(run.path / DESIGN, _file_stamp(run.path / DESIGN), False)
    question, text = (design.note, design.text) if design else ("", "")
    progress = f"{state.status.capitalize()}: {_progress(state)}"
    details = "\n".join(filter(None, [progress, state.message, question]))
    done = 1.0 if state.status == "finished" else min(state.done / max(state.total, 1), 1)
    return Item("run", str(run.path), run.path.name, question, state.status, details, done, text)


def _progress(state: State) -> str:
    parts = [f"{state.done:,} of {state.total:,} trials"]
    endings = ((state.failed, "failed"), (state.timeouts, "timed out"))
    parts += [f"{count:,} {word}" for count, word in endings if count]
    if state.status == "running" and state.seconds_left >= 0:
        parts.append(f"about {duration(state.seconds_left)} left")
    return ", ".join(parts)
