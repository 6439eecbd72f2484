"""The distribution view's answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuiexp.analysis.answer import Answer, Column, Row
from tuiexp.analysis.compute.samples import Samples, samples_of
from tuiexp.analysis.compute.selection import Selection, select_trials
from tuiexp.analysis.formatting import tables
from tuiexp.analysis.formatting.notes import floor_notes
from tuiexp.analysis.request import Request
from tuiexp.analysis.views.distribution.plots import shape_plots
from tuiexp.errors import input_error
from tuiexp.options import option
from tuiexp.stats.diagnostics import LEAST, diagnose
from tuiexp.stats.estimate import Floats
from tuiexp.stats.normality import shapiro_wilk
from tuiexp.stats.quantiles import quantile
from tuiexp.stats.significance import holm
from tuiexp.store.trials import Trials
from tuiexp.text import MISSING, counted, listing

ALPHA = 0.05
_QUANTILES = {"min": 0.0, "p25": 0.25, "median": 0.5, "p75": 0.75, "max": 1.0}
REMEDIES = {
    "drift": "Something changed during the run, such as heat, caches or other work. Add warmup "
    "trials, quiet the machine, and compare rivals only within rounds.",
    "autocorrelation": "Neighbouring trials are not independent, so intervals may mislead. Reset "
    "the state between trials, or make each trial longer.",
    "several modes": "A mean describes none of them. Find what tells them apart, and make it a "
    "factor or hold it fixed.",
    "floor": "Many trials share the least value, so rivals can't differ there. Use harder "
    "instances or a finer indicator.",
    "ceiling": "Many trials share the greatest value, so rivals can't differ there. Raise the "
    "limit, or use easier instances.",
    "outliers": "They stay in every result. Look for a cause by replaying such a trial, and "
    "compare the median.",
    "skew": "The mean is not a typical trial. Report the median too, and use "
    f"{option('transform', 'log')} or the summary's {option('resampling', 'bootstrap')}.",
}


def answer(trials: Trials, request: Request) -> Answer:
    selection = select_trials(trials, request)
    selection.require_unweighted("a distribution")
    samples = samples_of(selection)
    if not samples.finished.sizes.any():
        selection.require_values()
        raise input_error("", f"no trial finished: {selection.losses()}", selection.remedies())
    fields, findings = _fields(selection, samples)
    flagged = np.sum([found != 0 for found in findings.values()], axis=0)
    # The oddest sample is drawn; among equals, the last, which is usually the largest size.
    focus = int(np.lexsort((flagged, np.minimum(samples.finished.sizes, LEAST)))[-1])
    return Answer(
        _sentence(selection, samples, fields, findings, focus),
        "Quantiles rank unfinished trials as the worst. The shape, the Shapiro-Wilk test of "
        "normality and the oddities concern the finished ones, with tests adjusted over "
        f"{counted(len(samples.first), 'row')}",
        tables.table_by_levels(
            selection, samples.first, samples.factors, fields, _columns(selection)
        ),
        shape_plots(selection, samples, focus),
        tuple(_notes(selection, samples, findings)),
    )


def _fields(selection: Selection, samples: Samples) -> tuple[dict[str, Any], dict[str, Floats]]:
    def quantiles(matrix: Floats) -> list[Floats]:
        ordered = np.sort(matrix, axis=1)
        return [quantile(ordered, share) for share in _QUANTILES.values()]

    odd, (w, p) = diagnose(samples.finished, ALPHA), samples.finished.map(shapiro_wilk, 2)
    # Blocks make neighbours depend on each other on purpose, and a pool has no single order.
    independent = selection.design.variance.block == 1
    ordered = independent and not samples.mixed
    measured = {
        "drift": odd.drift * ordered,
        "autocorrelation": np.where(odd.drift == 0, odd.serial, 0) * ordered,
        "several modes": odd.modes,
        "floor": odd.floor,
        "ceiling": odd.ceiling,
        "outliers": odd.outliers,
        "skew": odd.skewed,
    }
    findings = {name: np.nan_to_num(values) for name, values in measured.items()}
    counts = selection.estimates
    ok, failed, timeouts = (
        samples.total(each).astype(int) for each in (counts.ok, counts.failed, counts.timeouts)
    )
    trials, means = ok + failed + timeouts, samples.finished.estimate()
    marks = np.array(list(findings.values())).T != 0
    fields = {
        "trials": trials,
        "ok": ok,
        "failed": failed,
        "timeouts": timeouts,
        "share_finished": ok / trials,
        "par": samples.total(_par(selection) * counts.trials) / trials,
        **dict(zip(_QUANTILES, samples.ranked.map(quantiles, len(_QUANTILES)), strict=True)),
        "mean_finished": means.mean,
        "sd_finished": np.sqrt(means.variance),
        "skewness": odd.skewness,
        "outliers": findings["outliers"].astype(int),
        "autocorrelation": odd.autocorrelation if ordered else np.full(len(ok), np.nan),
        "shapiro_w": w,
        "shapiro_p": p if independent else p * np.nan,
        "shapiro_p_holm": holm(p if independent else p * np.nan),
        "findings": [
            ", ".join(name for name, mark in zip(findings, row, strict=True) if mark)
            for row in marks.tolist()
        ],
    }
    return fields, findings


def _par(selection: Selection) -> Floats:
    """Each point's PAR; NaN if it is no time, or has unfinished trials and no limit."""
    limit, penalty = selection.score.limit, selection.penalty
    known = (selection.complete | bool(limit)) & selection.takes_penalty
    par = np.where(known, selection.estimates.penalised(limit, penalty), np.nan)
    return np.where(selection.estimates.trials > 0, par, 0)


def _columns(selection: Selection) -> list[Column]:
    indicator, whole = selection.indicator, bool(selection.complete.all())

    def value(title: str, key: str, spare: int = 0) -> Column:
        return Column(title, lambda row: indicator.show(row[key]), spare=spare)

    def finished(row: Row) -> str:
        return f"{row['ok']:,}/{row['trials']:,}"

    penalised = not whole and indicator.kind == "time"
    return [
        Column("finished", finished) if not whole else tables.numbers("trials", "trials", 4),
        *([value(selection.par_name.upper(), "par")] if penalised else []),
        value("min", "min", 3),
        value("median", "median"),
        value("max", "max", 1 if whole else 3),
        tables.decimals("skewness", "skewness", 2),
        tables.p_values("normality p", "shapiro_p_holm", 2),
        Column("oddities", lambda row: row["findings"] or MISSING, numeric=False),
    ]


def _sentence(
    selection: Selection,
    samples: Samples,
    fields: Mapping[str, Any],
    findings: Mapping[str, Floats],
    focus: int,
) -> str:
    indicator, count = selection.indicator, len(samples.first)
    if not selection.complete.all():
        share = fields["share_finished"]
        if count == 1:
            text = f"{fields['ok'][0]:,} of {counted(fields['trials'][0], 'trial')} finished"
            for name, key in (("median", "median"), (selection.par_name.upper(), "par")):
                if np.isfinite(fields[key][0]):
                    text += f"; the {name} is {indicator.show(fields[key][0])}"
            return f"{text}."
        best = np.lexsort((fields["par"], -np.nan_to_num(share, nan=-1)))[0]
        extremes = (f"{share[i]:.0%} for {samples.name(i)}" for i in (np.nanargmin(share), best))
        return f"The share of trials that finished runs from {' to '.join(extremes)}."
    marked = {name: np.count_nonzero(found) for name, found in findings.items() if found.any()}
    low, median, high = (fields[key][focus] for key in ("p25", "median", "p75"))
    if fields["trials"].max() > 1 and not (fields["sd_finished"] > 0).any():
        if count == 1:
            return f"{indicator.name} is {indicator.show(median)} in every trial."
        return f"{indicator.name} never varies from trial to trial."
    if count == 1:
        text = (
            f"{indicator.name} has a median of {indicator.show(median)}, with half the trials "
            f"from {indicator.show(low)} to {indicator.show(high)}"
        )
        odd = list(map(_phrase, marked))
    else:
        ends = dict.fromkeys(
            indicator.show(end(fields["median"])) for end in (np.nanmin, np.nanmax)
        )
        text = f"Over the {count:,} rows, {indicator.name} has medians of {' to '.join(ends)}"
        odd = [f"{_phrase(name)} in {counted(int(times), 'row')}" for name, times in marked.items()]
    if odd:
        return f"{text}, and shows {listing(odd, 7)}."
    if fields["trials"].max() < LEAST:
        return f"{text}; there are too few trials to judge its shape."
    if bent := np.count_nonzero(fields["shapiro_p_holm"] < ALPHA):
        place = f" in {counted(int(bent), 'row')}" if count > 1 else ""
        return f"{text}; it is not normal{place}, but nothing else is odd."
    tested = bool(np.isfinite(fields["shapiro_p"]).any())
    return f"{text}; nothing is odd{', and it may well be normal' if tested else ''}."


def _phrase(finding: str) -> str:
    return f"a {finding}" if finding in ("floor", "ceiling") else finding


def _notes(selection: Selection, samples: Samples, findings: Mapping[str, Floats]) -> Sequence[str]:
    notes = floor_notes(selection)
    for name, found in findings.items():
        if count := int(np.count_nonzero(found)):
            worst = samples.name(int(np.abs(found).argmax()))
            place = f" in the row for {worst}" if worst else ""
            if count > 1:
                place += f" and {count - 1:,} more"
            notes.append(f"{_phrase(name).capitalize()}{place}. {REMEDIES[name]}")
    if losses := selection.losses():
        notes.append(
            f"{losses}. The plotted distribution ends at the share that finished, and a quantile "
            f"past it is not known. {selection.remedies()}"
        )
    if samples.finished.sizes.max() < LEAST:
        notes.append(
            f"Judging a shape needs {LEAST} trials. Run more, or pool them with {option('factor')}."
        )
    if samples.mixed:
        notes.append("Each row pools several design points, so its shape is partly the design's.")
    return notes
