"""Telling from a factor's name and levels whether it is the size of the problem."""

import re

from tuiexp.design.model import Factor

_THINGS = "size|len|length|count|items|elements|keys|rows|records|lines|nodes|vertices|edges|points"
_SIZE = re.compile(rf"n|((n|num|input|problem|data|array|list|file)[_ ]?)?({_THINGS})")
_SETTING = re.compile("block|buf|chunk|batch|tile|cache|page|window|threshold|cutoff|limit|level")
_LARGE = 1000


def names_a_size(name: str) -> bool:
    """Whether the name is a usual one for a size: n, num_rows or input_size, but not block_size."""
    return bool(_SIZE.fullmatch(name.casefold()))


def is_plainly_a_size(factor: Factor) -> bool:
    """Whether a numeric factor is named as a size, or has large levels and names no setting."""
    large = min(map(float, factor.levels)) >= _LARGE
    return names_a_size(factor.name) or (large and not _SETTING.search(factor.name.casefold()))
