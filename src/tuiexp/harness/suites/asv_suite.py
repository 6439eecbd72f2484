"""An asv suite: finding its timing benchmarks, and setting them up by asv's rules."""

import importlib
import importlib.util
import inspect
import itertools
import os
import pickle
import pkgutil
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from tuiexp.harness.suites.benchmark import Benchmark, Skipped, Suite
from tuiexp.harness.tracebacks import describe_exception

_TIMED = re.compile(r"Time[A-Z_].|time_.")
_NOT_TIMED = re.compile(r"(Mem|PeakMem|Track|Timeraw)[A-Z_].|(mem|peakmem|track|timeraw)_.")
_ADDRESS = re.compile(r" at 0x[\da-f]+")


@dataclass(frozen=True)
class _Case:
    """A benchmark with one combination of its parameters."""

    sources: Sequence[Any]
    """Its function, its instance if it has one, and its module. Any may hold an attribute."""
    values: tuple[Any, ...] = ()

    def attribute(self, name: str, default: Any = None) -> Any:
        found = (getattr(source, name, None) for source in self.sources)
        return next((value for value in found if value is not None), default)

    def steps(self, name: str) -> list[Any]:
        """Every `setup` or `teardown`, from the innermost. unittest's spelling counts too."""
        own = (getattr(s, key) for s in self.sources for key in dir(s) if key.lower() == name)
        return list(filter(callable, own))

    @contextmanager
    def set_up(self, cached: tuple[Any, ...]) -> Iterator["partial[Any]"]:
        arguments = (*cached, *self.values)
        try:
            for step in reversed(self.steps("setup")):
                step(*arguments)
        except NotImplementedError as error:
            raise Skipped(str(error) or "its set-up skips it") from None
        try:
            yield partial(self.sources[0], *arguments)
        finally:
            for step in self.steps("teardown"):
                step(*arguments)


class AsvSuite(Suite):
    """The benchmarks in some folders, each of which is a package, or in single files."""

    def __init__(self, paths: Sequence[str], scratch: str) -> None:
        self._cases: dict[str, _Case] = {}
        self._scratch, self.errors, self.left_out = scratch, [], {}
        for path in map(os.path.abspath, paths):
            root, module = (path, "") if os.path.isdir(path) else os.path.split(path)
            self._import(root, f"{os.path.basename(root)}.{module.removesuffix('.py')}".rstrip("."))
        self.names = list(self._cases)

    def run(self, name: str, use: Callable[[Benchmark], None]) -> None:
        case = self._cases[name]
        if case.values in case.attribute("skip_params", ()):
            raise Skipped("it is skipped")
        set_up = partial(case.set_up, self._cached(case))
        with set_up() as call:
            if case.attribute("number") != 1 and not _changes_its_data(case, call):
                use(Benchmark(call))
                return
        use(Benchmark(set_up=set_up))

    def _cached(self, case: _Case) -> tuple[Any, ...]:
        """Enter the benchmark's folder, which holds the result and the files of `setup_cache`."""
        if not (make := case.attribute("setup_cache")):
            os.chdir(tempfile.mkdtemp(dir=self._scratch))
            return ()
        os.makedirs(
            folder := f"{self._scratch}/{make.__module__}.{make.__qualname__}", exist_ok=True
        )
        os.chdir(folder)
        if not os.path.exists("cache.pickle"):
            for step in reversed(case.steps("setup")):
                if not inspect.signature(step).parameters:
                    step()
            try:
                pickled = pickle.dumps(make())
            except NotImplementedError as error:
                raise Skipped(str(error) or "its set-up skips it") from None
            with open("cache.pickle", "wb") as written:
                written.write(pickled)
        with open("cache.pickle", "rb") as file:
            return () if (value := pickle.load(file)) is None else (value,)

    def _import(self, root: str, name: str) -> None:
        try:
            above, package = os.path.split(root)
            if package not in sys.modules and (spec := PathFinder.find_spec(package, [above])):
                sys.modules[package] = module = importlib.util.module_from_spec(spec)
                assert spec.loader
                spec.loader.exec_module(module)
            self._find_in(module := importlib.import_module(name))
        except (Exception, SystemExit) as error:
            self.errors.append(f"{name} can't be imported: {describe_exception(error)}")
            return
        for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
            if not inner.name.endswith(".__main__"):
                self._import(root, inner.name)

    def _find_in(self, module: ModuleType) -> None:
        path = module.__name__.split(".")[1:]
        for name, value in [*vars(module).items()]:
            if name.startswith("_"):
                continue
            if inspect.isfunction(value):
                self._add([*path, name], value, lambda function=value: [function, module])
            elif inspect.isclass(value) and not inspect.isabstract(value):
                for method, function in inspect.getmembers(value, inspect.isroutine):
                    sources = partial(_method_sources, module, value, method)
                    self._add([*path, value.__name__, method], function, sources)

    def _add(self, path: list[str], function: Any, sources: Callable[..., list[Any]]) -> None:
        name = getattr(function, "benchmark_name", ".".join(path))
        last = name.rpartition(".")[2]
        is_python = inspect.isfunction(function) or inspect.ismethod(function)
        if _NOT_TIMED.match(last) and is_python:
            self.left_out[name] = "only time_ benchmarks are run"
        elif _TIMED.match(last) and is_python and not getattr(function, "skip_benchmark", False):
            case = _Case(sources())
            lists = list(case.attribute("params", ()))
            lists = lists if not lists or isinstance(lists[0], tuple | list) else [lists]
            for values in itertools.product(*lists):
                shown = " ".join(_ADDRESS.sub("", ", ".join(map(repr, values))).split())
                own = f"{name}({shown})" if values else name
                while values and own in self._cases:  # values that are shown alike
                    own += "'"
                self._cases[own] = _Case(case.sources, values)


def _method_sources(module: ModuleType, kind: type, name: str) -> list[Any]:
    instance = kind()
    return [getattr(instance, name), instance, module]


def _changes_its_data(case: _Case, call: "partial[Any]") -> bool:
    """Whether a call changes what its set-up has made, so that each needs a new set-up."""
    owner = case.sources[1]
    names = list(vars(owner))
    before = [_pickled(vars(owner)[name]) for name in names]
    try:
        call()
    except NotImplementedError as error:
        if type(error).__name__ == "SkipNotImplemented":
            raise Skipped(str(error) or "it skips itself") from None
        raise
    return bool(case.steps("setup")) and before != [_pickled(vars(owner).get(n)) for n in names]


def _pickled(value: object) -> int | None:
    with suppress(Exception):
        return hash(pickle.dumps(value))
    return None
