"""The design template as typed values."""

from tuiexp.design.model.experiment import Design
from tuiexp.design.model.factors import (
    ABSENT,
    MAX_POINTS,
    Argument,
    Attribute,
    Factor,
    Point,
    PointPlan,
    Roles,
    Value,
)
from tuiexp.design.model.inference import Outputs, StopRules, VarianceReduction
from tuiexp.design.model.program import (
    CODE,
    COMMAND_FACTOR,
    ELAPSED_TIME,
    MAKE_INPUT,
    PROGRAM_FACTOR,
    PYTHON,
    Command,
    CommandLine,
    FunctionName,
    ProgramSpec,
    Trace,
    function_named,
)
from tuiexp.design.model.trial import Checks, Limits, Timing

__all__ = [
    "ABSENT",
    "CODE",
    "COMMAND_FACTOR",
    "ELAPSED_TIME",
    "MAKE_INPUT",
    "MAX_POINTS",
    "PROGRAM_FACTOR",
    "PYTHON",
    "Argument",
    "Attribute",
    "Checks",
    "Command",
    "CommandLine",
    "Design",
    "Factor",
    "FunctionName",
    "Limits",
    "Outputs",
    "Point",
    "PointPlan",
    "ProgramSpec",
    "Roles",
    "StopRules",
    "Timing",
    "Trace",
    "Value",
    "VarianceReduction",
    "function_named",
]
