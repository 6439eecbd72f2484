"""A script's Python values, turned into what a design file or the command line would give."""

import math
import os
import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from tuiexp.analysis.declaration import ViewOption
from tuiexp.analysis.views import VIEWS, Request
from tuiexp.api.function_objects import function_name
from tuiexp.design.document import FACTORS, FIXED, Document, table
from tuiexp.design.keys.scopes import has
from tuiexp.design.model import PROGRAM_FACTOR, PYTHON
from tuiexp.errors import input_error, require_name, suggest
from tuiexp.options import option
from tuiexp.text import label

MAX_ITEMS = 1_000_000


def toml_value(value: object, where: str) -> Any:
    """The value in the types that TOML has. A table's None entries are left out."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if isinstance(value, str | bool | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        given = {label(key): item for key, item in value.items() if item is not None}
        return {k: toml_value(v, f"{where}.{k}".lstrip(".")) for k, v in given.items()}
    if isinstance(value, set | frozenset):
        raise input_error(where, "a set has no order", "Give a list.")
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = list(islice(value, MAX_ITEMS + 1))
        if len(items) > MAX_ITEMS:
            raise input_error(where, f"this has more than {MAX_ITEMS:,} items", "Give fewer.")
        return [toml_value(item, where) for item in items]
    if callable(value):
        return function_name(value, where, from_script_file=True)
    remedy = "Give a number, text, a list or a dict. Make other data inside the function."
    raise input_error(where, f"a design can't hold a value of type {type(value).__name__}", remedy)


def script_document(design: Mapping[str, Any]) -> Document:
    """A script's design as a document. Function objects belong to the script's own Python."""
    document: Document = toml_value(design, "")
    rivals = design.get(PROGRAM_FACTOR) or table(dict(design), FACTORS).get(PROGRAM_FACTOR)
    rivals = list(rivals.values()) if isinstance(rivals, Mapping) else rivals
    objects = any(map(callable, rivals if isinstance(rivals, list | tuple) else [rivals]))
    if objects and not has(document, PYTHON, f"{FACTORS}.{PYTHON}", f"{FIXED}.{PYTHON}"):
        document[PYTHON] = sys.executable
    return document


def assignments(settings: Mapping[str, object] | Iterable[str] | None) -> list[str]:
    """NAME=VALUE for each setting, as `--set` takes it. Text is read as if it were typed."""
    if not isinstance(settings, Mapping):
        return [settings] if isinstance(settings, str) else list(map(str, settings or ()))
    return [f"{name}={_typed(toml_value(value, name))}" for name, value in settings.items()]


def _typed(value: object) -> str:
    if not isinstance(value, list | dict):
        return label(value)
    import tomlkit

    wrapper = tomlkit.array()
    wrapper.append(value)  # inside an array, a table is written on one line
    return wrapper.as_string()[1:-1]


def view_request(view: str, keywords: Mapping[str, object]) -> Request:
    """A view's options, from keywords."""
    options = {known.name: known for known in VIEWS[view].options}
    values: dict[str, Any] = {}
    for name, value in keywords.items():
        if name not in options:
            what = f"the {view} view has no option '{name}'"
            raise input_error("", what, suggest(name, options))
        if value is not None:
            values[name] = _option_value(options[name], value)
    return Request.of(**values)


def _option_value(known: ViewOption, value: object) -> str | float:
    where = option(known.name)
    if known.kind == "number":
        if isinstance(value, bool) or not (isinstance(value, Real) and math.isfinite(value)):
            raise input_error(where, f"{value!r} is not a number", known.help)
        return float(value)
    if not isinstance(value, str | Real):
        raise input_error(where, f"{value!r} is neither text nor a number", known.help)
    text = label(value)
    return require_name(text, known.choices, where, "choice") if known.choices else text
