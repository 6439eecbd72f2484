"""A design point's fingerprint: a hash of all in the design that determines its trials.

Two points with the same fingerprint give the same trials, whichever run they are in, as long as
the files that they use are the same. How the trials are read and judged is no part of it.
"""

import hashlib
import json
from collections.abc import Sequence

from tuiexp.design.attributes import attribute_values
from tuiexp.design.document import Document
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import names_in
from tuiexp.design.model import Design, Point
from tuiexp.design.writing import to_document
from tuiexp.runner.result_versions import BUILT_IN_VERSIONS
from tuiexp.store.folder import Run
from tuiexp.store.point_table import PointRecord
from tuiexp.text import label

_encode = json.JSONEncoder(sort_keys=True).encode


def point_records(run: Run) -> list[PointRecord]:
    """The run's points with their fingerprints."""
    design, found = run.design, fingerprints(run.design, run.points)
    return [
        PointRecord(point, design.trials, fingerprint, _attributes(design, point))
        for point, fingerprint in zip(run.points, found, strict=True)
    ]


def fingerprints(design: Design, points: Sequence[Point]) -> list[str]:
    shared = _digest([shared_keys(design), BUILT_IN_VERSIONS.get(design.program.name or "")])
    # An unpaired point's random numbers depend on its levels as they are named.
    names = () if design.paired else design.factor_names
    return [
        _digest([shared, design.settings(point), dict(zip(names, point, strict=False))])
        for point in points
    ]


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
