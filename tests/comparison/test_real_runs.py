"""Awkward designs, really run: merged rivals, a lone rival, and rivals from separate runs."""

import pytest
from support import run_design

from tuiexp.analysis.live.batch_summary import batch_summary
from tuiexp.analysis.merge_runs import load_merged
from tuiexp.analysis.views import Request, analyze

HEAD = 'indicators = ["x"]\ntrials = 2\nseed = 1\n'


def test_merged_factors_can_be_the_rivals():
    run = run_design(f"""{HEAD}command = "echo x={{a}}{{b}}{{file}}"
        factors = {{ a = {{ default = 1, tuned = 2 }}, b = [3, 4], file = ["1", "2"] }}
        points.merge = [["a", "b"]]
        outputs = {{ compare = "a", exact = ["x"] }}
        """)
    answer = analyze("compare", load_merged([run]))
    assert [(row["a"], row["verdict"]) for row in answer.table.rows] == [("default", "lower")] * 2
    assert answer.sentence.startswith("default is 45% to 46% lower than tuned for every file")
    assert batch_summary(run).sentence == answer.sentence


def test_instances_of_a_lone_rival_need_not_agree():
    run = run_design(f"""{HEAD}agree = "answer"
        factors.file = ["a", "b"]
        factors.command.only = 'printf "x=1\\nanswer=%s\\n" {{file}}'
        """)
    assert (run.state().status, run.state().done) == ("finished", 4)


@pytest.mark.parametrize(
    ("second", "ranked"),
    [("CD", ["A", "C", "B", "D"]), ("AD", ["A (AB)", "A (AD)", "B", "D"])],
)
def test_runs_with_different_rivals_are_ranked_together(second, ranked):
    def run(names):
        commands = f'{{ {names[0]} = "echo x={{file}}", {names[1]} = "echo x=1{{file}}" }}'
        return run_design(f'{HEAD}factors = {{ file = ["1", "2"], command = {commands} }}', names)

    both = load_merged([run("AB"), run(second)])
    answer = analyze("suite", both, Request(factor="command"))
    assert [row["mean"] for row in answer.table.rows] == [1.5, 1.5, 11.5, 11.5]
    assert f"{ranked[0]} and {ranked[1]} tie for the lowest" in answer.sentence
    assert [row["command"] for row in answer.table.rows] == [name[0] for name in ranked]
