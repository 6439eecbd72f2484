"""The keys of a design that limit a trial and say what it must report."""

import re
from dataclasses import replace

from tuiexp.design.model import Design
from tuiexp.design.toml_fields import TomlFields
from tuiexp.errors import require_name

TRIAL_KEYS = ("cpu_limit", "memory_limit", "optional", "expected")
_LEAST_MEMORY, _MOST_MEMORY = 16_000_000, 10**18
_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?([a-z]{0,3})")
_UNITS = {
    "TiB": 2**40,
    "TB": 10**12,
    "GiB": 2**30,
    "GB": 10**9,
    "MiB": 2**20,
    "MB": 10**6,
    "KiB": 2**10,
    "kB": 10**3,
    "B": 1,
}
_SPELLINGS = {
    **{unit.lower(): count for unit, count in _UNITS.items()},
    # A letter alone is a power of 1,024, as it is to Slurm, Java and Docker.
    **{unit[0].lower(): count for unit, count in _UNITS.items() if "i" in unit},
    "": 1,
}


def read_trial_keys(top: TomlFields, design: Design) -> Design:
    """The design with its limits, its optional indicators and its expected answers."""
    optional, expected = [], {}
    for word in top.texts("optional")[: len(design.indicators) + 1]:
        with top.gathering():
            optional.append(require_name(word, design.indicators, "optional", "indicator"))
    for word, attribute in top.text_table("expected").items():
        with top.gathering():
            name = require_name(word, design.indicators, f"expected.{word}", "indicator")
            expected[name] = attribute
    limits = replace(
        design.limits, cpu_limit=top.number("cpu_limit", 0, 1e9), memory_limit=_memory_limit(top)
    )
    checks = replace(design.checks, optional=tuple(dict.fromkeys(optional)), expected=expected)
    return replace(design, limits=limits, checks=checks)


def memory_text(count: int) -> str:
    """So many bytes, exactly, in the unit that gives the smallest whole number."""
    unit = next(unit for unit, size in _UNITS.items() if count % size == 0)
    return f"{count // _UNITS[unit]} {unit}"


def _memory_limit(top: TomlFields) -> int | None:
    raw = top.raw.get("memory_limit")
    found = _SIZE.fullmatch(str(raw).strip().lower())
    if found and found[2] in _SPELLINGS:
        count = round(float(found[1]) * _SPELLINGS[found[2]])
        if _LEAST_MEMORY <= count <= _MOST_MEMORY:
            return count
    wanted = f"an amount of memory from {memory_text(_LEAST_MEMORY)}"
    top.wrong("memory_limit", wanted, 'Write it with its unit, as in "2 GB" or "512 MiB".')
    return None
