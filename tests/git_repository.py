"""Small git repositories for the tests and benchmarks of revisions."""

import os
import subprocess
from pathlib import Path

SPIN = """
#include <stdio.h>
int main(void) {
    volatile unsigned long x = 1;
    for (long i = 0; i < %d; i++) x = x * 6364136223846793005UL + 1;
    printf("%%lu\\n", x);
}
"""
"""A CPU-bound C program, to be given its number of steps."""
MAKEFILE = "bench: bench.c\n\tcc -O1 -o bench bench.c\n"
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


def git(*arguments):
    variables = {**os.environ, **_IDENTITY, "GIT_CONFIG_GLOBAL": os.devnull}
    return subprocess.check_output(["git", *arguments], text=True, env=variables).strip()


def commit(subject, files=None):
    """Commit these files in the current folder, which becomes a repository. Returns the hash."""
    if not Path(".git").exists():
        git("init", "-q", "-b", "main")
    for name, text in (files or {}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        if text.startswith("#!"):
            Path(name).chmod(0o755)
        git("add", name)
    git("commit", "-q", "--allow-empty", "-m", subject)
    return git("rev-parse", "HEAD")
