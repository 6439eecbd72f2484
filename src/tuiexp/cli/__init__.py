"""The `tuiexp` command. Subcommands import what they need only when they run."""

import atexit
import os
import sys


def main() -> None:
    """Run the command. Ctrl-C ends it without a traceback, even in the middle of an import."""
    interrupted = False
    status: list[object] = []
    atexit.register(_exit_at_once, status)  # the first to be registered is the last to run

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    try:
        import signal

        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, interrupt)
        _open_standard_streams()
        from tuiexp.start_up import defer_collection

        defer_collection()
        from tuiexp.cli.group import tuiexp

        tuiexp(prog_name="tuiexp")
    except SystemExit as ending:
        status.append(ending.code)
        raise
    except (Exception, KeyboardInterrupt):
        # A compiled module that is interrupted while it loads raises another error instead.
        if not interrupted:
            raise
        sys.exit("Aborted!")  # as click ends an interrupted command


def _exit_at_once(status: list[object]) -> None:
    """Skip taking every module apart, which is a tenth of a short command's time."""
    if status and isinstance(status[0], int):
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except (OSError, ValueError):
            return  # Python reports it
        os._exit(status[0])


def _open_standard_streams() -> None:
    """A stream that was closed at the start would lend its number to a lock or a worker's pipe."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 - it lasts as long as we do
