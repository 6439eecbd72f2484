import gzip
from pathlib import Path

import numpy as np
import pytest
from programs.builtin.harness import checked, module, run, settings, spoil
from support import tuiexp

from tuiexp.errors import InputError
from tuiexp.programs.builtin import coloring
from tuiexp.programs.builtin.coloring.dimacs import read_dimacs

CLEAN = "p edge 10 4\ne 1 2\ne 2 3\ne 1 3\ne 3 9\n"
EDGES = {(0, 1), (1, 2), (0, 2), (2, 8)}


def binary(n, edges):
    preamble = f"c made here\np edge {n} {len(edges)}\n".encode()
    rows = (np.packbits([(u, v) in edges for u in range(v + 1)]).tobytes() for v in range(n))
    return b"%d\n" % len(preamble) + preamble + b"".join(rows)


def graph_of(content):
    path = Path("graph.col")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    n, ends = read_dimacs(path)
    return n, {(min(e), max(e)) for e in zip(ends[::2], ends[1::2], strict=True) if e[0] != e[1]}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN + "e 2 1\ne 3 2\ne 3 1\ne 9 3\n",
        CLEAN + "e 5 5\n",
        CLEAN.replace("10 4", "10 400"),
        CLEAN.replace("10 4", "10"),
        CLEAN.replace("edge", "col"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(" ", " \t ").rstrip(),
        CLEAN.upper(),
        "\ufeffc\n\nc e 4 5\n" + CLEAN + "n 1 7\n\n\x1a",
        b"c M\xfcller\n" + CLEAN.encode(),
        binary(10, EDGES | {(4, 4)}),
    ],
)
def test_files_are_read_as_they_are_published(content):
    assert graph_of(content) == (10, EDGES)
    ran = run("coloring", graph=str(Path("graph.col").absolute()))
    assert [ran[name].item() for name in ("vertices", "edges", "colors")] == [10, 4, 3]


@pytest.mark.parametrize("n", [1, 7, 8, 9, 16, 41])
def test_binary_rows_of_any_length(n):
    rng = np.random.default_rng(n)
    edges = {(u, v) for v in range(n) for u in range(v) if rng.random() < 0.5}
    assert graph_of(binary(n, edges)) == (n, edges)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "e 3 11\n", "line 6: vertex 11 is out of range"),
        (CLEAN + "e 0 1\n", "line 6: vertex 0 is out of range"),
        (CLEAN + "e 3", "line 6: 'e 3' is not an edge"),
        (CLEAN + CLEAN, "line 6: this is a second header"),
        ("c\ne 1 2\n", "line 2: there is no header"),
        ("", "graph.col: there is no header"),
        ("p cnf 3 2\n", "line 1: 'p cnf 3 2' is not a graph's header"),
        ("p edge 99999999999 0\n", "line 1: the header gives 99999999999 vertices"),
        (gzip.compress(CLEAN.encode(), mtime=0), "must be unpacked"),
        (CLEAN.encode("utf-16"), "must be UTF-8"),
        (binary(10, EDGES)[:-1], "byte 38: the file is truncated"),
        (binary(10, EDGES)[:9], "byte 9: the file ends within its preamble"),
        (binary(10, EDGES) + b"\0", "byte 39: the file goes on past its last vertex"),
    ],
)
def test_a_fault_is_named_with_its_place_before_the_run(content, message):
    with pytest.raises(InputError, match=message):
        graph_of(content)
    [problem] = checked("coloring", graph="graph.col").problems
    assert message in str(problem)
    assert problem.remedy


def test_any_damage_is_read_or_refused():
    rng, refused = np.random.default_rng(0), 0
    for whole in [CLEAN.encode(), binary(10, EDGES)] * 200:
        content = bytearray(whole)
        content[rng.integers(len(content))] = rng.integers(256)
        try:
            n, edges = graph_of(bytes(content))
            assert all(0 <= u < v < n for u, v in edges)
        except InputError:
            refused += 1
    assert 100 < refused < 400


def test_a_fault_deep_in_a_large_file_fails_its_trials(monkeypatch):
    monkeypatch.setattr(coloring, "_CHECKED_BYTES", 10)
    Path("large.col").write_text(CLEAN + "e 3 11\n")
    [message] = run("coloring", graph="large.col").messages
    assert "large.col, line 6: vertex 11 is out of range" in message


def test_a_file_too_large_for_memory_is_refused_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tuiexp.runner.preflight.free_memory", lambda: 10**8)
    (folder := tmp_path / "elsewhere").mkdir()
    (folder / "huge.col").write_text("p edge 10000000 0\n")
    [problem] = checked("coloring", folder=folder, graph="huge.col").problems
    assert "of memory" in problem.what


def test_the_command_refuses_a_bad_file_and_leaves_nothing():
    Path("bad.col").write_text(CLEAN + "e 3 11\n")
    Path("d.toml").write_text('program="coloring"\nindicators=["colors"]\nfixed.graph="bad.col"\n')
    done = tuiexp("run", "d.toml")
    assert done.returncode == 2
    assert "bad.col, line 6: vertex 11 is out of range" in done.stderr
    assert not Path("results").exists()


def test_graphs_are_kept_only_up_to_a_size_and_the_recent_ones_are_read_once(monkeypatch):
    instances, reads = module("coloring", "instances"), []
    monkeypatch.setattr(instances, "_cache", {})
    monkeypatch.setattr(instances, "_CACHE_BYTES", 2 * 8 * len(EDGES))
    spoil(monkeypatch, instances, "read_dimacs", lambda _, path: reads.append(path.name))
    for name in "abacabc":
        Path(name).write_text(CLEAN)
        n, edges = instances.make_instance(settings("coloring", graph=name), None)
        assert (n, set(zip(edges.first, edges.second, strict=True))) == (10, EDGES)
    assert "".join(reads) == "abcbc"
