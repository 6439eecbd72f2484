"""A family of verdicts, told in one sentence."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from tuiexp.analysis.compute.comparisons import Comparisons
from tuiexp.analysis.formatting.notes import ahead, listing, too_few
from tuiexp.analysis.formatting.values import versus
from tuiexp.stats.estimate import Floats
from tuiexp.stats.verdicts import EQUIVALENT, HIGHER, LOWER, UNDECIDED, Verdicts
from tuiexp.text import counted, interval, label, quantity

_TIED = "tied"


def winners(comparisons: Comparisons, verdicts: Verdicts) -> list[str | None]:
    """For each comparison, the rival that is ahead."""
    a_wins, b_wins = (
        (HIGHER, LOWER) if comparisons.selection.indicator.better == "higher" else (LOWER, HIGHER)
    )
    return [
        a if verdict == a_wins else b if verdict == b_wins else None
        for a, b, verdict in zip(*comparisons.names, verdicts.verdict.tolist(), strict=True)
    ]


def standings(comparisons: Comparisons, verdicts: Verdicts, speedup: Floats) -> str:
    selection, won = comparisons.selection, winners(comparisons, verdicts)
    if not (comparisons.differences.count > 1).any():
        return f"Undecided: {too_few(selection)}."
    if (
        not any(won)
        and comparisons.constant.any()
        and not (comparisons.differences.error > 0).any()
        and not (verdicts.verdict == EQUIVALENT).any()
    ):
        share = f" in {comparisons.constant.sum():,} of {len(won):,} comparisons" * (len(won) > 1)
        return (
            f"Undecided: the rivals differ by the same amount in every trial{share}, but there "
            "are too few trials to rule out chance."
        )
    if len(won) == 1 and not won[0]:
        return _duel(comparisons, verdicts, None, speedup[:, 0])
    kinds = Counter(
        np.where(
            comparisons.tied & (verdicts.verdict == UNDECIDED), _TIED, verdicts.verdict
        ).tolist()
    )
    if not any(won):
        if kinds[EQUIVALENT] == len(won):
            return f"The rivals are equivalent in all {len(won):,} comparisons."
        if kinds[_TIED] == len(won):
            return f"Undecided: the rivals tied in every trial of all {len(won):,} comparisons."
        rest = f", though {kinds[EQUIVALENT]:,} show equivalence" * bool(kinds[EQUIVALENT])
        return f"Undecided: none of the {len(won):,} comparisons shows a difference{rest}."
    start = f"In {selection.indicator.name}, "
    rest = "".join(
        f"; {counted(kinds[kind], 'comparison')} {kind}"
        for kind in (EQUIVALENT, _TIED, UNDECIDED)
        if kinds[kind]
    )
    if len(won) == 1:
        return start + _duel(comparisons, verdicts, won[0], speedup[:, 0])
    if len({*comparisons.names[0], *comparisons.names[1]}) == 2:
        return f"{start}{_ranges(comparisons, won) or _counts(comparisons, won)}{rest}."
    if comparisons.baseline is not None:
        return f"{start}{_against_baseline(comparisons, won)}{rest}."
    return start + _leaders(comparisons, won)


def _duel(comparisons: Comparisons, verdicts: Verdicts, winner: str | None, speedup: Floats) -> str:
    indicator = comparisons.selection.indicator
    (a,), (b,) = comparisons.names
    gap, low, high = comparisons.differences.mean[0], verdicts.low[0], verdicts.high[0]
    if winner is None:
        span = f"{versus(a, b)} is within {interval(low, high, indicator.unit, sign=True)}"
        if verdicts.verdict[0] == EQUIVALENT:
            return f"The rivals are equivalent: {span}."
        if not comparisons.whole[0]:
            return f"Undecided: {comparisons.selection.losses()}."
        if low == high == 0:
            return f"Undecided: {a} and {b} tied in every trial."
        return f"Undecided: {span if np.isfinite(low) else 'there are too few trials'}."
    claim = f"{winner} is {ahead(indicator)} than {b if winner == a else a}"
    if not comparisons.whole[0]:
        return f"{claim}, which did not finish every trial."
    claim += f" by {quantity(abs(gap), indicator.unit, (high - low) / 2)}"
    if low < high:
        claim += f" {interval(*((low, high) if gap > 0 else (-high, -low)), indicator.unit)}"
    if indicator.timed and np.isfinite(speedup).all() and speedup[1] > 0:
        times, least, most = speedup if winner == a else 1 / speedup[[0, 2, 1]]
        claim += f", a speedup of {quantity(times, '', (most - least) / 2)} {interval(least, most)}"
    return f"{claim}."


def _ranges(comparisons: Comparisons, won: Sequence[str | None]) -> str:
    """ "mtf is lower for m = 101 to 401, transpose for m = 501 to 1001", if that is short."""
    selection = comparisons.selection
    others = [name for name in selection.varied if name != comparisons.factor]
    if len(others) != 1:
        return ""
    levels, phrases = selection.levels(others[0], comparisons.a), []
    if selection.design.factor(others[0]).numeric:
        for winner, run in groupby(sorted(zip(levels, won, strict=True)), lambda both: both[1]):
            span = [label(level) for level, _ in run]
            if winner:
                phrases.append((winner, " to ".join(dict.fromkeys((span[0], span[-1])))))
    elif len(won) <= 6:
        for winner in dict.fromkeys(filter(None, won)):
            places = [label(v) for v, name in zip(levels, won, strict=True) if name == winner]
            phrases.append((winner, listing(places, 6)))
    if len(phrases) > 3:
        return ""
    spans: dict[str, list[str]] = {}
    for winner, span_text in phrases:
        spans.setdefault(winner, []).append(span_text)
    verbs = f" is {ahead(selection.indicator)}", ""
    return ", ".join(
        f"{winner}{verb} for {others[0]} = {listing(each)}"
        for (winner, each), verb in zip(spans.items(), verbs, strict=False)
    )


def _counts(comparisons: Comparisons, won: Sequence[str | None]) -> str:
    (first, most), *second = Counter(filter(None, won)).most_common()
    word = ahead(comparisons.selection.indicator)
    text = f"{first} is {word} in {most:,} of {len(won):,} comparisons"
    return text + "".join(f", {name} in {count:,}" for name, count in second)


def _against_baseline(comparisons: Comparisons, won: Sequence[str | None]) -> str:
    base, word = comparisons.names[1][0], ahead(comparisons.selection.indicator)
    beating = [name for name in won if name and name != base]
    beaten = [
        name for name, winner in zip(comparisons.names[0], won, strict=True) if winner == base
    ]
    if len(set(comparisons.b.tolist())) > 1:
        text = f"{base} is {word} than its rival in {len(beaten):,} of {len(won):,} comparisons"
        leaders = listing([name for name, _ in Counter(beating).most_common()])
        return text + f", and is beaten in {len(beating):,}, by {leaders}" * bool(beating)
    parts = [f"{listing(beating)} {'are' if len(beating) > 1 else 'is'} {word} than {base}"]
    parts = parts * bool(beating) + [f"{base} is {word} than {listing(beaten)}"] * bool(beaten)
    return "; ".join(parts)


def _leaders(comparisons: Comparisons, won: Sequence[str | None]) -> str:
    """Who is ahead of all the other rivals, at each combination of the other factors."""
    selection, word = comparisons.selection, ahead(comparisons.selection.indicator)
    others = selection.others(comparisons.factor)
    unbeaten: dict[str, dict[str, bool]] = {}
    for point, a, b, winner in zip(comparisons.a, *comparisons.names, won, strict=True):
        cell = unbeaten.setdefault(selection.name(point, others), {})
        for name in (a, b):
            cell[name] = cell.get(name, True) and winner in (name, None)
    leading = [[name for name, still in cell.items() if still] for cell in unbeaten.values()]
    if len(leading) == 1 and len(leading[0]) > 1:
        return f"{listing(leading[0])} lead; no rival is shown to be {word} than any of them."
    clear = Counter(names[0] for names in leading if len(names) == 1).most_common()
    cases = counted(len(leading), "case")
    if not clear:
        decided = f"{sum(map(bool, won)):,} of {len(won):,} comparisons are decided"
        return f"no rival leads alone in any of the {cases}, though {decided}."
    (first, most), *rest = clear
    if most == len(leading):
        return f"{first} is {word} than every other rival{f' in all {cases}' * (most > 1)}."
    text = f"{first} is the {word.removesuffix('r')}st in {most:,} of {cases}"
    text += "".join(f", {name} in {count:,}" for name, count in rest[:3])
    level = len(leading) - sum(count for _, count in clear)
    return text + f"; in {level:,} none leads alone" * bool(level) + "."
