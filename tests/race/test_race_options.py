"""From what is typed after `tuiexp race` to a design. Nothing is run."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from tuiexp.api.race.design import prepare_race
from tuiexp.api.race.messages import race_remarks
from tuiexp.api.race.options import Race
from tuiexp.api.race.rivals import as_template, rival_names
from tuiexp.api.run_names import program_name
from tuiexp.cli import race as race_command
from tuiexp.cli.group import tuiexp
from tuiexp.options import as_flag, spell_options
from tuiexp.programs.command.template import fill


@pytest.fixture
def design_of(monkeypatch):
    def stop_before_running(jobs, detach, scheduler, wait, **options):
        raise Prepared(prepare_race(Race(**options)).checked.design)

    class Prepared(Exception):
        pass

    def prepared(*words):
        result = CliRunner().invoke(tuiexp, ["race", *words])
        assert isinstance(result.exception, Prepared), result.output
        return result.exception.args[0]

    monkeypatch.setattr(race_command, "run_race", stop_before_running)
    return prepared


def test_hyperfines_flags(design_of):
    design = design_of(
        *("echo {word} {n}", "true {word} {n}", "-n", "loud", "-N", "-i"),
        *("-L", "word", r"3.10,a\,b", "-P", "n", "2", "6", "-D", "2"),
        *("--runs", "7", "-w", "3", "-p", "sync", "-s", "true"),
    )
    levels = {factor.name: factor.levels for factor in design.factors}
    assert levels == {"command": ("loud", "true"), "word": ("3.10", "a,b"), "n": (2, 4, 6)}
    assert (design.trials, design.timing.warmup, design.stop.goal) == (7, 3, None)
    assert (design.program.command.prepare, design.program.command.setup) == ("sync", "true")
    assert 1 in design.program.command.exit_codes


def test_the_values_of_a_lone_commands_list_are_its_rivals(design_of):
    design = design_of("echo {level}", "-L", "level", "1,3,6,9")
    assert (design.rivals, design.factor("level").levels) == ("level", (1, 3, 6, 9))


def test_the_gate_has_a_wider_margin_and_a_given_time_is_kept(design_of):
    design = design_of("true", "echo", "--fail-on-regression")
    assert (design.stop.goal, design.outputs.margin, design.other_keys.get("stop.min_trials")) == (
        "regression",
        "5%",
        10,
    )
    design = design_of("true", "echo", "--seconds", "0.5")
    assert (design.stop.seconds, design.other_keys.get("stop.min_trials")) == (0.5, None)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["sort x | uniq", "true"], "Add --shell"),
        (["sort x>y"], "Add --shell"),
        (["cd x", "true"], "Add --shell"),
        (["A=1 true"], "Add --shell"),
        (["true", "--setup", "make && make check"], "Add --shell"),
        (["./absent 1", "./absent 2"], "--setup"),
        (["echo {size}"], "with --set size=VALUE"),
        (["sorts.py"], "sorts.py:function"),
        (["sorts.py:merge"], "--make-input random"),
        (["sorts.py:merge", "--make-input", "random"], "--set n=VALUE"),
        (["true", "builtins:sorted"], "can't be rivals"),
        (["true", " "], "is empty"),
        (["true", "--fail-on-regression"], "baseline"),
        (["true", "--fail-on-regression", "--runs", "5"], "baseline"),
        (["true", "--make-input", "random"], "--make-input: only a function"),
        (["true", "echo", "--fail-on-regression", "--detach"], "needs the end of the race"),
        (["true", "--runs", "0"], "--runs:"),
        (["true", "-m", "9", "-M", "3"], "more than --max-runs"),
        (["echo {n}", "-P", "n", "a", "b"], "'a' is not a number"),
        (["true", "--margin", "much"], "--margin:"),
        (["true", "--seconds", "0"], "--seconds:"),
        (["true", "-n", "a", "-n", "b"], "more names than rivals"),
        (["true", "--revisions", "main,."], "is not in a git repository"),
    ],
)
def test_bad_input_is_refused_once_before_any_trial(words, said):
    Path("sorts.py").write_text("def merge(items):\n    return sorted(items)\n")
    result = CliRunner().invoke(tuiexp, ["race", *words])
    assert result.exit_code == 2
    assert len([line for line in result.output.splitlines() if said in line]) == 1, result.output
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("cat ~/notes", "~/notes"),
        ("echo $HOME", "$HOME"),
        ("echo ${HOME}/x", "${HOME}/x"),
        ('echo "$HOME/x"', "$HOME"),
        ("cat *.txt", "*.txt"),
        ("cat in.tx?", "in.tx?"),
        ("awk '{print $NF}' in.txt", None),
        ("grep 'a.*' in.txt~ [xy]", None),
    ],
)
def test_what_a_shell_would_expand_gets_a_hint(line, word):
    Path("in.txt").touch()
    hints = [spell_options(hint, as_flag) for hint in race_remarks(prepare_race(Race([line])))]
    assert [f" {word} " in hint and "Add --shell" in hint for hint in hints] == [True] * bool(word)
    assert not race_remarks(prepare_race(Race([line], shell=True)))


@pytest.mark.parametrize(
    ("line", "filled"),
    [
        ("awk '{print}' {n}", "awk '{print}' 5"),
        ("find . -exec true {} + '{n}'", "find . -exec true {} + '5'"),
        ("""jq '{"a": {"b": 1}}' ${n}""", """jq '{"a": {"b": 1}}' ${n}"""),
    ],
)
def test_only_parameters_in_braces_are_filled(line, filled):
    assert fill(as_template(line, {"n"}), {"n": 5}) == filled


@pytest.mark.parametrize(
    ("rivals", "names", "run"),
    [
        (["gzip -1 -c in.txt", "zstd -c in.txt"], ["gzip -1", "zstd"], "gzip-vs-zstd"),
        (["sort 'a b'", "sort -u 'a b'"], ["sort", "sort -u"], "sort-vs-sort-u"),
        (["sleep 0.01", "sleep 0.02"], None, "sleep-0.01-vs-sleep-0.02"),
        (["python3 a/old.py", "python3 a/new.py"], None, "old-vs-new"),
        (["true", "true"], ["true", "true (2)"], "true-vs-true-2"),
        (["s.py:quick", "builtins:sorted"], ["quick", "sorted"], "quick-vs-sorted"),
        (["s.py:quick", "numpy:sort"], ["quick", "numpy.sort"], "quick-vs-numpy.sort"),
        (["old.py:f", "new.py:f"], None, "old-vs-new"),
        (["a", "b", "c", "d"], None, "a-vs-b-vs-2-more"),
    ],
)
def test_rivals_and_their_run_get_short_names(rivals, names, run):
    assert rival_names(rivals) == (names or rivals)
    assert program_name({"factors": {"command": rival_names(rivals)}}) == run
