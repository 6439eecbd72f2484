import os
import random
from contextlib import closing

import numpy as np
import pytest

from tuiexp.design.model import Trace
from tuiexp.harness.results import TrialError
from tuiexp.programs.command import captured_output, spawn_server
from tuiexp.programs.command.captured_output import CapturedOutput
from tuiexp.programs.command.output_search import OutputReader
from tuiexp.programs.command.output_trace import printed_trace, timed_lines

FILLER = "yes 'c searching' | head -n 1500000"


def test_the_last_value_is_found_in_the_middle_of_long_output(trials):
    [found] = trials(
        f"""
        shell = true
        command = '''echo cost=900; {FILLER}; echo cost=5; {FILLER}; (echo n 7; {FILLER}) >&2'''
        verify = "grep -c -x cost=5 {{output}}"
        indicators = ["cost", "n"]
        patterns.n = '^n (\\d+)'
        """
    )
    assert (found["status"], found["cost"], found["n"]) == ("ok", 5, 7)


@pytest.fixture
def captured(monkeypatch):
    """Stores output as the server does, in pieces of 256 bytes, of which 8 are kept in order."""
    for module in (captured_output, spawn_server):
        monkeypatch.setattr(module, "PIECE_BYTES", 256)
    monkeypatch.setattr(captured_output, "_OVERLAP", 64)
    monkeypatch.setattr(captured_output, "_MOST_PIECES", 8)
    with closing(CapturedOutput(whole=True)) as stream:
        capture = spawn_server.Capture(*stream.storage)

        def store(data):
            capture.total = 0
            os.write(capture.sink, data)
            while capture.drain():
                pass
            stream.total = capture.total
            return stream

        yield store
        for descriptor in (capture.source, capture.sink, capture.null):
            os.close(descriptor)


def test_pieces_give_what_the_whole_output_gives_or_else_an_error(captured):
    rng = random.Random(1)
    reader = OutputReader(["cost", "n"], {"n": r"^nodes\n(\d+)$"}, optional=["n"])
    kinds = ["c" * 17, "cost={}", "nodes\n{}", "subcost={}"]
    refused = 0
    for _ in range(500):
        lines = rng.choices(kinds, [40, 1, 1, 9], k=rng.randrange(220))
        data = "\n".join(line.format(rng.randrange(10**6)) for line in lines).encode()
        try:
            assert reader.read(captured(data), b"") == reader.read(data, b"")
        except TrialError as error:
            assert len(data) > 9 * 256 and "too long" in str(error)
            refused += 1
    assert 0 < refused < 200


def test_a_trace_keeps_the_points_and_times_of_every_piece(captured):
    lines = [f"cost={1000 - n}\n".encode() for n in range(200)]
    totals, nanoseconds = np.cumsum(list(map(len, lines))), np.arange(1, 201) * 10**9
    stream = timed_lines(captured(b"".join(lines)), totals, nanoseconds)
    points = printed_trace(Trace("cost"), {}, [stream])
    assert np.column_stack(points).tolist() == [[n + 1, 1000 - n] for n in range(200)]
