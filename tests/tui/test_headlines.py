import pytest

from tuiexp.tui.widgets.paragraphs import fit_headline

WINS = "quick is 2.5 to 12 times faster than insertion from n = 256"
LOSES = "insertion is 1.9 to 2.4 times faster for n = 8 to 32"
OPEN = "it is undecided for n = 64 to 128"
FAILED = "insertion failed 2 of 600 trials"
EVIDENCE = "(cpu_time by algorithm, 240 rounds; 4 of 7 verdicts are on rounds won)"


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        (f"{WINS} {EVIDENCE}.", f"{WINS} {EVIDENCE}."),
        (f"{WINS}; {LOSES} {EVIDENCE}.", f"{WINS}; {LOSES}. (t: more)"),
        (f"{WINS}; {LOSES}; {OPEN} {EVIDENCE}.", f"{WINS}; {LOSES}. (t: more)"),
        (f"{WINS}; {LOSES}; {OPEN}; {FAILED} {EVIDENCE}.", f"{WINS}; {FAILED}. (t: more)"),
    ],
)
def test_a_long_headline_keeps_whole_clauses_and_its_failures(sentence, shown):
    lines = fit_headline(sentence, 78).plain.splitlines()
    assert " ".join(lines) == shown and len(lines) == 2


def test_every_winner_is_named_before_the_size_of_any_lead():
    wins = [f"{name} is the lowest from n = 256, for keys = {name}" for name in ("few", "sorted")]
    lead = "8.2 to 1,300 times lower than the next"
    whole = f"{wins[0]}, {lead}, but 5.6 times higher than b at n = 4, k = 1; {wins[1]}, {lead}"
    shown = fit_headline(f"{whole} {EVIDENCE}.", 78).plain
    assert shown.replace("\n", " ") == f"{'; '.join(wins)}. (t: more)"


def test_a_preamble_never_stands_for_the_answer():
    lines = fit_headline(f"Both are in. {WINS}, {LOSES}, and {OPEN} or so.", 78).plain.splitlines()
    assert lines[0].startswith("Both are in. quick is") and lines[1].endswith("... (press t)")
