"""What a format's reader is given: the file, and the user's options."""

import csv
import gzip
import hashlib
import io
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tuiexp.errors import input_error
from tuiexp.importers.json_node import JsonNode
from tuiexp.options import option
from tuiexp.store.spreadsheet_csv.csv_table import decoded, read_bytes

MAX_SECONDS = 1e9
MAX_UNPACKED_BYTES = 500_000_000
_JSON_START = re.compile(r"\s*(\[\s*)?\{")


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a file, where it leaves something unclear."""

    indicators: Sequence[str] = ()
    timeout: float | None = None
    """The trials' time limit, in seconds."""
    rivals: Sequence[str] = ()
    """The columns of a table that has one for each rival."""

    def __post_init__(self) -> None:
        if self.timeout is not None and not 0 < self.timeout < MAX_SECONDS:
            what = f"{self.timeout:g} is not a time limit"
            raise input_error(option("timeout"), what, "Give it in seconds, such as 3600.")


def listed_names(*lists: str) -> list[str]:
    """The names in an option's values, which are separated by commas and may be quoted."""
    rows = csv.reader((" ".join(text.split()) for text in lists), skipinitialspace=True)
    return [name.strip() for names in rows for name in names if name]


class ResultFile:
    """A file of another tool's results. It may be gzipped."""

    def __init__(self, path: Path) -> None:
        self.path, self._data = path, read_bytes(path)
        self.sha256 = hashlib.sha256(self._data).hexdigest()

    @cached_property
    def text(self) -> str:
        return decoded(_unpacked(self._data, self.path), str(self.path))

    @property
    def is_json(self) -> bool:
        return bool(_JSON_START.match(self.text)) or self.path.suffix.lower() == ".json"

    @cached_property
    def json(self) -> JsonNode:
        """Its JSON document. In any other file, that has no value and no members."""
        try:
            return JsonNode(json.loads(self.text) if self.is_json else None, self.path)
        except json.JSONDecodeError as error:
            where = f"{self.path}, line {error.lineno}"
            what = (
                f"this is not JSON: {error.msg.lower()}"
                if self.text.strip()
                else "the file is empty"
            )
        except (ValueError, RecursionError):
            where, what = str(self.path), "this JSON is too deep or its numbers too long"
        raise input_error(
            where, what, "Export it again, to a file of its own, and let the tool finish."
        )


def _unpacked(data: bytes, path: Path) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        what = f"this gzip file is damaged: {error}"
        raise input_error(str(path), what, "Copy or download it again.") from None
    if len(data) > MAX_UNPACKED_BYTES:
        what = f"this unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB"
        raise input_error(str(path), what, "If that is right, unpack it first.")
    return data
