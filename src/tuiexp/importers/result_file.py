"""A file of results, as a format's reader is given it."""

import hashlib
import json
import re
from functools import cached_property
from pathlib import Path

from tuiexp.errors import input_error
from tuiexp.importers.json_node import JsonNode
from tuiexp.store.spreadsheet_csv.csv_table import decoded
from tuiexp.store.spreadsheet_csv.size_limit import read_bytes, unpacked

_JSON_START = re.compile(r"\s*(\[\s*)?\{")


class ResultFile:
    """A file of another tool's results. It may be gzipped."""

    def __init__(self, path: Path) -> None:
        self.path, self._data = path, read_bytes(path)
        self.sha256 = hashlib.sha256(self._data).hexdigest()

    @cached_property
    def text(self) -> str:
        return decoded(unpacked(self._data, str(self.path)), str(self.path))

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
