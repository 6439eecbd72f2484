"""Describing a design's functions to the harness, which imports and calls them."""

from collections.abc import Mapping, Sequence

from tuiexp.design.model import CODE, MAKE_INPUT, PROGRAM_FACTOR, Argument, Design
from tuiexp.design.points import design_points
from tuiexp.harness.functions.calling import Choice
from tuiexp.harness.functions.source import Functions
from tuiexp.harness.functions.statements import Statement
from tuiexp.harness.functions.targets import FileFunction, LibraryFunction, ReadyMadeInput, Target
from tuiexp.harness.results import Outputs
from tuiexp.programs.function.definition import Definition
from tuiexp.programs.function.local_imports import module_name, search_path
from tuiexp.programs.function.statements import StatementDefinition
from tuiexp.programs.random_streams import digest


def functions_source(
    design: Design,
    functions: Mapping[Argument, Definition],
    makers: Mapping[Argument, Definition],
    given: Sequence[str],
    outputs: Outputs,
    as_written: bool,
) -> Functions:
    """`given` are the design's parameters that are arguments."""

    def choice(factor: str, options: Mapping[Argument, Definition]) -> Choice[Target]:
        return Choice(factor, {key: _target(one, design, outputs) for key, one in options.items()})

    drawn = {name: design.sampled(name) for name in given if name in design.noise}
    return Functions(
        choice(CODE if design.statements else PROGRAM_FACTOR, functions),
        choice(MAKE_INPUT, makers),
        outputs,
        as_written,
        levels={name: design.arguments(name) for name in given if name not in drawn},
        noise={name: one.choices or [0 if one.discrete else 0.0] for name, one in drawn.items()},
        known_files=[
            str(p) for one in (*functions.values(), *makers.values()) for p in one.sources
        ],
        input_stream=int(digest(MAKE_INPUT)),
    )


def _target(definition: Definition, design: Design, outputs: Outputs) -> Target:
    named, directory = (definition.name, definition.signature), design.directory
    if isinstance(definition, StatementDefinition):
        names = definition.setup_parameters
        points = map(design.settings, design_points(design) if names else [])
        distinct = dict.fromkeys(tuple(point[name] for name in names) for point in points)
        return Statement(
            *named,
            definition.function,
            design.program.code_setup or "",
            [dict(zip(names, values, strict=True)) for values in distinct] or [{}],
            gives_value=bool(outputs.reported or design.trace),
            folder=str(directory),
            seed=(design.seed or 0) % 2**32,
        )
    if definition.ready_made:
        return ReadyMadeInput(*named)
    if definition.module:  # which may be a compiled module of the user's, beside the design
        return LibraryFunction(*named, definition.function, definition.module, (str(directory),))
    file = definition.sources[0]
    folders = tuple(map(str, search_path(file, directory)))
    return FileFunction(*named, definition.function, module_name(file), folders, str(file))
