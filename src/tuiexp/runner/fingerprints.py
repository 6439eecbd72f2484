"""A design point's fingerprint: a hash of everything that determines its trials.

Two points with the same fingerprint give the same trials, whichever run they are in. How the
trials are read and judged is no part of it. Stored runs hold fingerprints: keep them stable.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from tuiexp.design.attributes import attribute_values
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import names_in
from tuiexp.design.model import Design, Point
from tuiexp.design.writing import Document, to_document
from tuiexp.programs.interface import Program
from tuiexp.runner.provenance import file_name
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.folder import Run
from tuiexp.store.point_table import PointRecord
from tuiexp.text import label

_encode = json.JSONEncoder(sort_keys=True).encode


def point_records(run: Run, program: Program) -> list[PointRecord]:
    """The run's points with their fingerprints. Its environment must have been recorded."""
    design, hashes = run.design, run.environment().get("files", {})
    found = fingerprints(design, program, run.points, hashes)
    return [
        PointRecord(point, design.trials, fingerprint, _attributes(design, point))
        for point, fingerprint in zip(run.points, found, strict=True)
    ]


def fingerprints(
    design: Design, program: Program, points: Sequence[Point], hashes: Mapping[str, str]
) -> list[str]:
    """Each point's. `hashes` are of the inputs, by their names in environment.toml.

    An input that none of these points claims counts for them all.
    """

    @cache
    def name_of(path: Path) -> str:
        return file_name(design.directory / path, design)

    settings = [design.settings(point) for point in points]
    claimed = [list(map(name_of, program.point_files(design, own))) for own in settings if hashes]
    unclaimed = {name: hashes[name] for name in hashes.keys() - set[str]().union(*claimed)}
    shared = _digest([shared_keys(design), BUILT_IN_VERSIONS.get(program.name), unclaimed])
    found = []
    for index, (point, own) in enumerate(zip(points, settings, strict=True)):
        inputs = {name: hashes[name] for name in claimed[index] if name in hashes} if hashes else {}
        # An unpaired point's random numbers depend on its levels as they are named.
        levels = None if design.paired else dict(zip(design.factor_names, point, strict=True))
        found.append(_digest([shared, own, inputs, levels]))
    return found


def shared_keys(design: Design) -> Document:
    """The keys of a design that determine the trials of all its points."""
    deciding = names_in("", [key for key in all_keys() if key.changes_trials])
    document = to_document(design)
    keys = {key: value for key, value in document.items() if key in deciding}
    if design.trace:  # it is read as the trial runs, and never again
        patterns = document.get("patterns", {})
        keys["trace"] = [keys["trace"], patterns.get(design.trace.x), patterns.get(design.trace.y)]
    return keys


def _attributes(design: Design, point: Point) -> dict[str, str]:
    return {name: label(value) for name, value in attribute_values(design, point).items()}


def _digest(parts: object) -> str:
    return hashlib.sha256(_encode(parts).encode()).hexdigest()[:32]
