"""From typed values back to a design's TOML document."""

from dataclasses import asdict
from typing import Any

from tuiexp.design.attributes import attributes_document
from tuiexp.design.levels.search_ranges import tuned_entry
from tuiexp.design.model import Design, Factor, Outputs
from tuiexp.design.revisions.reading import revisions_document
from tuiexp.design.trial_keys import memory_text

Document = dict[str, Any]


def to_document(design: Design) -> Document:
    """What `read_design` reads back as this design. Unused features are left out."""
    command, plan, variance = design.program.command, design.points, design.variance
    outputs = asdict(design.outputs)
    if design.outputs.alpha == Outputs.alpha:
        del outputs["alpha"]
    written = design.factors[1:] if design.program.revisions else design.factors
    document = {
        "question": design.question,
        "program": design.program.name,
        "make_input": design.program.make_input,
        "command": command and command.run,
        "setup": design.program.build,
        "versions": design.program.versions,
        "imported": design.program.imported,
        "indicators": design.indicators,
        "trials": design.trials,
        "seed": design.seed,
        "paired": design.paired,
        "budget": design.budget if design.tuned else None,
        "holdout": design.holdout if design.tuned else None,
        "timeout": design.limits.timeout,
        "cpu_limit": design.limits.cpu_limit,
        "memory_limit": design.limits.memory_limit and memory_text(design.limits.memory_limit),
        "optional": design.checks.optional,
        "timed": design.timing.timed,
        "warmup": design.timing.warmup,
        "loops": design.timing.loops,
        "keep_state": design.timing.keep_state or None,
        "pin": design.timing.pin,
        "agree": design.checks.agree,
        "directory": str(design.directory) if design.directory.is_absolute() else None,
        **(
            {key: value or None for key, value in asdict(command).items() if key != "run"}
            if command
            else {}
        ),
        "revisions": revisions_document(design.program.revisions),
        "factors": {factor.name: _levels(factor) for factor in written if not factor.search},
        "tune": {factor.name: tuned_entry(factor) for factor in design.tuned},
        "fixed": dict(design.fixed),
        "noise": {name: drawn.as_toml for name, drawn in design.noise.items()},
        "trace": design.trace and _used(**asdict(design.trace)),
        "expected": dict(design.checks.expected),
        "attributes": attributes_document(design),
        "points": _used(
            list=plan.listed,
            exclude=plan.exclude,
            merge=plan.merge,
            fraction=plan.fraction or None,
            latin=plan.latin or None,
            cross=None if plan.cross else False,
        ),
        "stop": _used(**{key: value or None for key, value in asdict(design.stop).items()}),
        "variance": _used(
            controls=dict(variance.controls),
            antithetic=variance.antithetic,
            stratify=dict(variance.stratify),
            post_stratify=dict(variance.post_stratify),
            importance={name: proposal.as_toml for name, proposal in variance.importance.items()},
        ),
        "units": dict(design.units),
        "outputs": _used(**outputs),
        "figures": {name: options.given() for name, options in design.figures.items()},
    }
    return _used(**document)


def _levels(factor: Factor) -> object:
    return dict(factor.named) or factor.written or factor.as_designed.levels


def _used(**entries: object) -> Document:
    return {key: _listed(value) for key, value in entries.items() if value not in (None, (), {})}


def _listed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _listed(item) for key, item in value.items()}
    return [_listed(item) for item in value] if isinstance(value, tuple) else value
