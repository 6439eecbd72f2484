"""From typed values back to a design's TOML document."""

from tuiexp.design.attributes import attributes_document
from tuiexp.design.document import Document, put
from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import as_toml
from tuiexp.design.levels.search_ranges import tuned_entry
from tuiexp.design.model import Design, Factor
from tuiexp.design.revisions.reading import revisions_document


def to_document(design: Design) -> Document:
    """What `read_design` reads back as this design. Unused features are left out."""
    apart, document = _read_apart(design), Document()
    for key in all_keys():
        if key.type.apart:
            put(document, key.place, as_toml(apart.get(key.path)) or None)
        elif (value := key.written(key.get(design))) is not None:
            put(document, key.place, value)
    for key in all_keys():
        if key.recorded and not key.applies.holds(document):
            put(document, key.place, None)
    return document


def _read_apart(design: Design) -> Document:
    """The values of the keys that `read_design` reads by itself."""
    written = design.factors[1:] if design.program.revisions else design.factors
    return {
        "indicators": design.indicators,
        "directory": str(design.directory) if design.directory.is_absolute() else None,
        "revisions": revisions_document(design.program.revisions),
        "factors": {factor.name: _levels(factor) for factor in written if not factor.search},
        "tune": {factor.name: tuned_entry(factor) for factor in design.tuned},
        "when": {factor.name: factor.when for factor in design.factors if factor.when},
        "fixed": dict(design.fixed),
        "noise": {name: drawn.as_toml for name, drawn in design.noise.items()},
        "attributes": attributes_document(design),
    }


def _levels(factor: Factor) -> object:
    return dict(factor.named) or factor.written or factor.as_designed.levels
