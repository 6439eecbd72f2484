"""Finding the program that a design runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tuiexp.design.model import Design
from tuiexp.errors import input_error
from tuiexp.harness.job import Job, Source
from tuiexp.harness.session import Session
from tuiexp.programs.interface import Program
from tuiexp.programs.named import program_in_directory

if TYPE_CHECKING:
    from tuiexp.programs.revisions.builds import Builds


def program_of(design: Design) -> Program:
    if design.program.imported:
        what = (
            f"these trials were imported from {design.program.imported}, so there is nothing to run"
        )
        raise input_error("imported", what, "Measure more with the tool that they came from.")
    if design.program.revisions:
        from tuiexp.programs.revisions import RevisionsProgram

        return RevisionsProgram(design)
    return program_in_directory(design)


def builds_of(design: Design, program: Program) -> "Builds | None":
    """The builds of the program's revisions, if it has any."""
    if not design.program.revisions:
        return None
    from tuiexp.programs.revisions import RevisionsProgram

    return program.builds if isinstance(program, RevisionsProgram) else None


@dataclass(frozen=True)
class DesignSource(Source):
    """A built-in or a command, for a worker that runs in tuiexp's own Python."""

    design: Design

    def open(self, job: Job) -> Session:
        return program_of(self.design).open(self.design)
