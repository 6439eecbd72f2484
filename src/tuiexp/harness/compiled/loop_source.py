"""The source code of the loop that runs a numba function's trials."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import types

from tuiexp.errors import RunError, match_name
from tuiexp.harness.batch import DEADLINE, DONE, STARTED
from tuiexp.harness.measured import CLOCKS, CPU, WALL
from tuiexp.harness.results import EXACT_LIMIT, Outputs, inexact, missing
from tuiexp.harness.trial_keys import DISCARDED

_LOOP = """
def loop(progress, values, answers, times, point, trials, keys, words, state, rng, masks, loops,
         function, {columns}):
    for row in range(progress[{DONE}], len(point)):
        now = nanoseconds(MONOTONIC)
        if now > progress[{DEADLINE}] and row:
            break
        progress[{STARTED}] = now
        if len(masks):
            seed_state(numpy_state(), (keys[row] >> np.uint64(32)) ^ masks[0])
            seed_state(random_state(), (keys[row] >> np.uint64(32)) ^ masks[1])
        {seeding}
        {loading}
        {start}
        result = {call}
        {repeating}
        {stop}
        {storing}
        progress[{DONE}] = row + 1
"""
_RESEED = f"""state[0], state[1], state[2] = words[row, 0], words[row, 1], words[row, 2]
        state[3], state[4] = 1, 0
        for _ in range({DISCARDED}):
            rng.random()"""
_REWIND = "state[0], state[1], state[2], state[3], state[4] = seeded"
_PROVIDED = {"rng": "rng", "seed": "np.int64(keys[row] >> np.uint64(33))", "trial": "trials[row]"}


_PLAIN = types.Integer | types.Float | types.Boolean


@dataclass(frozen=True)
class Storing:
    """The part of the loop that stores a trial's result."""

    lines: list[str]
    times_itself: bool
    """Whether the result may hold a time of its own."""
    answer_type: type


def storing_code(wanted: Outputs, result: Any) -> Storing | None:
    """The code that stores a result of this numba type, or None if it needs Python to read it."""
    if isinstance(result, types.Generator):  # Python consumes it
        return None
    found, lines = _outputs(wanted, result)
    needed = {*wanted.indicators, *wanted.reported} - {*CLOCKS, *wanted.filled_later}
    if not all(name in found and isinstance(found[name][1], _PLAIN) for name in needed):
        return None
    for column, name in enumerate(wanted.indicators):
        if name in wanted.filled_later and name not in found:
            continue
        source, kind = found.get(name, (name, types.float64))
        if isinstance(kind, types.Integer) and name != wanted.agree:
            whole = f"np.{types.unliteral(kind)}(np.float64({source}))"
            large = f"abs(np.float64({source})) >= {EXACT_LIMIT}"
            lines.append(f"if {large} and {whole} != {source}: raise TrialError({inexact(name)!r})")
        message = f"'{name}' is not a finite number"
        lines.append(f"values[row, {column}] = {source}")
        lines.append(f"if not np.isfinite(values[row, {column}]): raise TrialError({message!r})")
    answer_type: type = np.float64
    if wanted.answer:
        source, kind = found[wanted.answer]
        answer_type = np.dtype(str(types.unliteral(kind))).type
        lines.append(f"answers[row] = {source}")
    return Storing(lines, not found.keys().isdisjoint(CLOCKS), answer_type)


def _outputs(wanted: Outputs, result: Any) -> tuple[dict[str, tuple[str, Any]], list[str]]:
    """The expression and type of each output in the result, and any lines that must come first."""
    lines = []
    # To numba, a dict whose values differ in type is a kind of named tuple.
    if isinstance(result, types.BaseNamedTuple | types.LiteralStrKeyDict):
        fields = dict(zip(result.fields, result.types, strict=True))
        access = "result.{}" if isinstance(result, types.BaseNamedTuple) else "result[{!r}]"
        spelled = {n: match_name(n, fields) for n in (*wanted.indicators, *wanted.reported)}
        found = {n: (access.format(key), fields[key]) for n, key in spelled.items() if key}
        for name in set(wanted.reported) - set(found):
            raise RunError(missing(name, list(fields)))
    elif isinstance(result, types.DictType) and result.key_type == types.unicode_type:
        found = {name: (f"result[{name!r}]", result.value_type) for name in wanted.reported}
        for name in wanted.reported:
            message = f"the trial gave no '{name}'"
            lines.append(f"if {name!r} not in result: raise TrialError({message!r})")
        for name in sorted(wanted.filled_later & set(wanted.indicators)):
            cell = f"values[row, {wanted.indicators.index(name)}]"
            lines.append(f"if {name!r} in result: {cell} = result[{name!r}]")
        for name in sorted(set(CLOCKS) & set(wanted.indicators)):
            found[name] = f"result[{name!r}] if {name!r} in result else {name}", types.float64
    else:
        found = dict.fromkeys(wanted.bare if isinstance(result, _PLAIN) else (), ("result", result))
    return found, lines


def loop_source(
    kinds: dict[str, np.dtype[Any]],
    noise: Collection[str],
    provided: Sequence[str],
    indicators: Collection[str],
    storing: Storing,
    *,
    timed: bool,
) -> str:
    """The loop's source. Only checked names reach it, as literals: levels arrive in arrays.

    The function is given what is `provided`, and then the parameters in `kinds`.
    """
    loading, arguments = [], [_PROVIDED[name] for name in provided]
    for index, (name, kind) in enumerate(kinds.items()):
        value = f"column{index}[{'row' if name in noise else 'point[row]'}]"
        loading.append(f"given{index} = {f'str({value})' if kind.kind == 'U' else value}")
        arguments.append(f"given{index}")
    call = f"call(function, ({''.join(f'{argument}, ' for argument in arguments)}))"
    seeding = [_RESEED] if "rng" in provided else []
    repeating = []
    if timed and not storing.times_itself:
        # Every call gets the same random numbers.
        rewind = f"{_REWIND}; " if "rng" in provided else ""
        seeding.append("seeded = state[0], state[1], state[2], state[3], state[4]")
        repeating = [f"for _ in range(loops - 1): {rewind}result = {call}"]
    clocks = [name for name in CLOCKS if timed or name in indicators]
    clock = {CPU: "nanoseconds(PROCESS)", WALL: "nanoseconds(MONOTONIC)"}
    parts = {
        "seeding": seeding,
        "loading": loading,
        "start": [f"{name}_start = {clock[name]}" for name in clocks],
        "repeating": repeating,
        "stop": [
            f"{name} = ({clock[name]} - {name}_start) / 1e9 / loops" for name in reversed(clocks)
        ],
        "storing": [f"times[0], times[1] = {WALL}, {CPU}"] * timed + storing.lines,
    }
    return _LOOP.format(
        DONE=DONE,
        STARTED=STARTED,
        DEADLINE=DEADLINE,
        columns=", ".join(f"column{index}" for index in range(len(kinds))),
        call=call,
        **{name: "\n        ".join(lines) for name, lines in parts.items()},
    )
