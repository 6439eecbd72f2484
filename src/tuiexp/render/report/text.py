"""A report's text: the main part, which can be handed in, and an appendix with the rest."""

from collections.abc import Iterator, Mapping, Sequence

from tuiexp import __version__
from tuiexp.analysis.live.failures import failure_lines
from tuiexp.analysis.views import Request
from tuiexp.options import as_flag
from tuiexp.render.markdown import escaped, fenced
from tuiexp.render.report import set_up
from tuiexp.render.report.exhibits import Exhibits, ImageMaker
from tuiexp.render.report.findings import Finding, Study, in_order_of_time, studies_of
from tuiexp.store.folder import Run
from tuiexp.store.housekeeping import read_note
from tuiexp.text import counted, label

_MAX_PLOTS, _MAX_CAUSES = 6, 3


def title_of(runs: Sequence[Run]) -> str:
    """The question that the last run asks, or else an earlier one's, or else their names."""
    questions = (run.design.question for run in reversed(in_order_of_time(runs)))
    return next(filter(None, questions), ", ".join(run.name for run in runs))


def report_text(
    runs: Sequence[Run], views: Mapping[str, Request], image: ImageMaker | None = None
) -> str:
    """A report's Markdown. Without `views`, it has those that each run's design asks for."""
    studies, exhibits, title = studies_of(runs, views), Exhibits(image), title_of(runs)
    runs = in_order_of_time(runs)
    blocks = [
        f"# {escaped(title)}",
        *map(set_up.status_line, runs),
        *_answers(studies, title),
        *_evidence(studies, exhibits),
        *_notes(runs),
        "## Set-up",
        set_up.set_up_table(runs),
        *_methods(studies),
        "# Appendix",
        *_other_results(studies, exhibits),
        *_failures(runs),
        "## Environment",
        set_up.environment_table(runs),
        "## Reproducing it",
        *(block for run in runs for block in set_up.recipe(run)),
        *(["## Code and inputs", *code] if (code := [*set_up.code_listings(runs)]) else []),
        f"Written by tuiexp {__version__}.",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _heading(study: Study, studies: Sequence[Study]) -> str:
    return f"### {escaped(study.name)}" if len(studies) > 1 else ""


def _full(sentence: str) -> str:
    return escaped(f"{sentence.rstrip('.')}.")


def _options(request: Request) -> str:
    return " ".join(as_flag(name, label(value)) for name, value in request.given().items())


def _sentence(finding: Finding) -> str:
    options = _options(finding.request)
    return escaped(finding.answer.sentence + (f" (With {options}.)" if options else ""))


def _answers(studies: Sequence[Study], title: str) -> Iterator[str]:
    yield "## Answers"
    for study in studies:
        yield _heading(study, studies)
        if (question := study.trials.design.question) not in ("", title):
            yield f"*{escaped(question)}*"
        sentences = dict.fromkeys(_sentence(found) for found in study.findings if found.main)
        refusals = [
            escaped(f"The {view} view is not possible: {why}")
            for view, why in study.refused.items()
        ]
        yield "\n".join(f"- {line}" for line in (*sentences, *refusals))


def _evidence(studies: Sequence[Study], exhibits: Exhibits) -> Iterator[str]:
    yield "## Evidence"
    for study in studies:
        yield _heading(study, studies)
        leading = [finding for finding in study.findings if finding.main]
        for finding in leading:
            for exhibit in finding.main:
                yield from exhibits.show(exhibit, finding, study)
            yield escaped(finding.note)
        notes = dict.fromkeys(note for finding in leading for note in finding.answer.notes)
        yield from (f"> {escaped(note)}" for note in notes if not _is_advice(note))


def _is_advice(note: str) -> bool:
    """Whether a note only tells the user how to do something, and so is not for the reader."""
    return note.startswith(("To ", "The plan view "))


def _notes(runs: Sequence[Run]) -> Iterator[str]:
    if notes := [(run.name, note) for run in runs if (note := read_note(run))]:
        yield "## Notes"
        for name, note in notes:
            yield escaped(f"On {name}: {note}" if len(runs) > 1 else note)


def _methods(studies: Sequence[Study]) -> Iterator[str]:
    findings = (found for study in studies for found in study.findings if found.main)
    methods = dict.fromkeys((found.view, found.answer.method) for found in findings)
    return (f"**Method of the {view} view.** {_full(method)}" for view, method in methods)


def _other_results(studies: Sequence[Study], exhibits: Exhibits) -> Iterator[str]:
    for study in studies:
        for finding in study.findings:
            answer, rest = finding.answer, (*finding.answer.plots[:_MAX_PLOTS], *finding.tables)
            blocks = [block for one in rest for block in exhibits.show(one, finding, study)]
            if (more := len(answer.plots) - _MAX_PLOTS) > 0:
                blocks.append(f"`tuiexp analyze --plot all` shows {counted(more, 'more plot')}.")
            notes = [note for note in answer.notes if _is_advice(note) or not finding.main]
            blocks += [f"> {escaped(note)}" for note in notes]
            if not finding.main:
                blocks.insert(0, _sentence(finding))
                blocks.append(f"**Method.** {_full(answer.method)}")
            if blocks:
                of_run = f": {escaped(study.name)}" if len(studies) > 1 else ""
                yield from (f"## {finding.view.title()}{of_run}", *blocks)


def _failures(runs: Sequence[Run]) -> Iterator[str]:
    if causes := "\n".join(line for run in runs for line in failure_lines(run, _MAX_CAUSES)):
        yield from ("## Failures and timeouts", fenced(causes.strip()))
