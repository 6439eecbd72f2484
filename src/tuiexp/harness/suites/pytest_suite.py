"""A pytest-benchmark suite. pytest collects it and makes its fixtures, and `benchmark` is ours."""

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from functools import partial
from io import StringIO
from typing import Any

import pytest
from _pytest.runner import runtestprotocol  # unlike the hook, it leaves out plug-ins' time limits

from tuiexp.harness.job import UnfitPython
from tuiexp.harness.results import TrialError
from tuiexp.harness.suites.benchmark import Benchmark, Skipped, Suite

_OPTIONS = (
    *("--capture=no", "--assert=plain", "--tb=line", "--quiet", "--continue-on-collection-errors"),
    *("-pno:cacheprovider", "-pno:pytest_cov", "-pno:cov", "-pno:codspeed", "-ofilterwarnings="),
)
_FIXTURES = {"benchmark", "benchmark_weave"}


def run_pytest(paths: Sequence[str], use: Callable[[Suite], None]) -> None:
    """Collect the suite, and `use` it in place of running its tests."""
    suite = PytestSuite([*paths, *_OPTIONS], use)
    with redirect_stderr(errors := StringIO()):
        pytest.main([*suite.arguments], [suite])
    if suite.raised:
        raise suite.raised
    if not suite.was_used:
        lines = [line.strip() for line in errors.getvalue().splitlines() if line.strip()]
        causes = [line[1:].strip() for line in lines if line.startswith("E ")] or lines[-1:]
        said = " ".join(dict.fromkeys([*lines[:1], *causes]))
        raise UnfitPython(f"pytest can't load the suite: {said}")


class _Used(BaseException):
    """It ends a test at its call of `benchmark`, since no result has been kept to check."""


class PytestSuite(Suite):
    """A suite, and the plug-in that makes it one. The hooks' names are pytest's."""

    def __init__(self, arguments: list[str], use: Callable[[Suite], None]) -> None:
        self.arguments, self._use_suite, self._stderr = arguments, use, sys.stderr
        self.names, self.errors, self.left_out = [], [], {}
        self.was_used = False
        self.raised: Exception | None = None
        self._use: Callable[[Benchmark], None] | None = None
        self._items: dict[str, pytest.Item] = {}
        self._error: BaseException | None = None

    def run(self, name: str, use: Callable[[Benchmark], None]) -> None:
        self._use = use
        if not self._run_test(name):
            raise Skipped("it doesn't call benchmark")

    def check(self, name: str) -> None:
        self._use = None
        self._run_test(name)

    def _run_test(self, name: str) -> bool:
        """Whether it was ended at its call of `benchmark`."""
        self._error = None
        reports = runtestprotocol(self._items[name], log=False)
        if isinstance(self._error, _Used):
            return True
        if any(report.skipped for report in reports):
            raise Skipped(str(self._error) or "it is skipped")
        if isinstance(self._error, pytest.FixtureLookupError):
            raise TrialError(f"there is no fixture '{self._error.argname}'")
        if self._error:
            raise self._error
        return False

    def _measure(self, benchmark: Benchmark, set_up: Callable[[], Any]) -> Any:
        if self._use:
            self._use(benchmark)
            raise _Used
        with set_up() as call:
            return call()

    def _fixture_methods(self) -> dict[str, Callable[..., Any]]:
        def plain(_: object, function_to_benchmark: Any, /, *args: Any, **kwargs: Any) -> Any:
            return pedantic(_, function_to_benchmark, args, kwargs, rounds=2)

        def pedantic(
            _: object,
            target: Any,
            args: Any = (),
            kwargs: Any = None,
            setup: Any = None,
            teardown: Any = None,
            rounds: int = 1,
            warmup_rounds: int = 0,
            iterations: int = 1,
        ) -> Any:
            @contextmanager
            def set_up() -> Iterator["partial[Any]"]:
                values, keywords = (setup and setup()) or (args, kwargs or {})
                yield partial(target, *values, **keywords)
                if teardown:
                    teardown(*values, **keywords)

            once = rounds * iterations + warmup_rounds == 1
            if setup or teardown:
                return self._measure(Benchmark(set_up=set_up, once=once), set_up)
            call = partial(target, *args, **(kwargs or {}))
            return self._measure(Benchmark(call, once=once), set_up)

        return {"__call__": plain, "pedantic": pedantic}

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: list[str]) -> None:
        """A project's `addopts` often skip the benchmarks, measure coverage or start workers."""
        args[:] = [*self.arguments, f"--import-mode={early_config.known_args_namespace.importmode}"]

    def pytest_configure(self, config: pytest.Config) -> None:
        methods = self._fixture_methods()
        if plugin := sys.modules.get("pytest_benchmark.fixture"):
            for name, method in methods.items():
                setattr(plugin.BenchmarkFixture, name, method)
        else:
            config.addinivalue_line("markers", "benchmark: options for pytest-benchmark")
            config.pluginmanager.register(_StandIn(type("Fixture", (_Fixture,), methods)))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = report.longreprtext.splitlines()
            cause = next((line[1:] for line in reversed(lines) if line.startswith("E ")), lines[-1])
            self.errors.append(f"{report.nodeid} can't be imported: {cause.strip()}")
        elif report.skipped:
            self.left_out[report.nodeid] = "it is skipped"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[None]") -> None:
        self._error = self._error or (call.excinfo.value if call.excinfo else None)
        if isinstance(self._error, _Used):
            call.excinfo = None

    def pytest_runtest_call(self, item: pytest.Function) -> None:
        """A test that is only marked as a benchmark is timed whole, as CodSpeed does."""
        if _FIXTURES.isdisjoint(item.fixturenames) and not inspect.iscoroutinefunction(item.obj):
            item.obj = partial(self._fixture_methods()["__call__"], None, item.obj)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in filter(_is_benchmark, session.items):
            self._items[f"{os.path.relpath(item.path)}::{item.nodeid.partition('::')[2]}"] = item
        self.names, self.was_used = list(self._items), True
        try:
            with redirect_stderr(self._stderr):
                self._use_suite(self)
        except Exception as error:  # which pytest would report as its own
            self.raised = error
        return True


def _is_benchmark(item: pytest.Item) -> bool:
    return isinstance(item, pytest.Function) and bool(
        _FIXTURES & {*item.fixturenames} or item.get_closest_marker("benchmark")
    )


class _Fixture:
    """The attributes that tests use, for a Python that lacks pytest-benchmark."""

    group, stats, disabled, enabled = None, None, False, True

    def __init__(self, name: str) -> None:
        self.name, self.extra_info = name, dict[str, object]()


class _StandIn:
    """The plug-in that supplies that fixture."""

    def __init__(self, fixture: type[_Fixture]) -> None:
        self._fixture = fixture

    @pytest.fixture
    def benchmark(self, request: pytest.FixtureRequest) -> _Fixture:
        return self._fixture(request.node.name)
