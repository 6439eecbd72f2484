"""Errors in the interface's words."""

import re

from tuiexp.errors import InputError, Problem, RunError
from tuiexp.options import as_field, mentioned_options


def error_text(error: InputError | RunError) -> str:
    """A line for each problem."""
    if isinstance(error, RunError):
        return error.message(as_field)
    return "\n".join(map(_problem_text, error.problems))


def _problem_text(problem: Problem) -> str:
    if problem.where and not mentioned_options(problem.where):
        return problem.message(as_field)  # it begins with the name of a file or a key
    return capitalised(problem.message(as_field))


def advice_text(problem: Problem) -> str:
    """What is wrong and how to fix it, for showing beside the field."""
    return capitalised(problem.advice(as_field))


def capitalised(text: str) -> str:
    """The text with a capital, unless it begins with a name such as sorts.py, or an equation."""
    return re.sub(r"^[a-z]+(?= [^=\d])", lambda word: word[0].capitalize(), text)
