"""The dependencies that a run has so far, and noticing that one of them has changed."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from tuiexp.errors import RunError
from tuiexp.files import file_stamp
from tuiexp.runner.dependencies.states import FileStates, is_newer
from tuiexp.store.file_record import ON_DISK, Dependency, FileRecord, Kind, checkout_file


class KnownFiles:
    """A record, with each file's stamp from when it was last found unchanged."""

    def __init__(self, directory: Path) -> None:
        self.record = FileRecord()
        self.states = FileStates(directory, self.record)
        self.news: list[Dependency] = []
        """Each addition to the record, in order. A reader may remove the first ones."""
        self.additions = 0
        self.touched: set[str] = set()
        """The paths that were opened here to fingerprint them."""
        self._stamps: dict[tuple[str, Kind], object] = {}
        self._listed: dict[str, list[str]] = {}
        self._unwatched_since: int | None = None

    def learn(self, earlier: Iterable[Dependency]) -> None:
        """Take in the dependencies of the trials that the run has already."""
        for one in earlier:
            path = self.states.path(one.name)
            if checkout_file(one.name) or self.record.get(one.name, one.kind):
                continue
            if one.kind != "output":
                self.record.add(one)
            elif not self.get(path):
                self.add_output(path)
            if one.kind == "listing":
                self._listed[one.name] = self.states.entries(path)
            elif one.kind == "unwatched":
                self._unwatched_since = int(one.fingerprint)

    def get(self, path: str, kind: Kind = "contents") -> Dependency | None:
        return self.record.get(self.states.name(path), kind)

    def is_output(self, path: str) -> bool:
        return self.states.name(path) in self.record.outputs

    def note(self, dependency: Dependency) -> None:
        if self.record.add(dependency):
            self.news.append(dependency)
            self.additions += 1

    def add_input(self, path: str, kind: Kind, points: int, *, certain: bool) -> None:
        """Record that these points use a path. A new one is fingerprinted as it is now."""
        if known := self.get(path, kind):
            self.note(replace(known, points=points, certain=certain))
            return
        name = self.states.name(path)
        if certain and kind == "contents" and self._was_edited_unseen(path):
            raise RunError(
                f"{name} was changed after the run began, and its earlier trials may have used "
                "the former version. Start a new run."
            )
        self._stamps[name, kind] = file_stamp(Path(path))
        self.touched.add(path)
        if kind == "listing":
            self._listed[name] = self.states.entries(path)
        self.note(Dependency(name, kind, self.states.fingerprint(path, kind), points, certain))

    def add_output(self, path: str) -> None:
        """Record a file that the trials write. It then no longer counts in its folder's listing."""
        self.note(Dependency(self.states.name(path), "output"))
        if listing := self.get(folder := os.path.dirname(path), "listing"):
            fingerprint = self.states.listing_fingerprint(folder, self._listed[listing.name])
            self.note(replace(listing, fingerprint=fingerprint, points=0))

    def touched_since_check(
        self, points: Collection[int], paths: Collection[str]
    ) -> Iterator[Dependency]:
        """The dependencies of these points, and those among `paths`, that have a new stamp."""
        named = (self.get(path, kind) for path in sorted(paths) for kind in ON_DISK)
        for one in dict.fromkeys([*self.record.of_points(points), *filter(None, named)]):
            if one.kind in ON_DISK:
                stamp = file_stamp(Path(self.states.path(one.name)))
                if stamp != self._stamps.get((one.name, one.kind), ()):
                    yield one

    def difference(self, dependency: Dependency) -> str | None:
        """The name of what has changed. If nothing has, the new stamp is remembered."""
        self.touched.add(path := self.states.path(dependency.name))
        stamp = file_stamp(Path(path))
        if not (changed := self.states.difference(dependency)):
            self._stamps[dependency.name, dependency.kind] = stamp
        return changed

    def _was_edited_unseen(self, path: str) -> bool:
        since = self._unwatched_since
        unrecorded = since and not (self.is_output(path) or checkout_file(path))
        return bool(since and unrecorded and is_newer(Path(path), since))

    def stop_checking(self, dependency: Dependency) -> None:
        """Leave a changed file alone until it changes again. The record keeps its old state."""
        path = Path(self.states.path(dependency.name))
        self._stamps[dependency.name, dependency.kind] = file_stamp(path)
