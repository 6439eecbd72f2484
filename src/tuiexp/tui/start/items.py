"""The start screen's items, and those for design files, examples and templates."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from tuiexp.design.document import Document, get, listed, table
from tuiexp.design.file import EXAMPLES, parse_document, read_text
from tuiexp.design.templates import TEMPLATES
from tuiexp.errors import InputError
from tuiexp.store.folder import RESULTS, is_run
from tuiexp.text import listing
from tuiexp.tui.design.recovery import recoverable

_HEADLINE = "mtf-vs-transpose"
_MAX_FILES, _MAX_TEXT = 500, 100_000
_DESIGN_KEY = re.compile(r"^\s*((question|program|indicators)\s*=|\[factors\])", re.I | re.M)


class Item(NamedTuple):
    """One line of the start screen."""

    kind: Literal["action", "template", "unsaved", "design", "example", "run"]
    target: str
    """A path, the name of a template, or an action of the screen."""
    name: str
    summary: str = ""
    """A design's question, or a run's answer."""
    tag: str = ""
    """A run's age or status, or what is special about a design."""
    details: str = ""
    done: float | None = None
    """For a live run, the share of its trials that are in."""
    text: str = ""
    """Its design, as TOML."""
    note: str = ""
    """The user's note on a run."""
    change: str = ""
    """For a run that followed from another, what changed."""
    has_later: bool = False
    """Whether it stands under a later run of the same line of work."""


def designs() -> list[Item]:
    """Unsaved edits, then the designs here and one folder down, newest first."""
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
    own.sort(key=write_stamp, reverse=True)
    return [*unsaved, *filter(None, map(design_item, own))]


def ways_to_begin() -> list[Item]:
    """What a folder without work offers."""
    headline = design_item(EXAMPLES / f"{_HEADLINE}.toml", example=True)
    ways = [
        _STARTER,
        _action(
            "race('function')", "your functions", "Study or race the functions in this folder."
        ),
        _action("race('command')", "your commands", "Find out which command is the fastest."),
    ]
    more = _action("examples", "more examples", "List every example and template.")
    return [*ways, *filter(None, [headline]), more]


def _action(action: str, name: str, summary: str) -> Item:
    return Item("action", action, name, summary, details=summary)


_STARTER = _action("starter", "starter file", "Write a working file to put your algorithms in.")


def examples() -> list[Item]:
    """The headline study, the starter file, a template for each kind of question, and the rest."""
    files = sorted(EXAMPLES.glob("*.toml"), key=lambda path: (path.stem != _HEADLINE, path.stem))
    studies = [*filter(None, (design_item(path, example=True) for path in files))]
    templates = [
        Item(
            "template",
            name,
            "template",
            template.asks,
            details=f"{template.help} This kind of study is called {name.replace('-', ' ')}.",
        )
        for name, template in TEMPLATES.items()
    ]
    return [
        *studies[:1],
        _STARTER,
        *templates,
        *studies[1:],
    ]


def _toml_files() -> Iterator[Path]:
    with suppress(OSError), os.scandir() as entries:
        folders = [Path(e.name) for e in entries if os.path.isdir(e) and e.name[0] != "."]
        folders = [f for f in folders[:_MAX_FILES] if os.access(f, os.R_OK | os.X_OK)]
        folders = [Path(), *(f for f in folders if f != RESULTS and not is_run(f))]
        files = chain.from_iterable(folder.glob("[!.]*.toml") for folder in folders)
        yield from islice(filter(os.path.isfile, files), _MAX_FILES)


def write_stamp(path: Path) -> tuple[int, ...]:
    """When it was written, then what tells two writings in one tick of the clock apart."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size


def design_item(path: Path, *, example: bool = False) -> Item | None:
    """A design file's item; None for other tools' TOML."""
    return _design_item(path, write_stamp(path), example)


@lru_cache(maxsize=4 * _MAX_FILES)
def _design_item(path: Path, changed: tuple[int, ...], example: bool) -> Item | None:
    """`changed` is only the cache's key."""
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
        summary, tag = str(error), "not TOML"
    else:
        summary, tag = str(get(document, "question") or _outline(document)), ""
    name = path.stem if example else str(path)
    kind: Literal["example", "design"] = "example" if example else "design"
    return Item(kind, str(path), name, summary, tag, summary, text=text[:_MAX_TEXT])


def _outline(document: Document) -> str:
    """What a design without a question runs, and what it varies."""
    rivals = ("command", "program")
    programs = [" ".join(map(str, listed(document, key))) for key in rivals]
    for key in rivals:
        programs += map(str, table(document, "factors", key) or listed(document, "factors", key))
    varied = [name for name in table(document, "factors") if name not in rivals]
    runs = listing([*filter(None, programs)])
    return f"{runs}, by {listing(varied)}" if varied else runs
