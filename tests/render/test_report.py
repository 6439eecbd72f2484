import random
import re
import tomllib
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from recorded import HOSTILE_SHOWN, hostile, race, troubled

from tuiexp.analysis.views import VIEWS, Request
from tuiexp.design.reading import read_design
from tuiexp.errors import InputError
from tuiexp.render import markdown
from tuiexp.render.report.text import report_text
from tuiexp.render.report.writing import write_report
from tuiexp.store.folder import open_run
from tuiexp.store.housekeeping import write_note
from tuiexp.store.pins import Pin, add_pin

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def report(*runs, views=()):
    return report_text(runs, dict.fromkeys(views, Request()))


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
    main, appendix = text.split("\n# Appendix\n")
    assert re.findall(r"^## (.*)", main, re.MULTILINE) == ["Answers", "Evidence", "Set-up"]
    assert re.findall(r"^## (.*)", appendix, re.MULTILINE)[-2:] == ["Environment", "Reproducing it"]
    assert re.search(r"\| Machine +\| Z80, 64 kB", main) and re.search(r"\| Seed +\| 1 ", main)
    assert re.search(r"\| cpu +\| Z80 +\|\n\| memory +\| 64 kB", appendix)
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
    assert "- The growth view is not possible: " in text
    stopped = race("stopped", status="stopped", total=999, fixed_size=False)
    assert "**stopped, so provisional**; 240 of 999 trials" in report(stopped, views=["summary"])


def test_figures_lie_beside_the_report_and_nothing_is_overwritten():
    pytest.importorskip("matplotlib")
    run, path = race(), Path("out/my report.md")
    arguments = [run], path, {"crossover": Request()}
    write_report(*arguments)
    links = [unquote(link) for link in re.findall(r"\]\((.*?)\)", path.read_text())]
    starts = {(path.parent / link).read_bytes()[:4] for link in links}
    assert starts == {b"\x89PNG", b"%PDF"}
    with pytest.raises(InputError, match="exists already"):
        write_report(*arguments)


def test_a_plot_that_two_views_share_is_shown_once():
    plots = re.findall(r"```text\n(.*?)```", report(race(), views=VIEWS), re.DOTALL)
    assert len({*plots}) == len(plots) > 5


def test_figures_are_numbered_and_say_what_they_plot_over_how_many_trials():
    text = report(race(), views=["crossover", "distribution"])
    captions = re.findall(r"^\*\*Figure (\d+)\.\*\* (.*)", text, re.MULTILINE)
    assert [int(number) for number, _ in captions] == list(range(1, len(captions) + 1))
    assert all("It rests on 240 trials" in words for _, words in captions)
    assert "against n" in captions[0][1]
    assert captions[0][1].endswith("Error bars show 95% confidence intervals.")
    assert any("Whiskers show the 5th and 95th percentiles" in words for _, words in captions)


def test_a_pinned_view_leads_with_its_options_and_its_note():
    run = race()
    level = run.design.factor("n").levels[0]
    add_pin(run.path, Pin("summary", {"where": f"n == {level}"}, note="first"))
    add_pin(run.path, Pin("summary", {"where": f"n == {level}"}, note="Look *here*."))
    write_note(run, "Made on a quiet machine.")
    main = report(run).split("\n# Appendix\n")[0]
    at_level = sum(point[1] == level for point in run.points) * run.design.trials
    assert f"It rests on {at_level} trials" in main and "first" not in main.split("## Notes")[1]
    assert main.index(r"Look \*here\*.") < main.index("Made on a quiet") < main.index("## Set-up")
    (run.path / "pins.toml").write_text("pins = [{ view = 3 }]")
    with pytest.raises(InputError, match=r"pins\.toml: this is not a list of pinned views"):
        report(run)


def test_several_runs_stand_in_their_order_each_with_its_own_design():
    runs = Path(__file__).parent.parent / "store/format-2/runs"
    text = report(open_run(runs / "crossover"), open_run(runs / "fixed"))
    assert re.findall(r"^### (.*)", text, re.MULTILINE)[:2] == ["fixed", "crossover"]
    assert re.search(r"\| Factor n +\| 2\.\.32 x4 \(3 levels\).*\| 2 and 30", text)
    assert re.search(r"\| Seed +\| 1 +\| the same", text)


def test_the_html_is_one_file_in_which_users_words_stay_text():
    pytest.importorskip("matplotlib")
    run = hostile()
    words = '<script>alert(1)</script> ![x](data:image/svg+xml;base64,AA==) <img src="x">'
    write_note(run, words)
    path = write_report([run], Path("out/paper.HTML"), {})
    page, tags, texts = HTMLParser(), [], []
    page.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    page.handle_data = texts.append
    page.feed(path.read_text())
    assert list(Path("out").iterdir()) == [path] and words in texts
    assert not {"script", "a", "link"} & {tag for tag, _ in tags}
    images = [attributes for tag, attributes in tags if tag == "img"]
    assert images and all(image["alt"].startswith("Figure ") for image in images)
    assert all(image["src"].startswith("data:") for image in images)
    with pytest.raises(InputError, match="prints the HTML as a PDF"):
        write_report([run], Path("paper.pdf"), {})
