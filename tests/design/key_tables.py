"""Write the manual's tables of design keys from their declarations. Run it as a script.

A table stands between `<!-- keys: GROUP -->` and `<!-- end -->`. The one that names no group gets
all the groups that have no place of their own.
"""

import re
from pathlib import Path

from tuiexp.design.keys.catalogue import all_keys
from tuiexp.design.keys.key import as_toml
from tuiexp.design.keys.scopes import EVERY_DESIGN
from tuiexp.design.value_syntax import inline

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [DOCS / "designs.md", DOCS / "commands.md"]
BLOCK = re.compile(r"(<!-- keys(?:: ([^\n]*))? -->\n).*?(<!-- end -->)", re.DOTALL)
TABLES = ("table", "tables", "patterns")


def row(key, shared_scope):
    name = f"`[{key.path}]`" if key.type.shape in TABLES else f"`{key.path}`"
    default = key.unset if key.type.shape not in (*TABLES, "list") else ""
    if not key.unset and (key.default or key.default is False):
        default = f"`{inline(as_toml(key.default))}`"
    meaning = key.help
    if key.type.limits:
        meaning += f" It takes numbers {key.type.limits}."
    if key.applies not in (EVERY_DESIGN, shared_scope):
        meaning += f" Only {key.applies.noun} can use it."
    if key.example is not None:
        meaning += f" For example: `{inline(key.example)}`."
    cells = [f"[{name}]({key.manual})" if key.manual else name, default, meaning]
    return (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in cells).replace("|  |", "| |") + " |"
    )


def table(titles):
    lines = ["| key | default | meaning |", "|---|---|---|"]
    for title in titles:
        keys = [key for key in all_keys() if key.group == title]
        # A page of one group says once whom its keys are for.
        shared_scope = keys[-1].applies if len(titles) == 1 else None
        lines += [f"| **{title}** | | |"] if len(titles) > 1 else []
        lines += [row(key, shared_scope) for key in keys]
    return "\n".join(lines) + "\n"


def current_text(page):
    placed = {found[2] for one in PAGES for found in BLOCK.finditer(one.read_text())}
    others = list(dict.fromkeys(key.group for key in all_keys() if key.group not in placed))
    return BLOCK.sub(
        lambda found: found[1] + table([found[2]] if found[2] else others) + found[3],
        page.read_text(),
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(current_text(page))
