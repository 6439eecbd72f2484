"""The benchmarks that make up the machine profile."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tuiexp.programs.builtin.catalogue import built_in
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.builtin.stream import KERNELS


class Benchmark(NamedTuple):
    """A benchmark, whose first indicator is its rate."""

    program: BuiltIn
    help: str
    kernel: str = ""

    def settings(self, profile: Mapping[str, Any]) -> dict[str, Any]:
        defaults = {parameter.name: parameter.default for parameter in self.program.parameters}
        n = profile["elements" if self.program.name == "stream" else "order"]
        return {**defaults, **profile, "n": n, "kernel": self.kernel}


PARTS = {
    **{
        f"stream_{k}": Benchmark(built_in("stream"), f"memory bandwidth of {k}", k) for k in KERNELS
    },
    "dgemm": Benchmark(built_in("dgemm"), "matrix multiplication"),
    "linpack": Benchmark(built_in("linpack"), "solving a dense system"),
    "ptrans": Benchmark(built_in("ptrans"), "transposing a matrix"),
    "bfs": Benchmark(built_in("graph500"), "breadth-first search", "bfs"),
    "sssp": Benchmark(built_in("graph500"), "shortest paths", "sssp"),
}
