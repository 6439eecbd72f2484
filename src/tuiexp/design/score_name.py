"""The names of the scores by which a study can rank its rivals."""

import re

from tuiexp.errors import input_error, require_name

SCORE_NAMES = ("par10", "par2", "mean", "geomean", "solved", "rank")
_MAX_PENALTY = 1e6


def read_score_name(written: str, where: str) -> str:
    """The name in its usual spelling. Besides those listed, PAR takes any penalty, as in par5."""
    penalty = penalty_in(written)
    if penalty is None:
        return require_name(written, SCORE_NAMES, where, "score")
    return par_name(penalty, where)


def penalty_in(name: str) -> float | None:
    """The k of a name such as par10, or None for any other name."""
    found = re.fullmatch(r"par[ _-]?(\d+(\.\d+)?)", name.strip(), re.IGNORECASE)
    return float(found[1]) if found else None


def par_name(penalty: float, where: str) -> str:
    """The name of PAR with this penalty."""
    if not 1 <= penalty <= _MAX_PENALTY:
        what = f"the penalty {penalty:g} is not from 1 to a million"
        raise input_error(where, what, "Use one like 2 or 10.")
    return f"par{penalty:.12g}"
