"""A Python statement as something to call, with the variables that its set-up has made."""

import ast
import hashlib
import random
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType
from typing import Any

from tuiexp.errors import RunError
from tuiexp.harness.functions.targets import Target
from tuiexp.harness.job import UnfitPython
from tuiexp.harness.libraries import after_import
from tuiexp.harness.tracebacks import describe_exception

FILE = "<statement>"
_CALL = """
def statement({parameters}):
    {variables} = tuiexp_values[{key}]
    STATEMENT
"""
_LOOP = """
def statement(tuiexp_each, {parameters}):
    {variables} = tuiexp_values[{key}]
    {save}
    tuiexp_cpu, tuiexp_wall = tuiexp_cpu_clock(), tuiexp_wall_clock()
    for {varying} in tuiexp_each:
        {restore}
        STATEMENT
    return tuiexp_wall_clock() - tuiexp_wall, tuiexp_cpu_clock() - tuiexp_cpu
"""


@dataclass(frozen=True)
class Statement(Target):
    """As in timeit, its variables are local ones, and its loop holds no call."""

    code: str
    setup: str
    setup_settings: Sequence[Mapping[str, Any]]
    """Each combination of the parameters that the set-up uses."""
    gives_value: bool
    """Whether the design needs the value of its last expression."""
    folder: str
    seed: int

    def load(self) -> Callable[..., Any]:
        sys.dont_write_bytecode = True  # its cache misses an edit made within the same second
        sys.path[:] = dict.fromkeys([self.folder, *sys.path])
        made = {tuple(one.values()): self._set_up(one) for one in self.setup_settings}
        nodes = [node for node in ast.walk(ast.parse(self.code)) if isinstance(node, ast.Name)]
        variables = sorted({node.id for node in nodes}.intersection(*made.values()))
        assigned = {node.id for node in nodes if not isinstance(node.ctx, ast.Load)}
        namespace: dict[str, Any] = {
            "tuiexp_values": {key: [own[name] for name in variables] for key, own in made.items()},
            "tuiexp_cpu_clock": time.process_time_ns,
            "tuiexp_wall_clock": time.monotonic_ns,
        }

        def compiled(template: str, varying: tuple[str, ...] = ()) -> Any:
            # Each pass starts from the same values, or `x = sorted(x)` would sort a sorted list.
            reset = assigned & {*variables, *self.signature.names} - {*varying}
            source = template.format(
                parameters=", ".join(self.signature.names),
                variables=f"[{', '.join(variables)}]",
                key=f"({''.join(f'{name},' for name in self.setup_settings[0])})",
                varying=", ".join(varying) or "tuiexp_pass",
                save="; ".join(f"tuiexp_first_{name} = {name}" for name in reset),
                restore="; ".join(f"{name} = tuiexp_first_{name}" for name in reset),
            )
            body = self._body(returns=self.gives_value and template == _CALL)
            tree = _Inserter(body).visit(ast.parse(source))
            exec(compile(ast.fix_missing_locations(tree), FILE, "exec"), namespace)
            return namespace.pop("statement")

        function = compiled(_CALL)
        function.own_loop = cache(partial(compiled, _LOOP))
        return function  # type: ignore[no-any-return]

    def _body(self, *, returns: bool) -> list[ast.stmt]:
        *earlier, last = ast.parse(self.code).body
        if returns and isinstance(last, ast.Expr):
            return [*earlier, ast.Return(last.value)]
        return [*earlier, last]

    def _set_up(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The set-up's variables. They are those of a module, so that its state is watched."""
        name = "setup_" + hashlib.sha256(repr((self.setup, settings)).encode()).hexdigest()[:12]
        if name not in sys.modules:  # the rivals share it
            sys.modules[name] = module = ModuleType(name)
            vars(module).update(settings, __file__=FILE)
            # Every worker must make the same data.
            random.seed(self.seed)
            after_import("numpy.random", lambda: sys.modules["numpy.random"].seed(self.seed))
            try:
                exec(compile(self.setup, FILE, "exec"), vars(module))
            except (Exception, SystemExit) as error:
                kind = UnfitPython if isinstance(error, ImportError | SyntaxError) else RunError
                raise kind(f"the set-up failed: {describe_exception(error)}") from None
        return vars(sys.modules[name])


class _Inserter(ast.NodeTransformer):
    """Puts statements in the place of STATEMENT. Indenting their text would change long strings."""

    def __init__(self, body: list[ast.stmt]) -> None:
        self._body = body

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:  # it is the template's only expression
        return self._body
