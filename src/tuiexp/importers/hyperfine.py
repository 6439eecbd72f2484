"""The JSON of `hyperfine --export-json`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from tuiexp.design.indicator import MAX_RSS, WALL_TIME
from tuiexp.design.model import COMMAND_FACTOR
from tuiexp.design.status import FAILED, OK
from tuiexp.importers.factor_columns import as_words, column_of, typed
from tuiexp.importers.json_node import JsonNode
from tuiexp.importers.measurements import ImportedTrials, Measurements, chosen_indicators
from tuiexp.store.rows import ORDER

Parameters = Mapping[str, str]
_EMPTY = "(empty)"


def read_hyperfine(export: JsonNode, wanted: Sequence[str]) -> ImportedTrials:
    results = export["results"].entries()
    times = [_times(result) for result in results]
    sizes = [len(runs) for runs in times]
    result_of = np.repeat(np.arange(len(results)), sizes)
    parameters = [_parameters(result) for result in results]
    factors = {}
    names = list(dict.fromkeys(name for given in parameters for name in given))
    commands = _commands([result["command"].text() or _EMPTY for result in results], parameters)
    if len(set(commands)) > 1 or not names:
        heading = "template" if COMMAND_FACTOR in names else COMMAND_FACTOR
        factors[heading] = column_of(as_words(commands), result_of)
    for name in names:
        words = [given.get(name) or _EMPTY for given in parameters]
        factors[name] = column_of(typed(words), result_of)
    values = {WALL_TIME: np.concatenate(times)}
    if wanted and all(result.has("memory_usage_byte") for result in results):
        peaks = [_per_run(r["memory_usage_byte"], n) for r, n in zip(results, sizes, strict=True)]
        values[MAX_RSS] = np.array([peak.number() for runs in peaks for peak in runs])
    status = [s for r, size in zip(results, sizes, strict=True) for s in _statuses(r, size)]
    found = Measurements(
        export.file,
        factors,
        chosen_indicators(values, wanted),
        np.array(status, np.uint8),
        extras={ORDER: np.arange(1.0, len(status) + 1)},
    )
    if names and len(set(commands)) == 1 and commands[0]:
        found.notes.append(f"The command is {commands[0]}")
    if len(results) > 1:
        found.notes.append(
            "hyperfine runs each command in a block of its own, so a drift in the machine's "
            "speed looks like a difference between commands."
        )
    return found.imported("hyperfine")


def _times(result: JsonNode) -> list[float]:
    if not result.has("times") and result.has("mean"):
        what = "this holds only summaries, not the times of single runs"
        raise result.problem(what, "Import the file as hyperfine's --export-json wrote it.")
    return [time.number() for time in result["times"].entries()]


def _per_run(node: JsonNode, runs: int) -> list[JsonNode]:
    if len(entries := node.entries()) != runs:
        raise node.problem(f"this has {len(entries)} entries for {runs} times")
    return entries


def _statuses(result: JsonNode, runs: int) -> list[int]:
    """Old versions record no exit codes. A run that a signal ended has null."""
    if not result.has("exit_codes"):
        return [OK] * runs
    codes = _per_run(result["exit_codes"], runs)
    return [FAILED if code.value is None or code.number() else OK for code in codes]


def _parameters(result: JsonNode) -> Parameters:
    if result.has("parameter"):  # old versions had one, and kept no name for it
        return {"parameter": result["parameter"].text()}
    return {
        name: result["parameters"][name].text() for name in sorted(result["parameters"].table())
    }


def _commands(commands: Sequence[str], parameters: Sequence[Parameters]) -> list[str]:
    """Each result's command with its placeholders back in, so that it is one level throughout.

    hyperfine runs the commands in one order at every setting of the parameters.
    """
    settings = [tuple(given.items()) for given in parameters]
    turns = _occurrences(settings)
    by_turn: dict[int, list[tuple[str, Parameters]]] = {}
    for turn, command, given in zip(turns, commands, parameters, strict=True):
        by_turn.setdefault(turn, []).append((command, given))
    templates = {turn: _template(uses) for turn, uses in by_turn.items()}
    if max(turns) == 1:
        return [templates[1] or ""] * len(commands)
    names = [templates[turn] or command for turn, command in zip(turns, commands, strict=True)]
    # A command may be measured against itself, and the two are still rivals.
    repeats = _occurrences(list(zip(names, settings, strict=True)))
    return [name if n == 1 else f"{name} ({n})" for name, n in zip(names, repeats, strict=True)]


def _occurrences(items: Sequence[object]) -> list[int]:
    """For each item, how often it has come so far."""
    seen: Counter[object] = Counter()
    counts = []
    for item in items:
        seen[item] += 1
        counts.append(seen[item])
    return counts


def _template(uses: Sequence[tuple[str, Parameters]]) -> str | None:
    """A value may occur by chance too, as in `gzip -1 file1`, so several uses are tried."""
    candidates = [uses[0][0]]
    for command, given in (*uses[:10], *uses[-10:]):
        candidates.append(_swapped(command, {v: f"{{{name}}}" for name, v in given.items() if v}))
    for template in candidates:
        filled = (
            _swapped(template, {f"{{{n}}}": v for n, v in given.items()}) for _, given in uses
        )
        if all(text.strip() == command for text, (command, _) in zip(filled, uses, strict=True)):
            return template
    return None


def _swapped(text: str, changes: Mapping[str, str]) -> str:
    pattern = "|".join(map(re.escape, sorted(changes, key=len, reverse=True)))
    return re.sub(pattern, lambda found: changes[found[0]], text) if changes else text
