import json
import os
import sys
from pathlib import Path

import psutil
import pytest
from support import csv_rows, inspected, run_design, tuiexp

from tuiexp.harness.counters import why_unavailable
from tuiexp.harness.results import TrialError
from tuiexp.programs.command.output_search import OutputReader, printed_number
from tuiexp.programs.command.template import arguments
from tuiexp.store.failures import read_failures


def rows_of(design, **options):
    return csv_rows(run_design(design, **options).path / "trials.csv")


def test_a_level_is_one_unchanged_argument_and_is_never_expanded():
    levels = ["a,b", "it's", "x y", "{seed}", "$HOME *", "-n", "1..3", '"', "=1"]
    script = 'printf "%s\\n" "$#:$1" >> seen'
    command = json.dumps(["sh", "-c", script, "sh", "{word}"])
    run = run_design(
        f'command = {command}\nindicators = ["max_rss"]\ntrials = 1\n'
        f"[factors]\nword = {json.dumps(levels)}"
    )
    assert Path("seen").read_text().splitlines() == [f"1:{level}" for level in levels]
    assert run.points == [(level,) for level in levels]


def test_braces_are_escaped_and_named_lists_spread():
    filled = arguments("awk '{{print {n}}}' {flags} x{flags}", {"n": 1, "flags": ("-a", "-b")})
    assert filled == ["awk", "{print 1}", "-a", "-b", "x-a -b"]


def test_memory_and_time_are_each_commands_own():
    rows = rows_of(
        f"""
        indicators = ["max_rss", "wall_time", "cpu_time"]
        trials = 2
        warmup = 0
        [factors.command]
        large = ["{sys.executable}", "-c", "x = b'x' * (200 << 20)"]
        true = "true"
        closing = "sh -c 'exec >&- 2>&-; sleep 0.2'"
        """
    )
    found = {row["command"]: {k: float(v) for k, v in list(row.items())[3:]} for row in rows}
    assert found["large"]["max_rss"] > 200 << 20
    assert all(int(row["max_rss"]) < 20 << 20 for row in rows if row["command"] == "true")
    assert found["true"]["wall_time"] > 0
    assert found["closing"]["wall_time"] >= 0.2 > found["closing"]["cpu_time"]
    assert [int(row["run_order"]) for row in rows] == [1, 2, 3, 4, 5, 6]


@pytest.mark.slow
def test_a_gigabyte_of_output_is_read_in_bounded_memory():
    rows = rows_of(
        """
        command = "sh -c 'echo first=1; head -c 1000000000 /dev/zero; echo; echo last={trial}'"
        indicators = ["first", "last", "max_rss", "output_bytes"]
        trials = 2
        """
    )
    assert [(row["first"], row["last"]) for row in rows] == [("1", "1"), ("1", "2")]
    assert int(rows[1]["max_rss"]) < 20 << 20
    assert int(rows[1]["output_bytes"]) == 10**9 + len("first=1\n\nlast=2\n")


def test_a_timeout_ends_a_stubborn_grandchild_before_the_next_trial():
    Path("trial.sh").write_text(
        '[ $1 = 2 ] && kill -0 "$(cat pid1)" && exit 9\n'
        "setsid sh -c 'trap \"\" TERM; sleep 60 & echo $! > pid$0; wait' $1 &\nsleep 60\n"
    )
    design = (
        'command = "sh trial.sh {trial}"\nindicators = ["wall_time"]\ntrials = 2\nwarmup = 0\n'
        "timeout = 0.5"
    )
    assert [(r["status"], r["wall_time"]) for r in rows_of(design)] == [("timeout", "0.5")] * 2
    assert not psutil.pid_exists(int(Path("pid2").read_text()))


def test_a_rival_that_fails_at_once_is_not_the_fastest():
    Path("race.toml").write_text(
        'indicators = ["wall_time"]\ntrials = 5\n'
        "[factors.command]\nslow = 'sleep 0.01'\nbroken = \"sh -c 'echo oops >&2; exit 1'\""
    )
    done = tuiexp("run", "race.toml", "--out", "run")
    assert done.returncode == 0 and "failed" in done.stdout
    broken = csv_rows("run/summary.csv")[1]
    assert (broken["mean"], broken["failed"]) == ("", "5")
    assert csv_rows("run/differences.csv")[0]["verdict"] == "undecided"
    assert "5 x failed: the command exited with status 1\n  oops" in tuiexp("status", "run").stdout


def test_set_up_prepare_input_variables_exit_codes_and_clean_up():
    Path("source").write_text("#!/bin/sh\necho n=$(cat); echo v=$V; exit 10")
    run = run_design(
        """
        setup = "sh -c 'echo setup >> log; install source x'"
        prepare = "sh -c 'echo {trial} > in; echo prepare >> log'"
        command = "./x"
        cleanup = "sh -c 'echo cleanup >> log'"
        stdin = "in"
        exit_codes = [10, 20]
        indicators = ["n", "v"]
        trials = 2
        [factors]
        threads = [4, 8]
        [environment]
        V = "{threads}"
        """
    )
    assert read_failures(run) == []
    found = [(row["n"], row["v"]) for row in csv_rows(run.path / "trials.csv")]
    assert found == [("1", "4"), ("1", "8"), ("2", "4"), ("2", "8")]
    assert Path("log").read_text().split() == ["setup", *["prepare", "cleanup"] * 4]


@pytest.mark.parametrize(
    ("output", "errors", "patterns"),
    [
        (b"nodes=1\r\nmore_nodes=9\n  Nodes = 42 \r\n", b"", {}),
        (b'{broken}\n\xff\n{"nodes": 42, "x": null}\n{"y": 1}', b"", {}),
        (b"", b"c nodes : 7\nc nodes : 42 (3/s)", {"nodes": r"^c nodes\s*:\s*(\d+)"}),
    ],
)
def test_indicators_come_from_lines_json_or_patterns(output, errors, patterns):
    assert OutputReader(["nodes"], patterns).read(output, errors) == {"nodes": "42"}


def test_an_ambiguous_comma_is_not_guessed():
    assert [printed_number(text) for text in ("1,234,567", "1,234", "1e3")] == [
        1234567,
        "1,234",
        1e3,
    ]


def test_a_printed_word_is_text_and_a_number_that_would_be_rounded_fails():
    rows = rows_of(
        f"""
        command = "sh -c 'echo answer=SAT; echo n={{k}}'"
        indicators = ["n", "answer"]
        trials = 1
        factors.k = [{2**53}, {2**53 + 1}]
        """
    )
    assert [(row["status"], row["answer"]) for row in rows] == [("ok", "SAT"), ("failed", "")]


def test_resuming_refuses_changed_inputs_and_other_machines_but_not_outputs():
    Path("in.txt").write_text("b\na\n")
    Path("out.txt").write_text("old")
    design = 'command = "sort {file} -o out.txt"\nindicators = ["wall_time"]\ntrials = 2\n'
    run = run_design(design + '[factors]\nfile = "in*.txt"')
    assert tuiexp("resume", run.path, "--trials", 3).returncode == 0
    Path("in.txt").write_text("c\n")
    environment = run.environment()
    run.write_environment(environment | {"machine": environment["machine"] | {"host": "bench9"}})
    refused = tuiexp("resume", run.path, "--trials", 4)
    assert refused.returncode == 2
    assert "in.txt: this has changed" in refused.stderr and "measured on bench9" in refused.stderr
    assert len(csv_rows(run.path / "trials.csv")) == 3


def test_a_command_that_changes_its_instance_fails_the_run():
    Path("in.txt").write_text("b\na\n")
    design = 'command = "sort {file} -o {file}"\nindicators = ["wall_time"]\ntrials = 3\n'
    design += '[factors]\nfile = "*.txt"'
    state = run_design(design).state()
    assert state.status == "failed" and "read in.txt and then changed it" in state.message
    assert run_design(design).state().status == "finished"  # now it is rewritten alike


def test_the_environment_is_described_but_never_copied(monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "s3cret-value")
    run = run_design('command = "nproc"\nindicators = ["n"]\npin = 0\n[patterns]\nn = "(.+)"')
    assert {row["n"] for row in csv_rows(run.path / "trials.csv")} == {"1"}
    facts = run.environment()
    assert {"cpu", "mhz", "caches", "memory_bytes", "system", "governor", "load"} <= set(
        facts["machine"]
    )
    assert {"python", "numba", "llvmlite"} <= set(facts["versions"])
    assert "/nproc,contents," in (run.path / "files.csv").read_text()
    assert not any(b"s3cret" in path.read_bytes() for path in run.path.iterdir())


def test_work_left_in_the_background_fails_but_orphans_and_exiting_helpers_are_counted():
    work = "awk 'BEGIN{{for(i=0;i<2e6;i++)s+=i}}'"
    pool = "import multiprocessing as m; m.get_context('spawn').Semaphore()"
    scripts = {
        "front": work,
        "back": f"{work} &",
        "asleep": "sleep 60 &",
        "orphan": f"({work} &) | cat",
        "helper": f'exec {sys.executable} -c "{pool}"',
    }
    levels = "".join(f"{n} = {json.dumps(['sh', '-c', text])}\n" for n, text in scripts.items())
    run = run_design(f'indicators = ["cpu_time"]\ntrials = 1\n[factors.command]\n{levels}')
    rows = {row["command"]: row for row in csv_rows(run.path / "trials.csv")}
    assert {name for name, row in rows.items() if row["status"] != "ok"} == {"back", "asleep"}
    assert all("'wait'" in failure.lines[1] for failure in read_failures(run))
    assert float(rows["orphan"]["cpu_time"]) > float(rows["front"]["cpu_time"]) / 4
    assert float(rows["front"]["wall_time"]) > 0 and int(rows["front"]["max_rss"]) > 0


def test_output_goes_to_a_pipe_even_if_nothing_reads_it():
    command = "sh -c 'test -p /dev/stdout && head -c 5000000 /dev/zero'"
    [row] = rows_of(f'command = "{command}"\nindicators = ["wall_time"]\ntrials = 1')
    assert row["status"] == "ok"


def test_a_trial_is_judged_anew_if_the_spawn_server_was_suspended():
    suspend = "kill -STOP $PPID; (sleep 1.2; kill -CONT $PPID) &"
    Path("overruns.sh").write_text(f"{suspend} sleep 1.1")
    Path("quick.sh").write_text(f"[ -e again ] && exit; touch again; {suspend}")
    rows = rows_of(
        'command = "sh {k}.sh"\nindicators = ["wall_time"]\ntrials = 1\nwarmup = 0\ntimeout = 1\n'
        'factors.k = ["overruns", "quick"]'
    )
    assert {row["k"]: row["status"] for row in rows} == {"overruns": "timeout", "quick": "ok"}


def test_a_pattern_that_backtracks_fails_its_trial_and_is_named():
    with pytest.raises(TrialError, match=r"Simplify patterns\.w"):
        OutputReader(["w"], {"w": r"^(?:\w+\s*)+=(\d+)"}).read(b"a" * 45 + b"!", b"")


@pytest.mark.skipif(bool(why_unavailable("page_faults")), reason="counters are not permitted")
def test_counters_cover_the_measured_command_alone_and_yield_to_printed_values():
    touch = "import mmap, sys; n = int(sys.argv[1]); mmap.mmap(-1, n << 12)[::4096] = bytes(n)"
    Path("touch.py").write_text(f"{touch}; print('cycles=7')")
    rows = rows_of(
        f"""
        command = "sh -c '{sys.executable} -S touch.py {{pages}}; true'"
        prepare = "{sys.executable} -S touch.py {{pages}}"
        indicators = ["page_faults", "cycles"]
        trials = 2
        factors.pages = [1, 5001]
        """
    )
    rows.sort(key=lambda row: int(row["pages"]))
    faults = [int(row["page_faults"]) for row in rows]
    assert [count - faults[0] for count in faults] == pytest.approx([0, 0, 5000, 5000], abs=200)
    assert {row["cycles"] for row in rows} == {"7"}
    [own] = rows_of('command = "echo page_faults=3"\nindicators = ["page_faults"]\ntrials = 1')
    assert own["page_faults"] == "3"


def test_an_unavailable_counter_is_explained_but_not_refused(monkeypatch):
    monkeypatch.setattr("tuiexp.programs.command.program.why_unavailable", lambda _: "no register")
    found = inspected('command = "true"\nindicators = ["cycles"]')
    assert found.problems == []
    assert "'cycles' can't be counted here: no register" in found.program.remarks(found.design)[0]


@pytest.mark.parametrize(
    ("command", "used"),
    [
        ("nice -n 5 env A=1 taskset -c 0 prlimit --as=9 ./prog --in=a.txt", "prog a.txt"),
        ("on-path", "bin/on-path"),
        ("sh -ec 'cd .; A=1 ./prog {seed} <\"a.txt\" | on-path'", "prog a.txt"),
        ("nice sh outer.sh", "outer.sh prog"),
        ("env python3 main.py", "main.py helper.py"),
        ("echo on-path /proc/loadavg {k}.txt", ""),
    ],
)
def test_the_files_that_a_design_names_are_found_behind_wrappers_and_shells(
    command, used, monkeypatch
):
    Path("bin").mkdir()
    texts = {"outer.sh": "if true; then ./prog; fi; sh outer.sh"}
    texts["main.py"] = "import helper"
    for name in (*texts, "prog", "bin/on-path", "a.txt", "b.txt", "helper.py"):
        Path(name).write_text(texts.get(name, ""))
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}/bin:{os.environ['PATH']}")
    found = inspected(f'command = {json.dumps(command)}\nindicators = ["x"]\nfactors.k = ["c"]')
    files = found.program.files(found.design)
    own = {os.path.relpath(path) for path in files if not os.access(path, os.X_OK)}
    own |= {os.path.relpath(path) for path in files if path.is_relative_to(Path.cwd())}
    assert own == set(used.split())
