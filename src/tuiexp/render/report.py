"""A run as one Markdown file: question, answers, design, environment and methods."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tuiexp import __version__
from tuiexp.analysis.answer import Answer, Heatmap, Plot, Table
from tuiexp.analysis.live.failures import failure_lines
from tuiexp.analysis.views import Request, analyze, default_views
from tuiexp.design.file import document_text
from tuiexp.design.keys.filled_in import FILLED_IN
from tuiexp.design.keys.limits import memory_text
from tuiexp.design.model import Design, Factor
from tuiexp.design.points import describe_plan
from tuiexp.design.writing import to_document
from tuiexp.errors import InputError, input_error
from tuiexp.options import as_flag, option
from tuiexp.render import markdown
from tuiexp.render.export import free_path, has_matplotlib, plot_bytes, plot_text, save
from tuiexp.render.markdown import escaped, fenced
from tuiexp.store.folder import Run
from tuiexp.store.trials import Trials
from tuiexp.text import counted, duration, label, size

_MAX_ROWS, _MAX_PLOTS, _MAX_LEVELS = 60, 6, 16
_MAX_CAUSES = 3
_PLOT_SIZE = 88, 20


@dataclass
class _Figures:
    """The image files of a report, gathered until it is written."""

    folder: Path | None
    files: dict[Path, bytes] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)

    def embed(self, plot: Plot | Heatmap, name: str) -> str:
        """The Markdown for a plot. Its text form is always there, so the file can travel alone.

        A plot that an earlier view has shown is not repeated.
        """
        text = fenced(plot_text(plot, "ascii", _PLOT_SIZE))
        if text in self.shown:
            return ""
        self.shown.add(text)
        if self.folder is None:
            return text
        paths = [self.folder / f"{name}{suffix}" for suffix in (".png", ".pdf")]
        try:
            self.files |= {path: plot_bytes(plot, path, "ascii") for path in paths}
        except InputError:
            return text
        png, pdf = (quote(os.fsencode(f"{self.folder.name}/{path.name}")) for path in paths)
        return (
            f"![{name}]({png}) [PDF]({pdf})\n\n"
            f"<details><summary>The plot as text</summary>\n\n{text}\n\n</details>"
        )


def usual_path(runs: Sequence[Run]) -> Path:
    return free_path(runs[0].path / "report.md" if len(runs) == 1 else Path("report.md"))


def write_report(
    runs: Sequence[Run],
    trials: Trials,
    path: Path,
    views: Mapping[str, Request] | None = None,
    *,
    figures: bool = True,
    overwrite: bool = False,
) -> None:
    """Write a report. Figures go in a new folder beside it, if matplotlib is there."""
    if os.path.exists(path) and not overwrite:
        remedy = f"Choose another name, or replace it with {option('force')}."
        raise input_error(str(path), "this exists already", remedy)
    folder = free_path(path.with_name(f"{path.stem.replace('.', '-')}-figures"))
    images = _Figures(folder if figures and has_matplotlib() else None)
    text = report_text(runs, trials, views, images)
    save(path, text.encode(errors="backslashreplace"), overwrite=overwrite)
    for file, data in images.files.items():
        save(file, data)


def report_text(
    runs: Sequence[Run],
    trials: Trials,
    views: Mapping[str, Request] | None = None,
    figures: _Figures | None = None,
) -> str:
    """A report's Markdown, by default with the views that the design asks for."""
    design, figures = trials.design, figures or _Figures(None)
    requests = views or dict.fromkeys(default_views(design), Request())
    answers: dict[str, Answer] = {}
    refused: dict[str, str] = {}
    for view, request in requests.items():
        try:
            answers[view] = analyze(view, trials, request, as_flag)
        except InputError as error:
            refused[view] = " ".join(problem.advice(as_flag) for problem in error.problems)
    found = [f"- **{view.title()}.** {escaped(a.sentence)}" for view, a in answers.items()]
    found += [
        f"- **{view.title()}.** Not possible: {escaped(why)}" for view, why in refused.items()
    ]
    parts = [f"# {escaped(design.question or runs[0].name)}", *map(_status_line, runs)]
    parts += ["## Answers", "\n".join(found), "## Design", _design_table(trials)]
    for view, answer in answers.items():
        parts += [f"## {view.title()}", escaped(answer.sentence)]
        for number, plot in enumerate(answer.plots[:_MAX_PLOTS], 1):
            parts.append(figures.embed(plot, f"{view}-{number}"))
        for table in (answer.table, *answer.more_tables):
            parts += _table(table)
        parts += [f"> {escaped(note)}" for note in answer.notes]
    methods = [
        f"- **{view.title()}.** {escaped(f'{answer.method} {_options_text(requests[view])}')}"
        for view, answer in answers.items()
    ]
    causes = "\n".join(line for run in runs for line in failure_lines(run, _MAX_CAUSES))
    parts += ["## Failures and timeouts", fenced(causes.strip())] if causes else []
    parts += ["## Methods", "\n".join(methods)] if methods else []
    parts += ["## Environment", _environment(runs), "## Reproducing it"]
    parts += [part for run in runs for part in _how_to_reproduce(run)]
    return "\n\n".join([*filter(None, parts), f"Written by tuiexp {__version__}."]) + "\n"


def _options_text(request: Request) -> str:
    given = [as_flag(k, label(v)) for k, v in vars(request).items() if v is not None]
    return f"Options: {' '.join(given)}" if given else ""


def _status_line(run: Run) -> str:
    state = run.state()
    facts = [
        counted(state.done, "trial")
        if state.done >= state.total
        else f"{state.done:,} of {state.total:,} trials"
    ]
    if state.failed:
        facts.append(f"{state.failed:,} failed")
    if state.timeouts:
        facts.append(f"{state.timeouts:,} timed out")
    if state.seconds:
        facts.append(f"{duration(state.seconds)} of running")
    if state.message:
        facts.append(escaped(state.message.rstrip(".")))
    status = "imported" if run.design.program.imported else "finished"
    if state.status != "finished":
        status = f"**{state.status}, so provisional**"
    return f"Run {escaped(run.name)}: {status}; {', '.join(facts)}."


def _levels(factor: Factor) -> str:
    if factor.written:
        return f"{factor.written} ({counted(len(factor.levels), 'level')})"
    more = len(factor.levels) - _MAX_LEVELS
    shown = ", ".join(map(label, factor.levels[:_MAX_LEVELS]))
    return f"{shown} and {more:,} more" if more > 0 else shown


def _program_text(design: Design) -> str:
    template = design.program.command.run if design.program.command else None
    if template:
        return template if isinstance(template, str) else shlex.join(template)
    if design.races_functions:
        return "functions"
    return design.program.name or (
        "commands" if design.program.command else f"imported from {design.program.imported}"
    )


def _design_table(trials: Trials) -> str:
    design = trials.design
    rows = [("Program", _program_text(design))]
    for one in trials.indicators.values():
        about = one.name + (one.unit and f" ({one.unit})") + (one.help and f": {one.help}")
        rows.append(("Indicator", about))
    for factor in design.factors:
        role = design.roles.of(factor.name)
        rows.append((f"Factor {factor.name}" + (f" ({role})" if role else ""), _levels(factor)))
    for name, attribute in design.attributes.items():
        values = Factor(name, tuple(dict.fromkeys(attribute.values.values())))
        rows.append((f"Attribute {name} of {attribute.factor}", _levels(values)))
    if design.fixed:
        rows.append(("Fixed", ", ".join(f"{k} = {label(v)}" for k, v in design.fixed.items())))
    rows += [(f"Noise {name}", str(drawn)) for name, drawn in design.noise.items()]
    rows.append(("Design points", f"{len(trials.points):,} ({describe_plan(design)})"))
    pairing = "paired by trial number" if design.paired else "independent"
    seed = "" if design.seed is None else f"; seed {design.seed}"
    rows.append(("Trials", f"{design.trials:,} planned per point, {pairing}{seed}"))
    rows += [("Timeout", f"{design.limits.timeout:g} s")] if design.limits.timeout else []
    if design.limits.cpu_limit:
        rows.append(("CPU limit", f"{design.limits.cpu_limit:g} s"))
    if design.limits.memory_limit:
        rows.append(("Memory limit", memory_text(design.limits.memory_limit)))
    return markdown.table(("Part", "Choice"), rows)


def _table(table: Table) -> list[str]:
    if not (count := len(table.rows)):
        return []
    parts = [f"### {escaped(table.title)}"] if table.title else []
    parts.append(markdown.answer_table(table, _MAX_ROWS))
    if count > _MAX_ROWS:
        parts.append(f"{count - _MAX_ROWS:,} more rows: `tuiexp analyze --csv` gives them all.")
    return parts


def _facts(table: Mapping[str, Any], lead: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _facts(value, f"{lead}{key} " if lead or key != "machine" else "")
        elif key.endswith("_bytes") and isinstance(value, int):
            yield lead + key.removesuffix("_bytes"), size(value)
        else:
            yield (
                lead + key,
                ", ".join(map(label, value)) if isinstance(value, list) else label(value),
            )


def _environment(runs: Sequence[Run]) -> str:
    found = [dict(_facts(run.environment())) for run in runs]
    if not (names := list(dict.fromkeys(name for facts in found for name in facts))):
        return "None was recorded."
    rows = [[name, *(facts.get(name, "") for facts in found)] for name in names[: 2 * _MAX_ROWS]]
    return markdown.table(("Fact", *(run.name for run in runs)), rows)


def _how_to_reproduce(run: Run) -> list[str]:
    if run.design.program.imported:
        return [f"The trials of {escaped(run.name)} were measured by another tool."]
    portable = FILLED_IN.set(replace(run.design, directory=Path()), None)
    beside = "" if portable.directory == run.design.directory else " beside the files that it names"
    return [
        f"Save the design of {escaped(run.name)} in a file{beside}, and give it to `tuiexp run`:",
        fenced(document_text(to_document(portable)), "toml"),
    ]
