"""What follows from the tracer's log, which is exact about who used which file."""

import os
from functools import lru_cache
from pathlib import Path

from tuiexp.files import file_hash, file_stamp
from tuiexp.runner.dependencies import tracer
from tuiexp.runner.dependencies.attempts import Attempt, changed_during_run, rewritten_input
from tuiexp.runner.dependencies.call_log import Uses
from tuiexp.runner.dependencies.known_files import KnownFiles
from tuiexp.runner.dependencies.user_files import UserFiles
from tuiexp.store.file_record import Kind

Input = tuple[str, Kind]


class TracedEvidence:
    """Finds the inputs and the outputs of traced trials."""

    def __init__(self, known: KnownFiles, files: UserFiles, *, command: bool) -> None:
        self._known, self._files, self._command = known, files, command
        self.rewritten_alike: set[str] = set()
        """The inputs that trials touch or open for writing, and leave as they were."""
        self._unsettled: dict[str, object] = {}
        """The stamp of each new input that changed while a trial was using it."""

    def note_outputs(self, attempt: Attempt) -> set[str]:
        """Record what the trials wrote, and give all such paths. Raises RunError at a rewrite."""
        changed: set[str] = set()
        for uses in attempt.trace.trials:
            for path in sorted(filter(self._files.is_own, uses.written)):
                former = uses.former.get(path) if path in uses.opened else None
                if former and former == file_hash(Path(path)):
                    self.rewritten_alike.add(path)
                elif attempt.saw_change(path):
                    changed.add(path)
                    self._note_output(path, uses)
        return changed

    def inputs(self, attempt: Attempt, written: set[str]) -> list[tuple[Uses, list[Input]]]:
        """Each trial's inputs. One that changed meanwhile makes the attempt suspect."""
        found = [(uses, self._inputs(uses, written)) for uses in attempt.trace.trials]
        for path, kind in {one for _, inputs in found for one in inputs}:
            has_gone = kind == "contents" and not os.path.exists(path)
            if not (has_gone or os.path.isfile(path)) or self._known.get(path, kind):
                continue
            ours = self._known.is_output(path) or path in self.rewritten_alike
            if attempt.saw_change(path) and not ours:
                self._suspect(path, attempt)
        return found

    def _note_output(self, path: str, uses: Uses) -> None:
        known, name = self._known, self._known.states.name(path)
        is_state = path in uses.prepared or self._files.is_hidden(path)
        if path in uses.rewritten and not is_state:
            raise rewritten_input(name, command=self._command)
        earlier = known.get(path)
        if earlier and earlier.certain and not (is_state or known.is_output(path)):
            return  # it is another trial's input, so its contents must stay the same
        if os.path.lexists(path) or earlier or known.get(path, "status"):
            known.add_output(path)

    def _inputs(self, uses: Uses, written: set[str]) -> list[Input]:
        programs = (path for letter, path in uses.inputs if letter == tracer.RUN)
        interpreters = filter(None, map(self._interpreter, programs))
        paths = [*uses.inputs, *((tracer.RUN, path) for path in interpreters)]
        found = dict.fromkeys(filter(None, (self._files.dependency(*use) for use in paths)))

        def counts(path: str, kind: Kind) -> bool:
            if path in written and path in uses.written:
                return False
            if kind != "status":
                return os.path.exists(path) or path not in written
            is_output = path in written or self._known.is_output(path)
            return not (is_output or (path, "contents") in found)

        return [one for one in found if counts(*one)]

    def _interpreter(self, program: str) -> str | None:
        """What a script's first line names. The kernel opens that without a system call."""
        if not self._files.is_own(program):
            return None
        self._known.touched.add(program)
        return _interpreter_of(program, file_stamp(Path(program)))

    def _suspect(self, path: str, attempt: Attempt) -> None:
        stamp = file_stamp(Path(path))
        if self._unsettled.get(path, ()) == stamp:  # its time is merely ahead of this machine's
            return
        if path in attempt.suspects:
            raise changed_during_run(self._known.states.name(path))
        self._unsettled[path] = stamp
        attempt.new_suspects.add(path)


@lru_cache(maxsize=256)
def _interpreter_of(script: str, _stamp: object) -> str | None:
    try:
        with open(script, "rb") as file:
            line = file.readline(256)
    except OSError:
        return None
    words = line[2:].split() if line.startswith(b"#!") else []
    return os.fsdecode(words[0]) if words and words[0].startswith(b"/") else None
