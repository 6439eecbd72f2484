"""A script's function objects, under names that a design can hold and a worker can load."""

import hashlib
import inspect
import os
import pickle
import re
import sys
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

from tuiexp.errors import input_error
from tuiexp.files import replace_file
from tuiexp.harness.libraries import is_installed
from tuiexp.store.folder import RESULTS

_FOLDER = RESULTS / "functions"
_LOADER = '''"""A function that a script gave to tuiexp, with the values that it then used."""

import pickle
import sys

if sys.version_info[:2] != {version!r}:
    raise ImportError("it holds compiled code for Python %d.%d" % {version!r})
sys.path += {folders!r}


def load_stored(_=None):
    with open(__file__.removesuffix(".py") + ".pickle", "rb") as stored:
        return pickle.load(stored)


{definition}
'''


def function_name(function: Any, where: str, *, from_script_file: bool = False) -> str:
    """The function as "module:name" or "file.py:name". One that has neither is stored first.

    So is one of the running script, unless it is to be loaded `from_script_file`: importing the
    script would run it again, and would miss what its main part has assigned.
    """
    plain = inspect.unwrap(function)
    owner = getattr(function, "__objclass__", function)  # of a method such as list.sort
    module = sys.modules.get(getattr(owner, "__module__", None) or "")
    name = getattr(function, "__qualname__", None) or getattr(plain, "__qualname__", "")
    with suppress(AttributeError):
        if module and attrgetter(name)(module) is function:
            file = getattr(module, "__file__", None) or ""
            script, is_source = module.__name__ == "__main__", file.endswith(".py")
            if module.__spec__ and not script and (is_installed(file) or not is_source):
                return f"{module.__name__}:{name}"
            if (from_script_file or not script) and name.isidentifier() and os.path.isfile(file):
                return f"{os.path.abspath(file)}:{name}"
    return _stored(function, where)


def is_stored(name: str) -> bool:
    return name.startswith(f"{_FOLDER}/")


def short_name(function: Any) -> str:
    """What a rival is called that was given no name."""
    inner = getattr(function, "func", function)  # of a partial
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def _definition(function: Any, name: str) -> str:
    """Code that gives the stored function its name, and shows its parameters if they are known."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError, NameError):
        return f"{name} = load_stored()"
    # A default is no literal, so that the design leaves it to the function.
    plain = [
        one.replace(annotation=one.empty, default=one.empty if one.default is one.empty else ...)
        for one in parameters
    ]
    return f"@load_stored\ndef {name}{inspect.Signature(plain)}: ..."


def _stored(function: Any, where: str) -> str:
    """Store the function with all that it refers to, under a name that its contents decide."""
    import cloudpickle

    try:
        data = cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        what = f"{short_name(function)} can't be sent to the process that times it: {error}"
        remedy = "Make that object inside the function, or define both in a module of their own."
        raise input_error(where, what, remedy) from None
    name = re.sub(r"\W|^(?=\d)", "_", short_name(function)).replace("lambda", "function")
    definition = _definition(function, name)
    folders = [os.path.abspath(folder) for folder in sys.path if not is_installed(folder)]
    loader = _LOADER.format(folders=folders, definition=definition, version=sys.version_info[:2])
    digest = hashlib.sha256(data + loader.encode()).hexdigest()[:12]
    file = Path(_FOLDER, f"{name}_{digest}.py")
    if not file.exists():
        _FOLDER.mkdir(parents=True, exist_ok=True)
        replace_file(file.with_suffix(".pickle"), data, durable=False)
        replace_file(file, loader, durable=False)
    return f"{file}:{name}"
