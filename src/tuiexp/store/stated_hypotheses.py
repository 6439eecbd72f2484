"""hypotheses.toml: the hypotheses that a run had before any of its trials were seen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tuiexp.design.file import document_text, read_document
from tuiexp.design.model import Design
from tuiexp.design.model.hypothesis import Hypothesis
from tuiexp.design.toml_fields import TomlFields
from tuiexp.files import replace_file

STATED = "hypotheses.toml"


def write_stated(folder: Path, hypotheses: Sequence[Hypothesis]) -> None:
    if hypotheses:
        stated = [hypothesis.formula for hypothesis in hypotheses]
        replace_file(folder / STATED, document_text({"stated_before": stated}))


def with_stated(design: Design, folder: Path) -> Design:
    """The design, with a mark on each hypothesis that this run folder had from its start."""
    if not (design.hypotheses and (folder / STATED).exists()):
        return design
    stated = TomlFields(read_document(folder / STATED), []).texts("stated_before")
    marked = (replace(one, stated_before=one.formula in stated) for one in design.hypotheses)
    return replace(design, hypotheses=tuple(marked))
