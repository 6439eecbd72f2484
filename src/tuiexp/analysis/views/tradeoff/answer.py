"""The tradeoff view's answer."""

from dataclasses import replace

from tuiexp.analysis.answer import Answer, Column, Row, Table
from tuiexp.analysis.compute.derived import derive
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import MORE_TRIALS, floor_notes, loss_notes, sequence_note
from tuiexp.analysis.formatting.plots import MAX_PANELS
from tuiexp.analysis.formatting.values import half_width
from tuiexp.analysis.formatting.verdicts import verdict_method
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.tradeoff import second_indicator
from tuiexp.analysis.views.tradeoff.front import (
    DOMINATED,
    FRONT,
    UNDECIDED,
    UNFINISHED,
    Front,
    Measure,
    front_of,
    measure_of,
)
from tuiexp.analysis.views.tradeoff.plots import front_plot
from tuiexp.comparison.rivals import Rivals, level_name
from tuiexp.comparison.verdicts import TOO_FEW
from tuiexp.design.model import Factor
from tuiexp.design.size_names import names_a_size
from tuiexp.errors import input_error, match_name, require_name
from tuiexp.options import option
from tuiexp.store.headings import factor_heading
from tuiexp.store.trials import Trials
from tuiexp.text import counted, listing, quantity


def answer(trials: Trials, request: Request) -> Answer:
    x, y = map(measure_of, _selections(trials, request))
    front, rivals = front_of(x, y), x.comparison.rivals
    plots = [
        front_plot(x, y, front, own, _setting(rivals, own[0]))
        for own in rivals.members[:MAX_PANELS]
    ]
    method = (
        "A rival dominates another if it is shown to be better on one indicator, and better or "
        f"level on the other. For {x.selection.indicator.name}: "
        f"{verdict_method(x.comparison)}. Each interval is for one rival alone"
    )
    return Answer(
        _sentence(x, y, front),
        method,
        _table(x, y, front),
        tuple(plots),
        tuple(_notes(x, y, front)),
    )


def _selections(trials: Trials, request: Request) -> list[Selection]:
    """Those of the two indicators, each with its direction."""
    first = derive(trials, request.indicator).indicator
    if not (against := request.text("against") or second_indicator(trials.design, first.name)):
        what = f"there is no second indicator to set against {first.name}"
        raise input_error(option("against"), what, "Measure one, such as the solution's quality.")
    indicators = [first, derive(trials, against, option("against")).indicator]
    if indicators[1].name == first.name:
        raise input_error(option("against"), f"both indicators are {first.name}", "Choose two.")
    directions = {one.name: one.better for one in indicators}
    for part in filter(None, map(str.strip, (request.better or "").split(","))):
        word, _, way = part.rpartition("=")
        unknown = (name for name, known in directions.items() if not known)
        name = (
            require_name(word, directions, option("better"), "indicator")
            if word
            else next(unknown, first.name)
        )
        higher = require_name(way, ("lower", "higher"), option("better"), "direction") == "higher"
        directions[name] = "higher" if higher else "lower"
    if unknown_names := [name for name, known in directions.items() if not known]:
        what = f"it is not known whether a lower or a higher {listing(unknown_names)} is better"
        first_way, second_way = (
            ",".join(f"{n}={way}" for n in unknown_names) for way in ("lower", "higher")
        )
        raise input_error(
            "", what, f"Give {option('better', first_way)} or {option('better', second_way)}."
        )
    trials, request = _with_combined_rivals(trials, request)
    asked = zip((request.indicator, against), directions.values(), strict=True)
    return [select_trials(trials, replace(request, indicator=i, better=way)) for i, way in asked]


def _with_combined_rivals(trials: Trials, request: Request) -> tuple[Trials, Request]:
    """Where the request names several factors, a new one whose levels are their combinations."""
    design, word = trials.design, request.factor or ""
    if "," not in word or match_name(word, design.factor_names):
        return trials, request
    names = [
        require_name(part, design.factor_names, option("factor"), "factor")
        for part in word.split(",")
    ]
    places, name = [design.factor_names.index(one) for one in names], ", ".join(names)
    parts = (
        [level_name(one, p[at]) for one, at in zip(names, places, strict=True)]
        for p in trials.points
    )
    levels = [f"{first} ({', '.join(rest)})" for first, *rest in parts]
    design = replace(
        design,
        factors=(Factor(name, tuple(dict.fromkeys(levels))), *design.factors),
        points=replace(design.points, merge=((name, *names), *design.points.merge), listed=()),
    )
    points = [(level, *point) for level, point in zip(levels, trials.points, strict=True)]
    return replace(trials, design=design, points=points), replace(request, factor=name)


def _setting(rivals: Rivals, point: int) -> str:
    varied = rivals.varied_others
    return ", ".join(level_name(name, rivals.layout.level(point, name)) for name in varied)


def _table(x: Measure, y: Measure, front: Front) -> Table:
    """Setting by setting, from the best on the first indicator to the worst."""
    rivals, order = x.comparison.rivals, x.comparison.ranking.order.tolist()
    fields: dict[str, object] = {}
    for stem, measure in (("x", x), ("y", y)):
        fields |= zip((stem, f"{stem}_low", f"{stem}_high"), measure.marks[:, order], strict=True)
    fields["standing"] = [front.standing[point] for point in order]
    fields["dominated_by"] = ["; ".join(map(rivals.name, front.dominated_by[p])) for p in order]
    levels = {factor_heading(rivals.factor, fields): rivals.levels_of(x.comparison.ranking.order)}
    columns = [tables.words(rivals.factor, next(iter(levels)))]
    for factor in map(rivals.layout.factor, rivals.varied_others):
        heading = factor_heading(factor.name, fields)
        levels[heading] = [rivals.layout.level(point, factor.name) for point in order]
        columns.insert(-1, tables.words(factor.name, heading, numeric=factor.numeric))

    columns += [*_columns("x", x), *_columns("y", y), tables.words("standing", "standing")]
    return tables.table(
        {**levels, **fields}, [*columns, tables.words("dominated by", "dominated_by", 1)]
    )


def _columns(stem: str, measure: Measure) -> tuple[Column, Column]:
    def value(row: Row) -> str:
        return quantity(row[stem], measure.unit, half_width(row, f"{stem}_low", f"{stem}_high"))

    title = f"{measure.selection.confidence} CI"
    return Column(measure.title, value), tables.intervals(
        title, measure.unit, 2, stem=stem, symmetric=True
    )


def _sentence(x: Measure, y: Measure, front: Front) -> str:
    rivals = x.comparison.rivals
    both = f"{x.selection.indicator.name} and {y.selection.indicator.name}"
    standings: dict[int, list[str]] = {}
    for point in x.comparison.ranking.order.tolist():
        standings.setdefault(int(rivals.rival[point]), []).append(front.standing[point])
    settings = len(rivals.members)

    def always(kind: str) -> list[int]:
        return [rival for rival, own in standings.items() if set(own) == {kind}]

    def subject(kind: str) -> str:
        return f"{rivals.listed(always(kind), 6)} {'is' if len(always(kind)) == 1 else 'are'}"

    phrases = {
        FRONT: "on the front",
        DOMINATED: "dominated",
        UNDECIDED: "behind on the estimates, but not shown to be",
        UNFINISHED: "left out for unfinished trials",
    }
    if settings == 1:
        beaten = [front.dominated_by[p] for p in rivals.members[0] if front.dominated_by[p]]
        if beaten and (common := set(beaten[0]).intersection(*beaten)):
            phrases[DOMINATED] += f" by {rivals.listed(rivals.rival[sorted(common)].tolist())}"
    parts = [f"{subject(kind)} {words}" for kind, words in phrases.items() if always(kind)]
    parts += [
        f"{rivals.names[rival]} is on the front at {own.count(FRONT):,}"
        for rival, own in standings.items()
        if len(set(own)) > 1
    ][:4]
    over = x.comparison.sample and f" over {counted(x.comparison.sample.count, 'instance')}"
    where = f", at {settings:,} settings" if settings > 1 else ""
    return f"On {both}{over or ''}{where}: {'; '.join(parts)}."


def _notes(x: Measure, y: Measure, front: Front) -> list[str]:
    selection, rivals = x.selection, x.comparison.rivals
    notes = floor_notes(selection) or floor_notes(y.selection)
    notes += loss_notes(selection, "A rival with a value missing for that is not on the front.")
    notes += filter(None, {x.comparison.estimates.margin_note, y.comparison.estimates.margin_note})
    if UNDECIDED in front.standing:
        notes.append("More instances may settle it." if x.comparison.sample else MORE_TRIALS)
        for measure in (x, y):
            if (
                measure.comparison.verdicts.constant.all()
                and (measure.comparison.verdicts.reason == TOO_FEW).any()
            ):
                name = measure.selection.indicator.name
                notes.append(f"If {name} can't vary, say so with outputs.exact in the design.")
    if not selection.trials.fixed_size:
        notes.append(sequence_note(selection))
    if others := rivals.varied_others:
        note = f"Each {listing(others)} has its own front."
        if setting := next((name for name in others if not names_a_size(name)), None):
            combined = option("factor", f"{rivals.factor.replace(', ', ',')},{setting}")
            note += f" If the levels of {setting} compete too, use {combined}."
        notes.append(note)
    if len(rivals.members) > MAX_PANELS:
        notes.append(
            f"Only the first {MAX_PANELS} settings are plotted. Choose with {option('where')}."
        )
    return notes
