"""The manual's pages, and the code blocks in them.

What the tests do with a block follows from its language and its comments:

| block | what it is |
|---|---|
| any that starts with a comment such as `# bins.py` | a file, which later commands find |
| any with a comment that starts with `NOT_RUN` | only parsed |
| `sh` | commands |
| `console` | commands after `$ `, each with its output, in which `...` stands for any text |
| `python` | a script |
| `toml` | a design if it has indicators, and otherwise a part of one |
"""

import re
from typing import NamedTuple

from support import ROOT

DOCS = ROOT / "docs"
MANUAL = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
NOT_RUN = "# Not run by the tests: "


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file_name(self):
        found = re.match(r"# (\S+\.\w+)\n", self.text)
        return found and found[1]


def blocks(text):
    found = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [Block(*one) for one in found]


def commands(block):
    """Each command line of a block, with the output that is shown for it."""
    text = block.text.replace("\\\n", "")
    if block.language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
    return [(line, "") for line in text.splitlines()] if block.language == "sh" else []
