"""Self-organizing sequential search under Zipf requests."""

from collections.abc import Mapping
from typing import Any

from tuiexp.design.indicator import CPU_TIME, WALL_TIME, Indicator
from tuiexp.design.model import Design
from tuiexp.harness.session import Session
from tuiexp.programs.builtin.declaration import BuiltIn
from tuiexp.programs.builtin.list_search.names import RULES
from tuiexp.programs.interface import Parameter


class ListSearch(BuiltIn):
    """The declaration of the built-in program list-search."""

    name = "list-search"
    shares_rounds = True
    help = (
        "Self-organizing list search: what does request m cost?\n"
        "A list of n keys starts in random order. Each request is for key k with probability "
        "proportional to k^-skew, costs the key's position, and lets the rule reorder the list. "
        "The three cost indicators all estimate the mean cost of request m. "
        "Times are those of serving m requests by sequential search."
    )
    method = (
        "The costs come from a simulation that never searches: it draws a trial's requests once "
        "for every rule and m that shares them, and runs mtf and transpose on 64 lists at a time "
        "where n is at most 255. The results are exactly the same without these shortcuts, and on "
        "any processor."
    )
    counting = (
        "Positions count from 1. The three costs use the list as m - 1 requests left it, so at m = "
        "1 they describe the initial random order. Times come from a separate, textbook search for "
        "each of m requests, and leave out drawing them."
    )
    limits = (
        "A design that measures time, or sets `timeout` or `agree`, simulates each trial "
        "separately, which is many times slower. Requests are independent: there is no locality of "
        "reference."
    )
    parameters = (
        Parameter(
            "rule",
            "algorithm",
            str,
            "mtf",
            "mtf moves the key to the front, transpose one place forward, count ahead of keys "
            "requested less often; static is the best fixed order",
            choices=RULES,
        ),
        Parameter("n", "instance", int, 50, "number of keys in the list", 1, 10**7),
        Parameter("m", "instance", int, 1001, "number of requests", 1, 10**12),
        Parameter("skew", "instance", float, 1.0, "Zipf exponent; 0 is uniform", 0, 20),
        Parameter("r", "environment", int, 10, "requests that sampled_cost averages", 1, 10**9),
    )
    indicators = (
        Indicator(
            "list_cost", "", "expected cost of a request, summed over the list", better="lower"
        ),
        Indicator(
            "sampled_cost",
            "",
            "mean cost of r further requests, without reordering",
            better="lower",
            sharper="list_cost",
        ),
        Indicator(
            "request_cost", "", "cost of request m itself", better="lower", sharper="list_cost"
        ),
        CPU_TIME,
        WALL_TIME,
    )

    def memory(self, settings: Mapping[str, Any]) -> int:
        return 80 * int(settings["n"])

    def open(self, design: Design) -> Session:
        from tuiexp.programs.builtin.list_search.session import ListSearchSession

        return ListSearchSession(design)


PROGRAM = ListSearch()
