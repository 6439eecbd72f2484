"""What differs between two runs: their designs, code, inputs, environments and answers."""

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tuiexp.design.document import leaves
from tuiexp.design.value_syntax import inline
from tuiexp.design.writing import to_document
from tuiexp.store.code_copy import kept_code
from tuiexp.store.environment import is_incidental
from tuiexp.store.folder import Run
from tuiexp.store.run_files import input_fingerprints, lacks_code
from tuiexp.text import counted, listing

_MAX_VALUE, _MAX_LISTED, _MAX_DIFF_LINES = 70, 20, 400


class RunDifferences:
    """The differences from an earlier run to a later one. Each part is a list of lines."""

    def __init__(self, old: Run, new: Run) -> None:
        self._old, self._new = old, new

    @cached_property
    def _design_changes(self) -> dict[str, str]:
        old, new = (to_document(run.design.as_designed) for run in (self._old, self._new))
        return _changes(old, new, lambda keys: keys[0] in ("directory", "filled_in"))

    @cached_property
    def _file_changes(self) -> dict[str, str]:
        """Each file that both used in different versions, or that only one of them used."""
        old, new = map(input_fingerprints, (self._old, self._new))
        return {
            name: "changed" if name in old and name in new else "new" if name in new else "not used"
            for name in sorted({*old, *new})
            if old.get(name) != new.get(name)
        }

    def brief(self) -> str:
        """The main changes in a few words."""
        edited = [Path(name).name for name, how in self._file_changes.items() if how == "changed"]
        keys = [name.rpartition(".")[2] for name in self._design_changes if name != "seed"]
        if edited or keys:
            return f"changed {listing([*edited, *keys], 3)}"
        return "a fresh seed" if self._design_changes else "the same again"

    def text(self) -> list[str]:
        """All the parts, each under its title."""
        parts = {
            "Design": [f"{name}: {change}" for name, change in self._design_changes.items()],
            "Code and inputs": [*self._code()],
            "Environment": self._environment(),
            "Answer": [f"{run.name}: {_answer(run)}" for run in (self._old, self._new)],
        }
        lines = []
        for title, own in parts.items():
            lines += [title, *(f"  {line}" for line in own or ["no difference"]), ""]
        return lines[:-1]

    def _code(self) -> Iterator[str]:
        old, new = (kept_code(run.path) for run in (self._old, self._new))
        for run in filter(lacks_code, (self._old, self._new)):
            yield f"{run.name} holds no code, so only the fingerprints of its files are known."
        others = []
        for name, how in self._file_changes.items():
            if name in old and name in new:
                yield from _edits(old[name], new[name], f"{self._old.name}: {name}", name)
            else:
                others.append(f"{name}: {how}")
        yield from others[:_MAX_LISTED]
        if (more := len(others) - _MAX_LISTED) > 0:
            yield f"and {counted(more, 'more file')}"

    def _environment(self) -> list[str]:
        def ignored(keys: Sequence[str]) -> bool:
            return is_incidental(keys) or keys[0] in ("hashes", "files")  # told with the code

        changes = _changes(self._old.environment(), self._new.environment(), ignored)
        return [f"{name}: {change}" for name, change in changes.items()]


def _answer(run: Run) -> str:
    from tuiexp.analysis.live.batch_summary import batch_summary  # which is slow to load

    return batch_summary(run).sentence if run.state().done else "It has no trials."


def _edits(old: Path, new: Path, old_title: str, new_title: str) -> list[str]:
    before, after = (path.read_text(errors="replace").splitlines() for path in (old, new))
    lines = list(difflib.unified_diff(before, after, old_title, new_title, n=2, lineterm=""))
    more = len(lines) - _MAX_DIFF_LINES
    return [*lines[:_MAX_DIFF_LINES], f"and {counted(more, 'more line')}"] if more > 0 else lines


def _changes(
    old: Mapping[str, Any], new: Mapping[str, Any], ignored: Callable[[Sequence[str]], bool]
) -> dict[str, str]:
    """The entries of two TOML documents that differ, by their dotted names."""
    before, after = (
        {".".join(keys): value for keys, value in leaves(document) if not ignored(keys)}
        for document in (old, new)
    )
    return {
        name: f"{_shown(before.get(name))} -> {_shown(after.get(name))}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    }


def _shown(value: object) -> str:
    text = "not set" if value is None else inline(value)
    half = _MAX_VALUE // 2
    return text if len(text) <= _MAX_VALUE else f"{text[:half]} ... {text[-half:]}"
