"""The running verdict as a sentence: who is ahead, and where."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from tuiexp.analysis.formatting.values import level_name
from tuiexp.design.indicator import Indicator
from tuiexp.design.model import Design, Point, Value
from tuiexp.store.snapshot import Difference, PointSummary
from tuiexp.text import counted, label

_MAX_LISTED, _MAX_CLAUSES = 3, 5
_PHRASES = {  # at the start of the sentence, and later in it
    "won": ("{rival} has the {best} {indicator}", "{rival}"),
    "tie": ("The rivals tie in {indicator}", "they tie"),
    "equivalent": ("The rivals are equivalent in {indicator}", "equivalent"),
    "undecided": ("Undecided: neither rival is shown to have the {best} {indicator}", "undecided"),
    "unfinished": ("Failures or timeouts leave {indicator} undecided", "unfinished"),
    "open": ("No one rival is shown to have the {best} {indicator}", "no clear winner"),
}
Outcome = tuple[str, Value | None]
"""How one contest stands: a key of _PHRASES and, if it is won, the winner."""


def has_contest(design: Design) -> bool:
    """Sizes along the x axis are not rivals, unless the design says so."""
    if not design.rivals or len(design.factor(design.rivals).levels) < 2:
        return False
    factor = design.factor(design.rivals)
    sizes = factor.numeric and factor.name == design.x and len(factor.levels) > 3
    return bool(design.outputs.compare) or not sizes


def is_whole(difference: Difference, summaries: Sequence[PointSummary]) -> bool:
    """Whether every trial of both rivals finished."""
    a, b = summaries[difference.a], summaries[difference.b]
    return not (a.failed or a.timeouts or b.failed or b.timeouts)


def is_tie(difference: Difference, summaries: Sequence[PointSummary]) -> bool:
    """Whether the rivals gave the very same value in every round."""
    return difference.difference == difference.variance == 0 and is_whole(difference, summaries)


def verdict_sentence(
    design: Design,
    points: Sequence[Point],
    indicator: Indicator,
    summaries: Sequence[PointSummary],
    differences: Sequence[Difference],
) -> str:
    if not differences or not design.rivals:
        return ""
    column = design.factor_names.index(design.rivals)
    contests: dict[Point, list[Difference]] = {}
    for difference in differences:
        point = points[difference.a]
        contests.setdefault(point[:column] + point[column + 1 :], []).append(difference)
    higher = indicator.better == "higher"
    outcomes: dict[Point, Outcome] = {}
    for setting, found in contests.items():
        if (winner := _winner(found, higher=higher)) is not None:
            outcomes[setting] = "won", points[winner][column]
        elif all(is_tie(difference, summaries) for difference in found):
            outcomes[setting] = "tie", None
        elif not any(is_whole(difference, summaries) for difference in found):
            outcomes[setting] = "unfinished", None
        else:
            alike = all(difference.verdict == "equivalent" for difference in found)
            outcomes[setting] = "equivalent" if alike else "undecided", None
    many = len(design.factor(design.rivals).levels) > 2
    best = ("high" if higher else "low") + ("est" if many else "er")
    clauses: list[str] = []
    kinds = sorted(dict.fromkeys(outcomes.values()), key=lambda outcome: outcome[0] != "won")
    for kind, level in kinds if len(kinds) <= _MAX_CLAUSES else kinds[: _MAX_CLAUSES - 1]:
        phrase = _PHRASES["open" if many and kind == "undecided" else kind][bool(clauses)].format(
            rival="" if level is None else level_name(design.rivals, level),
            best=best,
            indicator=indicator.name,
        )
        where = _where(design, outcomes, (kind, level), later=bool(clauses))
        clauses.append(f"{phrase} {where}".rstrip())
    sentence = "; ".join(clauses + ["and others"] * (len(kinds) > _MAX_CLAUSES)) + "."
    finishing = {
        point[column] for point, summary in zip(points, summaries, strict=True) if summary.ok
    }
    lost = {
        p[column]: None for p, s in zip(points, summaries, strict=True) if s.failed + s.timeouts
    }
    if never := [level_name(design.rivals, level) for level in lost if level not in finishing]:
        sentence = f"No trial of {', '.join(never[:_MAX_LISTED])} has finished. {sentence}"
    decided = sum(d.verdict != "undecided" or is_tie(d, summaries) for d in differences)
    if many and decided < len(differences):
        sentence += f" Decided: {decided:,} of {counted(len(differences), 'comparison')}."
    return sentence


def _winner(contest: Sequence[Difference], *, higher: bool) -> int | None:
    """The point that beats every other in the contest."""
    a_wins, b_wins = ("higher", "lower") if higher else ("lower", "higher")
    wins = Counter(
        d.a if d.verdict == a_wins else d.b for d in contest if d.verdict in (a_wins, b_wins)
    )
    others = len({point for d in contest for point in (d.a, d.b)}) - 1
    return next((point for point, count in wins.items() if count == others), None)


def _where(design: Design, outcomes: dict[Point, Outcome], outcome: Outcome, *, later: bool) -> str:
    """A `later` clause needn't name a factor again whose levels are words."""
    count = sum(found == outcome for found in outcomes.values())
    others = [factor for factor in design.factors if factor.name != design.rivals]
    varied = [column for column, factor in enumerate(others) if len(factor.levels) > 1]
    if len(outcomes) == 1:
        return ""
    if count == len(outcomes):
        if outcome[0] == "undecided":
            return "anywhere"
        return f"at every {others[varied[0]].name}" if len(varied) == 1 else "at every setting"
    if len(varied) == 1:
        column, factor = varied[0], others[varied[0]]
        settings = sorted(outcomes, key=lambda s: s[column]) if factor.numeric else list(outcomes)
        places = []
        for found, group in groupby(settings, key=outcomes.__getitem__):
            levels = [label(setting[column]) for setting in group]
            if found == outcome:
                span = factor.numeric and len(levels) > 2
                places += [f"{levels[0]} to {levels[-1]}"] if span else levels
        if len(places) <= _MAX_LISTED:
            named = "" if later and not factor.numeric else f"{factor.name} = "
            return f"at {named}{', '.join(places)}"
    return f"at {count:,} of {len(outcomes):,} settings"
