"""Design files: reading them, and saving them with their comments kept."""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from tuiexp.design.document import Document
from tuiexp.errors import InputError, Problem, file_error, input_error
from tuiexp.files import replace_file

MAX_BYTES = 1_000_000
EXAMPLES = Path(__file__).parent.parent / "examples"


def read_text(path: Path, limit: int | None = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(-1 if limit is None else limit + 1)
        if limit is not None and len(data) > limit:
            remedy = "Write long lists of levels as ranges or file patterns."
            raise input_error(str(path), "a design is at most 1 MB", remedy)
        return data.decode("utf-8-sig")
    except OSError as error:
        raise file_error(path, "read", error, "Check the path.") from None
    except UnicodeDecodeError:
        raise input_error(str(path), "this is not UTF-8 text", "Save it as UTF-8.") from None


def parse_document(text: str, where: str) -> Document:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = 'Each line is name = value, with text and ranges in plain quotes: m = "1..9".'
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:60] if place else ""
        what = f"this is not TOML: {error}" + (f": {line}" if line else "")
        number = int(place[1]) if place else None
        raise InputError(Problem(where, what, remedy, line=number)) from None


def read_document(path: Path, limit: int | None = MAX_BYTES) -> Document:
    return parse_document(read_text(path, limit), str(path))


def find_design(name: str) -> Path:
    """The design file at a path or, where there is none, the example of that name."""
    example = EXAMPLES / f"{name.removesuffix('.toml')}.toml"
    return (
        example if not Path(name).exists() and "/" not in name and example.exists() else Path(name)
    )


def document_text(document: Mapping[str, Any], original: str = "") -> str:
    """The document as TOML, in the layout and with the comments of the text it was read from."""
    if not original.strip():
        return _generated(document)
    import tomlkit

    edited = tomlkit.parse(original.replace("\r\n", "\n"))
    _update(edited, tomllib.loads(original), document)
    return edited.as_string().replace("\n", "\r\n" if "\r\n" in original else "\n")


def _generated(document: Mapping[str, Any]) -> str:
    import tomli_w

    factors = document.get("factors")
    if not (isinstance(factors, dict) and any(isinstance(f, dict) and f for f in factors.values())):
        return tomli_w.dumps(document)
    # As tables, named levels would move behind the other factors, and the order matters.
    lines = [tomli_w.dumps({k: v for k, v in document.items() if k != "factors"}), "\n[factors]\n"]
    for name, levels in factors.items():
        key = tomli_w.dumps({name: 0}).rpartition(" = ")[0]
        for entry in levels.items() if isinstance(levels, dict) else ():
            lines.append(f"{key}.{tomli_w.dumps(dict([entry]))}")
        if not isinstance(levels, dict):
            lines.append(tomli_w.dumps({name: levels}))
    return "".join(lines)


def save_document(path: Path, document: Mapping[str, Any], original: str = "") -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, document_text(document, original))
    except OSError as error:
        remedy = "Choose a place you can write to."
        raise file_error(path, "saved", error, remedy) from None


def _update(
    target: MutableMapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> None:
    for key in old.keys() - new.keys():
        del target[key]
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            _update(target[key], old[key], value)
        elif repr(old.get(key)) != repr(value):  # 1, 1.0 and true are equal, yet not the same
            target[key] = value
