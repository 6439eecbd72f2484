"""The graphs to colour.

A set of edges is held as sorted pair numbers: that of u < v is v (v - 1) / 2 + u.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from tuiexp.errors import InputError
from tuiexp.harness.results import TrialError
from tuiexp.programs.builtin.coloring.dimacs import read_dimacs
from tuiexp.programs.builtin.shared.adjacency import Edges

Pairs = NDArray[np.int64]
_CACHE_BYTES = 100_000_000
"""About 12 million edges. Runs go round by round, so a graph is wanted again in every round."""
_cache: dict[Path, tuple[int, Pairs]] = {}
"""The graphs read from files, the least recently used first."""


def make_instance(settings: Mapping[str, Any], rng: np.random.Generator) -> tuple[int, Edges]:
    """The number of vertices, and each distinct edge once."""
    n = settings["n"]
    match settings["graph"]:
        case "gnp":
            pairs = _gnp(n, settings["p"], rng)
        case "geometric":
            tree = KDTree(rng.random((n, 2)))
            pairs = _pair_numbers(*tree.query_pairs(settings["radius"], output_type="ndarray").T)
        case "planted":
            pairs = _planted(n, settings["k"], settings["p"], rng)
        case "crown":
            pairs = _crown(n)
        case path:
            n, pairs = _from_file(Path(path).absolute())
    if settings["add"] or settings["remove"]:
        pairs = _perturbed(n, pairs, settings["add"], settings["remove"], rng)
    u, v = _ends(pairs)
    return n, Edges(u.astype(np.uint32), v.astype(np.uint32))


def _pair_numbers(u: NDArray[Any], v: NDArray[Any]) -> Pairs:
    low, high = np.minimum(u, v).astype(np.int64), np.maximum(u, v).astype(np.int64)
    return _distinct((high * (high - 1) // 2 + low)[low != high])


def _distinct(pairs: Pairs) -> Pairs:
    # np.unique hashes, and is many times slower than sorting.
    pairs = np.sort(pairs)
    return pairs[np.diff(pairs, prepend=-1) > 0]


def _ends(pairs: Pairs) -> tuple[Pairs, Pairs]:
    v = ((1 + np.sqrt(1 + 8 * pairs)) / 2).astype(np.int64)
    return pairs - v * (v - 1) // 2, v


def _gnp(n: int, p: float, rng: np.random.Generator) -> Pairs:
    """The gaps between edges are geometric, so the time goes with the edges and not the pairs."""
    total, last = n * (n - 1) // 2, -1
    parts = [np.zeros(0, np.int64)]
    while p and last < total:
        gaps = np.minimum(rng.geometric(p, int((total - last) * p) + 100), total + 1)
        parts.append(last + np.cumsum(gaps))
        last = parts[-1][-1]
    pairs = np.concatenate(parts)
    return pairs[: np.searchsorted(pairs, total)]


def _planted(n: int, k: int, p: float, rng: np.random.Generator) -> Pairs:
    """G(n, p) between k hidden classes of equal size, with a clique so that fewer won't do."""
    rank = rng.permutation(n)
    pairs = _gnp(n, p, rng)
    u, v = _ends(pairs)
    clique = np.flatnonzero(rank < k)
    i, j = np.triu_indices(len(clique), 1)
    between = pairs[rank[u] % k != rank[v] % k]
    return _distinct(np.concatenate([between, _pair_numbers(clique[i], clique[j])]))


def _crown(n: int) -> Pairs:
    """Odd vertices are joined to even ones, except 1 to 2, 3 to 4, and so on."""
    u, v = np.meshgrid(np.arange(0, n, 2), np.arange(1, n, 2))
    return _pair_numbers(u[v != u + 1], v[v != u + 1])


def _from_file(path: Path) -> tuple[int, Pairs]:
    """A file's graph. The most recently used graphs are kept, up to _CACHE_BYTES in all."""
    _cache[path] = graph = _cache.pop(path, None) or _read(path)
    held = sum(pairs.nbytes for _, pairs in _cache.values())
    while held > _CACHE_BYTES and len(_cache) > 1:
        _, pairs = _cache.pop(next(iter(_cache)))
        held -= pairs.nbytes
    return graph


def _read(path: Path) -> tuple[int, Pairs]:
    try:
        n, ends = read_dimacs(path)
    except InputError as error:
        raise TrialError(str(error)) from None
    return n, _pair_numbers(*np.asarray(ends).reshape(-1, 2).T)


def _perturbed(n: int, pairs: Pairs, add: float, remove: float, rng: np.random.Generator) -> Pairs:
    """Both shares are of the original edges. No removed edge comes back as an added one."""
    count = len(pairs)
    absent = n * (n - 1) // 2 - count
    ranks = rng.choice(absent, min(round(add * count), absent), replace=False, shuffle=False)
    added = ranks + np.searchsorted(pairs - np.arange(count), ranks, side="right")
    kept = rng.choice(pairs, count - round(remove * count), replace=False)
    return np.sort(np.concatenate([kept, added]))
