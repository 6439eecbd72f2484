"""`tuiexp.race`."""

import inspect
import json
from pathlib import Path

import pytest

import tuiexp
from tuiexp.cli.race import command


def test_it_takes_what_the_command_takes():
    flags = {parameter.name for parameter in command.params if not getattr(parameter, "hidden", 0)}
    assert flags == set(inspect.signature(tuiexp.race).parameters)


def test_a_race_of_named_commands_gives_its_verdict_its_trials_and_its_exports():
    results = tuiexp.race(
        {"old": "true {n}", "new": "sleep 0.02 {n}"},
        parameter_list={"n": [0]},
        prepare=["touch a", "touch b"],
        runs=10,
        margin="20%",
        fail_on_regression=True,
        export_json=Path("race.json"),
    )
    assert (results.exit_status, results.status) == (1, "finished")
    assert results.sentence.startswith("Regression") and results.sentence in str(results)
    assert results.markdown().splitlines()[2].endswith("| slower  |")
    assert len(results.trials) == 20 and Path("a").exists() and Path("b").exists()
    exported = json.loads(Path("race.json").read_text())["results"]
    assert [one["command"] for one in exported] == ["old", "new"]


@pytest.mark.parametrize(
    ("rivals", "options", "said"),
    [
        ([], {}, "empty"),
        ([[1, 2, 3]], {}, "without calling it"),
        (["true"], {"rums": 3}, "Did you mean 'runs'"),
        (["true"], {"runs": "3"}, "`runs`: '3' is not a whole number"),
        (["true"], {"runs": True}, "not a whole number"),
        (["true"], {"shell": "bash"}, "True or False"),
        (["sort | uniq"], {}, "Add `shell`"),
        (["echo {n}"], {"parameter_scan": {"n": 5}}, "least and its greatest"),
        (["echo {n}"], {"parameter_list": [1, 2]}, "not a dict"),
        (["true"], {"export_csv": "x.csv", "detach": True}, "`detach`"),
    ],
)
def test_bad_input_is_refused_with_the_keywords_name(rivals, options, said):
    with pytest.raises(tuiexp.InputError, match=said):
        tuiexp.race(*rivals, **options)
    assert not Path("results").exists()
