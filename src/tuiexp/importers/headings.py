"""What a column's heading says: its unit, and whether it names instances, rivals or a measure."""

import re
from dataclasses import replace

from tuiexp.design.indicator import MEASURED_BY_NAME, Indicator, infer_indicator

_BRACKETED_UNIT = re.compile(r"[(\[]\s*([^()\[\]]{1,12}?)\s*[)\]]$")
_TRAILING_UNIT = re.compile(r"(?:^|[_ ])(ms|us|ns|(?<=time[_ ])s)$", re.IGNORECASE)
_DIRECTION = re.compile(r"\s*[(\[]?((?P<higher>↑|higher is better)|↓|lower is better)[)\]]?$", re.I)
_UNITS = {"sec": "s", "secs": "s", "seconds": "s", "µs": "us", "μs": "us", "bytes": "B"}
_PENALISED = re.compile(r"par[ _-]?([1-9][0-9]?)", re.IGNORECASE)
_RIVALS = re.compile(
    r"(solver|algorithm|algo|alg|method|implementation|impl|tool|planner|program|command"
    r"|classifier|optimi[sz]er|heuristic)( name| id)?"
)
_COUNTERS = re.compile(
    r"(?:(?P<sure>trial|repetition|rep|repeat|replicate|replication|replica)"
    r"|(?P<likely>run|execution|attempt|sample|fold|resample)"
    r"|(?P<perhaps>round|iteration|iter)|(?P<seed>(random |rng )?seed))"
    r" ?(id|no|nr|num|number|index|idx)?"
)
_INSTANCES = re.compile(
    r"(.* )?(instance|benchmark|problem|file|data ?set|filename|graph|input|task|query|test ?case)"
    r"s?( id| name| path)?"
)
_QUANTITIES = re.compile(
    # What is measured in a trial,
    r"(run|wall|cpu)?times?|sec(ond)?s?|[mun]?s|elapsed|duration|latency|wall(clock)?|clock|cpu|user"
    r"|sys(tem)?|real|total|run|(re)?solv(e|ing)|pars(e|ing)|set ?up|build|compile|load|init|search"
    r"|pre(solve|process(ing)?)|mem(ory)?|rss|peak|max|min|[kmg]i?b|bytes|cost|value|score|gap"
    r"|obj(ective)?|quality|steps|iterations|conflicts|decisions|comparisons|colou?rs|par[0-9]*"
    r"|precision|recall|accuracy|f1|loss|error|energy|power|weight|distance|makespan|rate|ratio"
    # and what describes an instance.
    r"|[nmkve]|id|seed|size|length|nodes|vertices|edges|arcs|density|degree|n?var(iable)?s|n?clauses"
    r"|constraints|rows|col(umn)?s|nonzeros|nnz|opt(imum|imal)?|best|known|bks|virtual|vbs|[lu]b"
    r"|lower|upper|bound|year|num(ber)?|of|count|time(out|limit)|limit|cutoff"
    # Parts of a study are no rivals either.
    r"|train(ing)?|test|val(id(ation)?)?|mean|avg|median|std|start|end|status|result"
)
_SUMMARIES = re.compile(
    r"((grand|shifted|geo(metric)?|arithmetic|number|num|of|instances|time) ?)*"
    r"(totals?|sum|mean|average|avg|median|solved|timeouts|par|wins)( time| solved)?"
)


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _spaced(heading).casefold())


def indicator_named(heading: str) -> Indicator:
    """A column's indicator. Values stay in the heading's unit, as in time_ms or "time (ms)"."""
    if found := MEASURED_BY_NAME.get(heading.casefold().replace(" ", "_")):
        return Indicator(heading, found.unit, found.help, found.kind, found.better)
    if marked := _DIRECTION.search(heading):
        plain = indicator_named(heading[: marked.start()])
        return replace(plain, name=heading, better="higher" if marked["higher"] else "lower")
    if bracketed := _BRACKETED_UNIT.search(heading):
        unit = _UNITS.get(bracketed[1], bracketed[1])
        return replace(infer_indicator(heading[: bracketed.start()].strip(), unit), name=heading)
    trailing = _TRAILING_UNIT.search(_spaced(heading))
    by_name = replace(infer_indicator(_spaced(heading).replace(" ", "_")), name=heading)
    if trailing and by_name.kind == "time" and "per" not in words_of(heading):
        return infer_indicator(heading, trailing[1].lower())
    if penalty_factor(heading) or heading.casefold() in ("cputime", "walltime", "wallclock"):
        return Indicator(heading, kind="time", better="lower")
    return by_name


def sounds_measured(heading: str) -> bool:
    """Whether the heading names a time, a rate or a ratio."""
    return indicator_named(heading).kind != "count"


def penalty_factor(heading: str) -> int | None:
    """The k of a heading such as PAR10, whose timeouts may hold k times the limit."""
    found = _PENALISED.fullmatch(heading)
    return int(found[1]) if found else None


def names_rivals(heading: str) -> bool:
    return bool(_RIVALS.fullmatch(" ".join(words_of(heading))))


def names_instances(heading: str) -> bool:
    return bool(_INSTANCES.fullmatch(" ".join(words_of(heading))))


def counter_kind(heading: str) -> str | None:
    """How surely the heading says that its column counts repeats: a group's name in `_COUNTERS`."""
    found = _COUNTERS.fullmatch("run" if heading == "#" else " ".join(words_of(heading)))
    return found and next(kind for kind, word in found.groupdict().items() if word)


def names_summary(heading: str) -> bool:
    """Whether a row's heading is that of a total or a mean."""
    return bool(_SUMMARIES.fullmatch(" ".join(words_of(heading))))


def names_quantity(heading: str) -> bool:
    """Whether it is made only of words such as "wall time" or "clauses", and so names no rival."""
    words = re.findall(r"[^\W_]+", heading.casefold())  # with digits, as s1 and v2 are names
    named = bool(words) and all(map(_QUANTITIES.fullmatch, words))
    return named or (not sounds_measured(heading) and indicator_named(heading).better is not None)


def _spaced(heading: str) -> str:
    """ExecutionTime as two words."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)
