import random
import shlex

import pytest

from tuiexp.programs.command.quoting import unquoted
from tuiexp.programs.command.shell import shell_commands


def test_the_unquoted_spaces_split_a_line_as_shlex_does():
    rng = random.Random(1)
    for _ in range(2000):
        line = "".join(rng.choices("ab '\"\\#$(", k=rng.randrange(12)))
        try:
            words = shlex.split(line)
        except ValueError:
            continue
        assert len(unquoted(line).split()) == len(words), line


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("a 'b|c' | d \\\n e > f", [("a", "b|c"), ("d", "e")]),
        ("# it's not\na#b c\\ d # e", [("a#b", "c d")]),
        ('a "$(b c)"; d', [("a",), ("b", "c"), ("d",)]),
    ],
)
def test_the_commands_in_a_text_for_the_shell(text, commands):
    assert [words for words, _ in shell_commands(text)] == commands
