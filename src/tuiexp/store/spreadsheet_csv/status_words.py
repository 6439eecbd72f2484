"""The words that people and tools use for how a trial ended."""

import re

from tuiexp.design.status import FAILED, MEMOUT, OK, TIMEOUT, WRONG

NO_VALUE = ("na", "n/a", "#n/a", "nan", "null", "?")
"""What stands in a cell that has no value."""
_FINISHED = r"ok|success(ful)?|succeeded|completed?|finished|done|solved|pass(ed)?|correct"
_ANSWERS = r"(un)?sat(isfiable)?|optimal|optimum( found)?|(in)?feasible|unbounded"
_TIMED_OUT = (
    r"(cpu |wall )?time ?(outs?|limit( exceeded| reached)?)|timed ?out|out of time|t ?o|tle?|oot"
)
_FAILED = (
    r"fail(ed|ure)?|err(or)?|crash(ed)?|abort(ed)?|killed|segfault|segmentation fault|exception"
    r"|invalid|unsolved|dnf|run script error"
)
_OUT_OF_MEMORY = r"mem(ory)? ?(out|limit( exceeded| reached)?)|out of memory|m ?o|mle|oom"
_WRONG = r"incorrect|wrong( answer)?"
_NO_ANSWER = r"(starexec )?unknown|other|not applicable"
_PATTERNS = {
    OK: f"{_FINISHED}|{_ANSWERS}",
    TIMEOUT: _TIMED_OUT,
    MEMOUT: _OUT_OF_MEMORY,
    WRONG: _WRONG,
    FAILED: f"{_FAILED}|{_NO_ANSWER}",
}
_AMBIGUOUS = f"{_ANSWERS}|{_NO_ANSWER}"


def status_of(word: str) -> int | None:
    """The status that a cell stands for, such as TIMEOUT, T/O or "timeout (wallclock)"."""
    plain = _plain(word)
    return next((status for status, words in _PATTERNS.items() if re.fullmatch(words, plain)), None)


def is_only_a_status(word: str) -> bool:
    """Whether the word can't also describe an instance, as "unsat" or "unknown" can."""
    return status_of(word) is not None and not re.fullmatch(_AMBIGUOUS, _plain(word))


def _plain(word: str) -> str:
    """In lower case, without a detail in brackets or after a colon, and with spaces for marks."""
    stem = re.split(r"(?<=\w)\s*[(:]", word[:200].casefold(), maxsplit=1)[0]
    return " ".join(re.findall(r"\w+", stem.replace("_", " ")))
