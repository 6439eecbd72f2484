"""A design point's fingerprint: a hash of everything that determines its trials.

Two points with the same fingerprint give the same trials, whichever run they are in.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from tuiexp.design.attributes import attribute_values
from tuiexp.design.model import Design, Outputs, PointPlan, StopRules
from tuiexp.design.writing import to_document
from tuiexp.programs.interface import Program
from tuiexp.store.folder import Run
from tuiexp.store.point_table import PointRecord
from tuiexp.text import label


def point_records(run: Run, program: Program) -> list[PointRecord]:
    """The run's points with their fingerprints. Its environment must have been recorded."""
    design, environment = run.design, run.environment()
    hashes = {design.directory / name: h for name, h in environment.get("files", {}).items()}
    settings = [design.settings(point) for point in run.points]
    used = [program.point_files(design, own) if hashes else [] for own in settings]
    unclaimed = hashes.keys() - {design.directory / path for paths in used for path in paths}
    code = environment.get("hashes", {}).get("program")
    shared = _digest([_shared_parts(design), code, sorted(hashes[path] for path in unclaimed)])
    records = []
    for point, own, paths in zip(run.points, settings, used, strict=True):
        inputs = sorted(hashes.get(design.directory / path, "") for path in paths)
        # An unpaired point's random numbers depend on its levels as they are named.
        levels = None if design.paired else dict(zip(design.factor_names, point, strict=True))
        fingerprint = _digest([shared, own, inputs, levels])
        attributes = {name: label(v) for name, v in attribute_values(design, point).items()}
        records.append(PointRecord(point, design.trials, fingerprint, attributes))
    return records


def _shared_parts(design: Design) -> dict[str, object]:
    """The design without its parameters' values, and without what changes no trial."""
    return to_document(
        replace(
            design,
            question="",
            indicators=(),
            trials=1,
            factors=(),
            fixed={},
            attributes={},
            figures={},
            points=PointPlan(),
            outputs=Outputs(),
            stop=StopRules(),
            units={},
            directory=Path(),
        )
    )


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
