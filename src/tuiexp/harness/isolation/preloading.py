"""Moving a trial's first imports and compilations into the process that trials are forked from.

A fork that meets one replies with a request. Its parent does the work once, and forks again.
"""

import gc
import importlib
import pickle
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tuiexp.harness.isolation.fork import Reply

_MAX_REQUESTS = 16
"""A function that needs more signatures is taken to meet types that each trial makes anew."""


@dataclass(frozen=True)
class Preload:
    """What a fork asks its parent to load."""

    modules: tuple[str, ...]
    dispatcher: int = 0
    """The address of a numba function to compile, if there is one."""
    signature: bytes = b""
    """The pickled types of its arguments."""


class Preloader:
    """The record of what has been asked for. What failed is not asked for again."""

    def __init__(self) -> None:
        self._modules: set[str] = set()
        self._module_count = 0
        self._dispatchers: dict[int, Any] = {}
        self._requests: Counter[int] = Counter()

    def take_stock(self) -> None:
        """In the parent: note the modules and numba functions that a fork will inherit."""
        self._modules.update(sys.modules)
        self._module_count = len(sys.modules)
        if "numba" in sys.modules:
            from numba.core.dispatcher import Dispatcher

            found = (one for one in gc.get_objects() if issubclass(type(one), Dispatcher))
            self._dispatchers |= {id(one): one for one in found}

    def watch_compiler(self, reply: Reply) -> None:
        """In a fork: reply with a request instead of compiling an inherited function."""
        if not self._dispatchers:
            return
        from numba.core.dispatcher import Dispatcher
        from numba.core.serialize import dumps

        compile_here = Dispatcher.compile

        def compile_in_parent(dispatcher: Any, signature: Any) -> Any:
            pickled = b""
            if id(dispatcher) in self._dispatchers and signature not in dispatcher.signatures:
                with suppress(Exception):  # a type that was made in this fork may not pickle
                    pickled = dumps(signature)
            if pickled and self._requests[id(dispatcher)] < _MAX_REQUESTS:
                reply(Preload(self._new_modules(), id(dispatcher), pickled))
            return compile_here(dispatcher, signature)

        Dispatcher.compile = compile_in_parent  # type: ignore[method-assign, assignment]

    def imports(self) -> Preload | None:
        """In a fork: a request for the modules that it has imported, if it has."""
        modules = self._new_modules()
        return Preload(modules) if modules else None

    def load(self, request: Preload) -> None:
        """In the parent. Any error is left for the trial to meet again, and report."""
        self._modules.update(request.modules)
        for name in request.modules:
            with suppress(Exception, SystemExit):
                importlib.import_module(name)
        if dispatcher := self._dispatchers.get(request.dispatcher):
            before = len(dispatcher.signatures)
            with suppress(Exception):
                dispatcher.compile(pickle.loads(request.signature))
            compiled = len(dispatcher.signatures) > before
            self._requests[request.dispatcher] += 1 if compiled else _MAX_REQUESTS

    def _new_modules(self) -> tuple[str, ...]:
        if len(sys.modules) == self._module_count:
            return ()
        return tuple(name for name in list(sys.modules) if name not in self._modules)
