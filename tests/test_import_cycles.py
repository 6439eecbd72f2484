"""Modules import each other in one direction, also inside functions and for type checking."""

import ast
from graphlib import TopologicalSorter

from support import ROOT


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_modules_import_each_other_in_a_cycle():
    source = ROOT / "src"
    files = {
        ".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__"): file
        for file in (source / "tuiexp").rglob("*.py")
    }
    graph = {
        module: {n if n in files else n.rpartition(".")[0] for n in imported_names(file)}
        for module, file in files.items()
    }
    assert "tuiexp.tui.screen" in graph["tuiexp.tui.app"]
    TopologicalSorter(graph).prepare()  # its CycleError names the modules
