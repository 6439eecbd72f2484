"""A light Python environment for each revision, laid over the project's own.

It sees all of the project's packages, but whatever a set-up installs goes into it alone. Editable
installs of the repository lead to the revision instead.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_QUESTION = (
    "import json, sys; print(json.dumps([sys.executable, sys.prefix, "
    "[p for p in sys.path if p.endswith(('site-packages', 'dist-packages'))]]))"
)
_SECONDS = 60
_EDITABLE_HOOK = re.compile(r"_.*(editable|finder).*\.py|_(?!_)\w+\.py")
_LONGEST_SCRIPT = 100_000
_SYSTEM_FOLDERS = ("/usr/bin", "/bin")
_NOT_THE_PROJECT = re.compile(r"(^|/)_?(vendor\w*|third.?party|extern\w*|tests?|examples?|docs?)/")
PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")


@dataclass(frozen=True)
class ProjectPython:
    """The Python that the project is run with."""

    executable: str
    prefix: str
    sites: list[str]
    """Its folders of packages."""

    @property
    def installed(self) -> list[str]:
        """The names in those folders. They change with every installation."""
        paths = (path for site in self.sites for path in Path(site).glob("*"))
        return sorted(path.name for path in paths if path.name != "__pycache__")

    def make_environment(self, folder: Path, relocated: Callable[[str], str]) -> None:
        """Make an environment over this one. `relocated` moves paths to the revision's folder."""
        create = [self.executable, "-I", "-m", "venv", "--without-pip", str(folder)]
        subprocess.run(create, stdin=subprocess.DEVNULL, capture_output=True)
        if not (own_site := site_of(folder)):
            return
        (own_site / "!project.pth").write_text("".join(f"{site}\n" for site in self.sites))
        for site in reversed(self.sites):
            self._copy_hooks(Path(site), own_site, relocated)
        for script in self._scripts():
            _write_script(folder, script.name, script.read_bytes())
        if not (folder / "bin/pip").exists() and (pip := shutil.which("pip")):
            # That pip belongs to another Python, and would install there.
            line = f'exec {shlex.join([pip, "--python", str(folder / "bin/python")])} "$@"'
            for name in ("pip", "pip3"):
                (folder / "bin" / name).write_text(f"#!/bin/sh\n{line}\n")
                (folder / "bin" / name).chmod(0o755)

    def _copy_hooks(self, site: Path, own_site: Path, relocated: Callable[[str], str]) -> None:
        """Python reads `.pth` files only in an environment's own folder of packages."""
        for file in site.glob("*"):
            if file.suffix != ".pth" and not _EDITABLE_HOOK.fullmatch(file.name):
                continue
            with suppress(OSError):
                text = os.fsdecode(file.read_bytes())
                if file.suffix == ".pth":
                    lines = (_from_site(line, site) for line in text.splitlines())
                    moved = relocated("\n".join(lines))
                    (own_site / file.name).write_bytes(os.fsencode(moved))
                elif (moved := relocated(text)) != text:
                    (own_site / file.name).write_bytes(os.fsencode(moved))

    def _scripts(self) -> Iterator[Path]:
        """The commands that packages have installed, such as pip and pytest."""
        folder = Path(self.executable).parent
        for path in folder.glob("pip*" if str(folder) in _SYSTEM_FOLDERS else "*"):
            with suppress(OSError), path.open("rb") as file:
                head = file.read(512)
                is_python = b"python" in head.partition(b"\n")[0] or b"\n'''exec'" in head
                if head.startswith(b"#!") and is_python and path.stat().st_size < _LONGEST_SCRIPT:
                    yield path


def inspect_python(python: str, directory: Path) -> ProjectPython | None:
    """None if that Python can't be asked."""
    variables = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        said = subprocess.run(
            [python, "-c", _QUESTION],
            cwd=directory,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
        return ProjectPython(*json.loads(said.stdout.splitlines()[-1] if said.stdout else b""))
    return None


def site_of(environment: Path) -> Path | None:
    """An environment's folder of packages."""
    return next(environment.glob("lib/*/site-packages"), None)


def own_packages(names: Collection[str]) -> dict[str, str]:
    """The folder that holds each top-level package among a project's files."""
    packages = {os.path.dirname(name) for name in names if name.endswith("/__init__.py")}
    tops = (one for one in packages if os.path.dirname(one) not in packages)
    own = sorted((one for one in tops if not _NOT_THE_PROJECT.search(f"{one}/")), key=len)
    projects = {os.path.dirname(one) for one in names if os.path.basename(one) in PROJECT_FILES}
    found: dict[str, str] = {}
    for folder, name in map(os.path.split, own):
        if folder in projects or os.path.dirname(folder) in projects:
            found.setdefault(name, folder)
    return found


def _from_site(line: str, site: Path) -> str:
    is_path = line.strip() and not line.startswith(("#", "import ", "import\t"))
    return os.path.normpath(site / line.rstrip()) if is_path else line


def _write_script(environment: Path, name: str, text: bytes) -> None:
    """The former first line becomes a comment. The shell's form allows for spaces in the path."""
    python = str(environment / "bin/python")
    start = f"#!{python}\n"
    if shlex.quote(python) != python:
        start = f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''\n"
    (script := environment / "bin" / name).unlink(missing_ok=True)
    script.write_bytes(os.fsencode(start) + text)
    script.chmod(0o755)
