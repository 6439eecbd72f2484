"""A working design for each of the four kinds of question."""

from collections.abc import Mapping
from typing import NamedTuple

from tuiexp.design.document import Document


class DesignTemplate(NamedTuple):
    """A working design for one kind of question."""

    asks: str
    method: str
    document: Document

    @property
    def help(self) -> str:
        return f"{self.asks} {self.method}"


TEMPLATES: Mapping[str, DesignTemplate] = {
    "assessment": DesignTemplate(
        "Which factors matter?",
        "A low and a high level of each factor, to rank their effects.",
        {
            "question": "Which parameters matter most to the cost of a search?",
            "program": "list-search",
            "indicators": ["list_cost"],
            "trials": 200,
            "factors": {
                "rule": ["mtf", "transpose"],
                "n": [20, 80],
                "m": [100, 1000],
                "skew": [0.5, 1.5],
            },
            "outputs": {"views": ["effects", "summary"]},
        },
    ),
    "horse-race": DesignTemplate(
        "Which rival wins?",
        "Rivals on the same inputs, until the comparison is decided.",
        {
            "question": "Which sort makes the fewest comparisons?",
            "program": "sorting",
            "indicators": ["comparisons"],
            "trials": 1000,
            "factors": {"algorithm": ["merge", "heap", "quick"]},
            "fixed": {"n": 1000},
            "stop": {"decided": True},
            "outputs": {"views": ["compare", "summary"]},
        },
    ),
    "fitting": DesignTemplate(
        "What are a formula's coefficients?",
        "Evenly spaced sizes and many trials, to fit the formula under Outputs.",
        {
            "question": "Insertion sort makes a n^2 + b n comparisons. What are a and b?",
            "program": "sorting",
            "indicators": ["comparisons"],
            "trials": 500,
            "factors": {"n": "50..500 step 50"},
            "fixed": {"algorithm": "insertion"},
            "outputs": {"formula": "a * n^2 + b * n", "views": ["growth", "summary"]},
        },
    ),
    "modelling": DesignTemplate(
        "How does the cost grow?",
        "Sizes that double over a wide range, to tell growth laws apart.",
        {
            "question": "How do merge sort's comparisons grow with n?",
            "program": "sorting",
            "indicators": ["comparisons"],
            "trials": 50,
            "factors": {"n": "64..65536 x2"},
            "fixed": {"algorithm": "merge"},
            "outputs": {"views": ["growth", "summary"]},
        },
    ),
}
