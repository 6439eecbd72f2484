"""Attributes: what describes a factor's levels, such as an instance's family or size.

An attribute is no parameter, and changes no trial. `with_attributes` turns it into a factor that
moves together with the one it describes, and so it works wherever a factor does.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tuiexp.design.levels.typed_text import are_versions, typed_value
from tuiexp.design.model import Attribute, Design, Factor, Point, Value
from tuiexp.design.toml_fields import TomlFields, scalar, shown
from tuiexp.errors import input_error, require_name
from tuiexp.text import label

UNKNOWN = "unknown"
"""The level of an attribute where it has no value."""
MAX_WILDCARDS = 8
_PIECE = re.compile(r"(\{[^{}]*\}|\*\*/|\*+|\?)")
_WILDCARDS = {"**/": "(?:[^/]+/)*", "?": "[^/]"}
_FORMS = 'Give a pattern such as "inst/{family}/r{n}_*.cnf", or the name of a CSV file.'


def read_attributes(top: TomlFields, design: Design, reserved: Collection[str]) -> Design:
    """The design with its [attributes]. CSV files are only noted: `store.attributes` reads them."""
    table = top.table("attributes")
    for word, raw in table.raw.items():
        where = table.where(word)
        with top.gathering():
            factor = design.factor(require_name(word, design.factor_names, where, "factor"))
            for source in raw if isinstance(raw, list) else [raw]:
                if isinstance(source, Mapping):
                    design = add_attributes(design, _listed(source, factor, where), reserved)
                elif not (isinstance(source, str) and source.strip() and "\0" not in source):
                    raise input_error(where, f"{shown(source)} gives no attributes", _FORMS)
                elif re.search(r"[{*]", source):
                    design = add_attributes(design, _from_paths(source, factor, where), reserved)
                else:
                    files = (*design.attribute_files, (factor.name, source))
                    design = replace(design, attribute_files=files)
    return design


def attributes_document(design: Design) -> dict[str, Any]:
    """What `read_attributes` reads back. Values from a CSV file are written out in full."""
    document = {}
    for factor in design.factor_names:
        own = {name: one for name, one in design.attributes.items() if one.factor == factor}
        sources: list[Any] = list(dict.fromkeys(one.pattern for one in own.values() if one.pattern))
        sources += [file for described, file in design.attribute_files if described == factor]
        if listed := {name: dict(one.values) for name, one in own.items() if not one.pattern}:
            sources.append(listed)
        if sources:
            document[factor] = sources if len(sources) > 1 else sources[0]
    return document


def add_attributes(
    design: Design, new: Mapping[str, Attribute], reserved: Collection[str] = ()
) -> Design:
    """The design with more attributes, whose names must be new."""
    for name, attribute in new.items():
        where = f"attributes.{attribute.factor}"
        if not name.strip() or not name.isprintable():
            raise input_error(where, "an attribute needs a name", _FORMS)
        if name in (*design.names, *design.attributes) or name.casefold() in reserved:
            what = f"'{name}' already names a parameter, an attribute or a result"
            raise input_error(where, what, "Give the attribute another name.")
    return replace(design, attributes={**design.attributes, **new})


def attribute_values(design: Design, point: Point) -> dict[str, Value]:
    """A point's attributes. Those that have no value there are left out."""
    found = {}
    for name, attribute in design.attributes.items():
        level = label(point[design.factor_names.index(attribute.factor)])
        if level in attribute.values:
            found[name] = attribute.values[level]
    return found


def with_attributes(
    design: Design, points: Sequence[Point], names: Iterable[str]
) -> tuple[Design, Sequence[Point]]:
    """The design and its points, in the same order, with these attributes as further factors.

    Each is merged with the factor that it describes, and stands right after it. The result is for
    showing and comparing trials, never for running any.
    """
    for name in reversed([name for name in names if name not in design.factor_names]):
        attribute = design.attributes[name]
        place = design.factor_names.index(attribute.factor)
        level_of = {
            level: attribute.values.get(label(level), UNKNOWN)
            for level in {point[place] for point in points}
        }
        place += 1
        points = [(*p[:place], level_of[p[place - 1]], *p[place:]) for p in points]
        factor = Factor(name, _ordered(point[place] for point in points))
        merge = design.points.merge
        group = next((group for group in merge if attribute.factor in group), (attribute.factor,))
        merge = (*(other for other in merge if other != group), (*group, name))
        factors = (*design.factors[:place], factor, *design.factors[place:])
        design = replace(design, factors=factors, points=replace(design.points, merge=merge))
    return design, points


def typed_words(words: Sequence[str]) -> list[Value]:
    """One attribute's values: numbers if all are numbers, as 050 is in a file's name; else text."""
    distinct = list(dict.fromkeys(words))
    values = {word: typed_value(re.sub(r"^0+(?=\d)", "", word)) for word in distinct}
    if str in map(type, values.values()) or are_versions(distinct):
        return list(words)
    return [values[word] for word in words]


def _ordered(values: Iterable[Value]) -> tuple[Value, ...]:
    """Numbers ascending, then words as they come, then the lack of a value."""
    return tuple(
        sorted(
            dict.fromkeys(values),
            key=lambda value: (1, value == UNKNOWN) if isinstance(value, str) else (0, value),
        )
    )


def _listed(table: Mapping[str, Any], factor: Factor, where: str) -> dict[str, Attribute]:
    found = {}
    for name, values in table.items():
        if not isinstance(values, Mapping):
            remedy = f'Write {name} = {{ "{label(factor.levels[0])}" = ... }}.'
            raise input_error(where, f"'{name}' must give a value for each level", remedy)
        found[name] = Attribute(factor.name, {k: scalar(v, where) for k, v in values.items()})
    return found


def _from_paths(pattern: str, factor: Factor, where: str) -> dict[str, Attribute]:
    """The pattern must match the end of each path, from the start of a folder's or file's name."""
    pieces = _PIECE.split(os.path.normpath(pattern).removeprefix("~/"))
    names = [piece[1:-1].strip() for piece in pieces[1::2] if piece.startswith("{")]
    if not names or len(set(names)) < len(names):
        raise input_error(where, "the pattern must name each attribute once, in braces", _FORMS)
    if len(pieces) // 2 > MAX_WILDCARDS:
        what = f"the pattern has over {MAX_WILDCARDS} wildcards and names"
        raise input_error(where, what, "Use fewer, or a CSV file.")
    if re.search(r"[}*]\{|\}\*", pattern):
        what = "the pattern doesn't show where an attribute starts or ends"
        raise input_error(where, what, "Put the text that separates the parts between them.")
    for place, piece in enumerate(pieces):
        wildcard = "([^/]+?)" if piece.startswith("{") else _WILDCARDS.get(piece, "[^/]*?")
        pieces[place] = wildcard if place % 2 else re.escape(piece)
    matcher, rows = re.compile(f"(?:^|/){''.join(pieces)}$"), []
    for level in factor.levels:
        path = os.path.normpath(label(factor.argument(level)))
        if not (found := matcher.search(path)):
            remedy = "Make it fit every level, with * for what varies, or use a CSV file."
            raise input_error(where, f"{shown(pattern)} does not match {shown(path)}", remedy)
        rows.append(found.groups())
    levels = list(map(label, factor.levels))
    return {
        name: Attribute(factor.name, dict(zip(levels, typed_words(words), strict=True)), pattern)
        for name, words in zip(names, zip(*rows, strict=True), strict=True)
    }
