"""What a reader of each page is taken to have at hand."""

import random
from pathlib import Path

from git_repository import commit, git

MAKEFILE = "bench: bench.sh\n\tcp bench.sh bench\n"
SUITE = """from words import count


def test_count(benchmark):
    assert benchmark(count, "a b a " * 100) == 300
"""


def bench(seconds):
    return {"Makefile": MAKEFILE, "bench.sh": f"#!/bin/sh\nexec sleep {seconds}\n"}


def words(times):
    body = f"    return [len(text.split()) for _ in range({times})][0]\n"
    return {"words.py": f"def count(text):\n{body}"}


def repository():
    """A branch whose last commit is much slower, so that no check has to run for long."""
    commit("Start", {**bench(0.001), **words(1), "benchmarks/test_words.py": SUITE})
    git("tag", "v1.0")
    commit("Say what it is", {"NOTES": "It counts words.\n"})
    git("switch", "-q", "-c", "feature")
    commit("Do more", {**bench(0.03), **words(20)})


def texts():
    numbers = random.Random(1)
    Path("corpus").mkdir()
    for name in ("in.txt", "corpus/a b.txt"):
        Path(name).write_text("".join(f"word {numbers.randrange(9999)}\n" for _ in range(9999)))


def tables():
    numbers = random.Random(1)
    for name in ("sorting", "old", "new"):
        rows = [
            f"{algorithm},{n},{trial},{n * numbers.random() / 1e6},{numbers.getrandbits(20)}"
            for algorithm in ("merge", "quick")
            for n in (1000, 2000, 4000, 8000)
            for trial in range(1, 26)
        ]
        Path(f"{name}.csv").write_text("\n".join(["algorithm,n,trial,seconds,comparisons", *rows]))


PROJECTS = {
    "README": repository,
    "commits": repository,
    "race": texts,
    "commands": texts,
    "import": tables,
}
