"""What the exit codes of another tool's runs say about them."""

from collections.abc import Collection

from tuiexp.design.status import FAILED, OK, TIMEOUT
from tuiexp.importers.options import ImportOptions, Unclear
from tuiexp.options import option
from tuiexp.text import listing

_SAT_ANSWERS = {"10", "20"}
_TIMED_OUT = "124"
"""That of the command `timeout`. Higher ones mean that a command did not start, or was killed."""


def exit_statuses(
    codes: Collection[str], where: str, options: ImportOptions, notes: list[str]
) -> dict[str, int]:
    """The status for each of the codes that occur in a file."""
    unsaid = sorted(set(codes) - options.meanings.keys() - {_TIMED_OUT}, key=lambda c: (len(c), c))
    answers = [code for code in unsaid if code in _SAT_ANSWERS]
    if answers and "0" in unsaid:
        what = f"exit status {answers[0]} may be an error or a SAT solver's answer"
        raise Unclear(where, what, "status", answers[0], ("ok", "failed"))
    # If every run ends alike, the tool was told to accept that, as hyperfine is by -i.
    shared = [code for code in unsaid if len(codes) == 1 and code.isdecimal() and int(code) < 124]
    accepted = [code for code in answers or shared if code != "0"]
    if accepted:
        notes.append(
            f"Exit status {listing(accepted)} counts as success, since no run exited with 0. If it "
            f"is an error, give {option('status', f'{accepted[0]}=failed')}."
        )
    if failed := [code for code in unsaid if code.isdecimal() and code not in ("0", *accepted)]:
        notes.append(
            f"Exit status {listing(failed)} counts as a failure, which keeps no values. To keep "
            f"them, give {option('status', f'{failed[0]}=ok')}."
        )
    usual = {"0": OK, _TIMED_OUT: TIMEOUT, **dict.fromkeys(accepted, OK), **options.meanings}
    return {code: usual.get(code, FAILED) for code in codes}
