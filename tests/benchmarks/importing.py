"""Importing a million trials, as a program writes them and as spreadsheets save them."""

import numpy as np
import polars as pl
from figures import Figure, cost_of
from support import TUIEXP

ROWS = 1_000_000
FORMS = {
    "plain": {},
    "semicolons and decimal commas": {"separator": ";", "decimal_comma": True},
    "every cell quoted": {"quote_style": "always"},
}


def measure():
    row = np.arange(ROWS)
    frame = pl.DataFrame(
        {
            "algorithm": np.array(["merge", "quick"])[row % 2],
            "n": 2 ** (row // 2 % 10),
            "trial": row // 20 + 1,
            "status": np.full(ROWS, "ok"),
            "seconds": np.random.default_rng(1).lognormal(size=ROWS),
        }
    )
    for place, (form, options) in enumerate(FORMS.items()):
        frame.write_csv("data.csv", **options)
        cost = cost_of(*TUIEXP, "import", "data.csv", "--out", f"run{place}")
        detail = f"{cost.wall:.1f} s elapsed, {cost.memory / 1e6:.0f} MB"
        yield Figure(
            f"import 1 million rows, {form}", cost.cpu, "s of CPU", at_most=10, detail=detail
        )
