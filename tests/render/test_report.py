import random
import re
import tomllib
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from recorded import HOSTILE_SHOWN, hostile, race, troubled

from tuiexp.analysis.merge_runs import load_merged
from tuiexp.analysis.views import VIEWS, Request
from tuiexp.design.reading import read_design
from tuiexp.errors import InputError
from tuiexp.render import markdown
from tuiexp.render.report import report_text, write_report

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report(*runs, views=None):
    return report_text(runs, load_merged(runs), views and dict.fromkeys(views, Request()))


def inline(text):
    return [token.children for token in PARSER.parse(text) if token.type == "inline"]


def test_any_text_reads_back_as_typed_in_a_paragraph_and_in_a_cell():
    rng = random.Random(1)
    pieces = [*"\\`*_[]()<>#|!&~-+=:. a1", "http://", "&amp;", "<b>", "](x)", "1. ", "```"]
    for _ in range(1500):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7))).strip() or "a"
        escaped = markdown.escaped(text)
        assert PARSER.parse(escaped)[0].type == "paragraph_open", text
        for children in (*inline(escaped), inline(markdown.table(["t"], [[text]]))[1]):
            assert [(token.type, token.content) for token in children] == [("text", text)]
        assert [t.content for t in PARSER.parse(markdown.fenced(text))] == [f"{text}\n"]


def test_a_report_has_the_question_answers_design_methods_and_a_design_that_reads_back():
    run = race()
    run.write_environment({"machine": {"cpu": "Z80", "memory_bytes": 64_000}})
    text = report(run)
    assert text.startswith("# Which rule is cheaper?\n\nRun run: finished; 240 trials")
    headings = re.findall(r"^## (.*)", text, re.MULTILINE)
    assert headings[:3] == ["Answers", "Design", "Compare"]
    assert headings[-3:] == ["Methods", "Environment", "Reproducing it"]
    assert re.search(r"\| cpu +\| Z80 +\|\n\| memory +\| 64 kB", text)
    recipe = tomllib.loads(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    design, problems = read_design(recipe, Path())
    assert (problems, design.factors, design.seed) == ([], run.design.factors, 1)
    assert str(Path.cwd()) not in text


def test_users_words_stay_text_in_every_view():
    text = report(hostile(), views=VIEWS)
    assert "\x1b" not in text
    kinds = {token.type for children in inline(text) for token in children}
    assert kinds == {"text", "strong_open", "strong_close", "code_inline"}
    assert inline(text)[0][0].content == HOSTILE_SHOWN


def test_failures_an_unfinished_run_and_an_impossible_view_are_all_said():
    text = report(troubled(), views=["summary", "growth"])
    assert "40 trials, 13 failed, 2 timed out" in text
    assert f"13 x failed: {HOSTILE_SHOWN}" in text
    assert "- **Growth.** Not possible: " in text
    stopped = race("stopped", status="stopped", total=999, fixed_size=False)
    assert "**stopped, so provisional**; 240 of 999 trials" in report(stopped, views=["summary"])


def test_figures_lie_beside_the_report_and_nothing_is_overwritten():
    pytest.importorskip("matplotlib")
    run, path = race(), Path("out/my report.md")
    arguments = [run], load_merged([run]), path, {"crossover": Request()}
    write_report(*arguments)
    links = [unquote(link) for link in re.findall(r"\]\((.*?)\)", path.read_text())]
    starts = {(path.parent / link).read_bytes()[:4] for link in links}
    assert starts == {b"\x89PNG", b"%PDF"}
    with pytest.raises(InputError, match="exists already"):
        write_report(*arguments)


def test_a_plot_that_two_views_share_is_shown_once():
    plots = re.findall(r"```text\n(.*?)```", report(race(), views=VIEWS), re.DOTALL)
    assert len({*plots}) == len(plots) > 5
