import json
import shutil
import subprocess
from pathlib import Path

import pytest
from support import inspected

from tuiexp.errors import InputError, RunError
from tuiexp.programs.command.shell import command_line

AWKWARD = "a  b; touch ran $(touch ran) `touch ran` 'x' \"y\" \\ * $HOME {n}\n# end"


@pytest.mark.parametrize("shell", [name for name in ("sh", "bash") if shutil.which(name)])
@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("printf %s {v} | cat", AWKWARD),
        ('printf %s "<{v}>"', f"<{AWKWARD}>"),
        ("printf %s '<{v}>'", f"<{AWKWARD}>"),
        ("printf %s \"it's {v}\" '\"{v}'", f"it's {AWKWARD}\"{AWKWARD}"),
        ('printf %s "$(printf %s {v})" "$( (printf %s "{v}"))"', AWKWARD * 2),
        ('printf %s "`printf %s {v}`"', AWKWARD),
        ("# it's a comment\nprintf %s {v}", AWKWARD),
        ('f() {{ printf %s "$1" {v}; }}; f x', f"x{AWKWARD}"),
        ('printf %s \\{v} "${v}" "$#"', f"\\{AWKWARD}${AWKWARD}0"),
        ("printf %s $(( ({n} + 1) << 1 )) {n}", "83"),
        ("printf '<%s>' {list} x{list} '{list}'", "<-a><b c><x-a b c><-a b c>"),
        ("x=1; echo ${{x}} 2 | awk '{{printf $1 $2}}'", "12"),
    ],
)
def test_a_level_stays_text_however_it_is_quoted(shell, line, printed):
    _, *rest = command_line(line, {"v": AWKWARD, "n": 3, "list": ("-a", "b c")}, True)
    assert subprocess.run([shell, *rest], capture_output=True, text=True).stdout == printed
    assert not Path("ran").exists()


@pytest.mark.parametrize("line", ["echo $(( {v} + 1 ))", "cat <<END\n{v}\nEND", "echo '{v}"])
def test_a_level_is_refused_where_it_could_not_stay_text(line):
    with pytest.raises(InputError):
        command_line(line, {"v": "a[$(touch ran)]"}, True)


def test_every_line_goes_through_the_shell_and_its_files_are_watched(trials):
    Path("in 1.txt").write_text("b\na\nb\n")
    design = """
        shell = true
        setup = "echo 10 > built"
        prepare = "cat built > ready"
        indicators = ["lines"]
        [factors]
        file = ["in 1.txt"]
        command.piped = "echo lines=$(sort {file} | uniq | wc -l)"
        command.prepared = "printf lines= | cat - ready"
        """
    assert [trial["lines"] for trial in trials(design)] == [2, 10]
    checked = inspected(design)
    files = checked.program.point_files(checked.design, checked.design.settings(checked.points[0]))
    assert {"in 1.txt", "sort", "uniq", "wc"} <= {path.name for path in files}


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("ls ~/x", "~/x"),
        ("ls $HOME", "$HOME"),
        ('ls "$HOME"', "$HOME"),
        ("ls *.c", "*.c"),
        ("ls a|b", "a|b"),
        ("ls '*.c' '$X' \\* a~", None),
        ("sh -c 'ls \"$X\" | wc'", None),
    ],
)
def test_a_word_that_only_a_shell_would_expand_gets_a_hint(line, word):
    checked = inspected(f'command = {json.dumps(line)}\nindicators = ["wall_time"]')
    remarks = checked.require_valid().remarks(checked.design)
    assert [f"so {word} reaches" in one and "'shell'" in one for one in remarks] == (
        [True] if word else []
    )


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ('command = "./absent {n}"', "'setup'"),
        ('command = "echo {n} | absent | wc"\nshell = true', "'setup'"),
        ('command = "sort {n} | absent | wc"\nshell = true', "'setup'"),
        ('command = "true {n}"\nverify = "./absent {output}"', "'setup'"),
        ('command = "~/absent {n}"', "'shell'"),
        ('command = "sort {n} | uniq"', "'shell'"),
    ],
)
def test_a_line_that_cannot_start_is_reported_once(keys, remedy):
    [problem] = inspected(f'{keys}\nindicators = ["wall_time"]\nfactors.n = [1, 2, 3]').problems
    assert remedy in problem.remedy


def test_a_program_that_the_set_up_does_not_build_is_reported_before_any_trial(trials):
    with pytest.raises(RunError, match=r"no program '\./absent'.*did not make it"):
        trials('command = "./absent"\nsetup = "true"\nindicators = ["wall_time"]')
