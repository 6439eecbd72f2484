"""Names for designs and runs that have no file to be named after."""

import re
from collections.abc import Mapping
from itertools import takewhile

from tuiexp.design.document import Document
from tuiexp.errors import match_name
from tuiexp.store.folder import Run

_REPEAT = re.compile(r"-\d{8}-\d{6}.*|-run\d+$")
"""What tells apart the runs of one design: a number or, in format 1, a time stamp."""
_NEXT = re.compile(r"-next(-\d{1,4})?$")
_NOT_THE_PROGRAM = re.compile(
    r"(python|pypy|node|perl|ruby|java|(ba)?sh|env|nice)[\d.]*|-.*|\w+=.*"
)
_LONGEST, _MOST_RIVALS = 24, 3


def program_name(document: Document) -> str:
    """A design's name: that of its program, or of its rivals, as in "quick-vs-merge"."""
    factors = _entry(document, "factors")
    keys = ("program", "command", "code", "benchmarks")
    rivals = next(
        filter(None, (_entry(place, key) for place in (document, factors) for key in keys)), ""
    )
    is_key = any(_entry(document, key) for key in keys)
    if is_key or not isinstance(rivals, list | Mapping):
        rivals = [rivals]
    lines = [list(map(str, one)) if isinstance(one, list) else str(one).split() for one in rivals]
    name = _versus(_telling_words(lines)) or "design"
    revisions = _entry(document, "revisions")
    words = revisions.split(",") if isinstance(revisions, str) else revisions
    if isinstance(words, list):
        named = [str(_entry(word, "name") or word).strip() for word in words]
        ends = named if len(named) <= _MOST_RIVALS else [f"{named[0]}..{named[-1]}"]
        plain = ["working-tree" if end == "." else end.replace("..", "-to-") for end in ends]
        name = f"{name}-{_versus(plain)}".rstrip("-")
    return name


def design_name(run: Run) -> str:
    """The name of the design that a run came from: its folder's, without the number."""
    return _REPEAT.sub("", run.name)


def next_design_name(run: Run) -> str:
    """The name for a design that follows this run."""
    return f"{_NEXT.sub('', design_name(run)).lstrip('-')}-next"


def _entry(table: object, key: str) -> object:
    return table.get(match_name(key, table) or key) if isinstance(table, Mapping) else None


def _telling_words(lines: list[list[str]]) -> list[str]:
    """Each rival's program or, where those are the same, its first word that differs as well."""
    programs = [next((w for w in line if not _NOT_THE_PROGRAM.fullmatch(w)), "") for line in lines]
    names = [re.split("[/:]", word)[-1].removesuffix(".py") for word in programs]
    if len(set(names)) < len(set(programs)):  # one function's name in several files
        names = [word.partition(":")[0].removesuffix(".py") for word in programs]
    if len(set(names)) > 1 or len(lines) == 1:
        return list(dict.fromkeys(names))
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lines, strict=False))))
    return [f"{names[0]} {' '.join(line[shared : shared + 1])}" for line in lines]


def _versus(names: list[str]) -> str:
    plain = [re.sub(r"[^\w.]+", "-", name)[:_LONGEST].strip("-.") for name in names]
    if len(plain := list(filter(None, plain))) > _MOST_RIVALS:
        plain[_MOST_RIVALS - 1 :] = [f"{len(plain) - _MOST_RIVALS + 1}-more"]
    return "-vs-".join(plain)
