"""code/: a copy of the user's source files that a run's trials ran. code.toml lists them."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath

from tuiexp.design.file import document_text, read_document
from tuiexp.design.model import Design
from tuiexp.design.toml_fields import TomlFields, is_utf8
from tuiexp.errors import InputError
from tuiexp.files import COMPILED_SUFFIXES, is_source, replace_file
from tuiexp.harness.libraries import is_installed

CODE, CODE_LIST = "code", "code.toml"
MAX_FILE_BYTES, MAX_BYTES = 1_000_000, 10_000_000
_OUTSIDE = "outside"
"""The subfolder for files that lie outside the design's folder, which keep their whole paths."""
_BUILD_FILES = {"Makefile", "makefile", "CMakeLists.txt", "Cargo.toml", "go.mod", "meson.build"}
_MAX_SEARCHED = 10_000


def kept_code(folder: Path) -> dict[str, Path]:
    """A run's copies, by the names that its trials used. A link may lead anywhere, and is none."""
    root = folder.resolve() / CODE
    copies = {name: root / _place(name) for name in _listed(folder) if _is_safe_name(name)}
    return {
        name: copy for name, copy in copies.items() if copy.resolve() == copy and copy.is_file()
    }


class CodeCopy:
    """Copies the source files among those that the trials use, as they become known."""

    def __init__(self, folder: Path, design: Design) -> None:
        self._folder, self._directory = folder, design.directory
        kept = kept_code(folder)
        self._names = list(kept)
        self._room = MAX_BYTES - sum(copy.stat().st_size for copy in kept.values())
        instances = design.arguments(design.roles.instances) if design.roles.instances else ()
        drawn = (choice for one in design.noise.values() for choice in one.choices)
        self._data = {os.path.normpath(str(name)) for name in (*instances, *drawn)}
        """Programs that are a trial's input, as a compiler's are, count as data."""
        command = design.program.command
        if command and command.setup and not (kept or design.program.revisions):
            self.add(dict.fromkeys(self._build_sources(), ""))

    def add(self, files: Mapping[str, str]) -> None:
        """Take files by name. One that no longer has its fingerprint is not what ran."""
        new = {}
        for name, fingerprint in files.items():
            data = None if name in self._names else self._source(name)
            if data is not None and fingerprint in ("", hashlib.sha256(data).hexdigest()):
                new[name], self._room = data, self._room - len(data)
        if new:
            self._names += new
            # The list comes first, so that a kill leaves no file that deleting the run would miss.
            replace_file(self._folder / CODE_LIST, document_text({"files": self._names}))
        for name, data in new.items():
            (copy := self._folder / CODE / _place(name)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
            copy.chmod(0o666 & (self._directory / name).stat().st_mode)

    def _source(self, name: str) -> bytes | None:
        """The contents of a file that is the user's source code, and that there is room for."""
        path = self._directory / name
        installed = "node_modules" in path.parts or is_installed(str(path))
        system = os.path.isabs(name) and name.startswith(("/usr/", "/bin/", "/etc/", "/opt/"))
        real = os.path.relpath(os.path.realpath(path), os.path.realpath(self._directory))
        if name in self._data or installed or system or not _is_safe_name(name) or _is_hidden(real):
            return None
        try:
            if not path.is_file() or path.stat().st_size > min(MAX_FILE_BYTES, self._room):
                return None
            data = path.read_bytes()
        except OSError:
            return None
        named = is_source(name) or _is_build_source(path.name)
        return data if named or data.startswith(b"#!") else None

    def _build_sources(self) -> Iterator[str]:
        """What a set-up may compile. The trials themselves open only what it has built."""
        for above, folders, files in islice(os.walk(self._directory), _MAX_SEARCHED):
            others = {CODE_LIST, "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"} & {*folders, *files}
            folders[:] = [] if others else sorted(name for name in folders if name[0] != ".")
            for name in () if others else filter(_is_build_source, sorted(files)):
                yield os.path.relpath(os.path.join(above, name), self._directory)


def _listed(folder: Path) -> tuple[str, ...]:
    try:
        return TomlFields(read_document(folder / CODE_LIST, limit=None), []).texts("files")
    except InputError:
        return ()


def _place(name: str) -> str:
    return f"{_OUTSIDE}{name}" if os.path.isabs(name) else name


def _is_safe_name(name: str) -> bool:
    """Whether a name stays inside the copy, and can be listed."""
    return is_utf8(name) and "\0" not in name and os.pardir not in PurePosixPath(name).parts


def _is_hidden(relative: str) -> bool:
    return any(part[0] == "." and part != os.pardir for part in PurePosixPath(relative).parts)


def _is_build_source(name: str) -> bool:
    return name in _BUILD_FILES or Path(name).suffix.lower() in (
        *COMPILED_SUFFIXES,
        ".mk",
        ".cmake",
    )
