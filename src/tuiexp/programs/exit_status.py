"""How a process ended, in words."""

import signal


def describe_exit(code: int) -> str:
    """`code` is an exit status, or minus the signal that ended it."""
    if code >= 0:
        return f"exited with status {code}"
    cause = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"was ended by signal {-code} ({signal.strsignal(-code)}){cause}"
