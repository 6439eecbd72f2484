"""The ways of choosing a run's trials, each in a folder of its own.

A folder's `__init__.py` declares a `Strategy`: its keys, its checks, and its answers to what other
code asks. Its `policy.py` makes the decisions while a run goes on, and says how the run ended.
"""

from tuiexp.strategies.best_rival import BestRival
from tuiexp.strategies.bisection import Bisection
from tuiexp.strategies.crossover import Crossover
from tuiexp.strategies.fixed_size import FixedSize
from tuiexp.strategies.precision import Precision
from tuiexp.strategies.race import Race
from tuiexp.strategies.regression_check import RegressionCheck
from tuiexp.strategies.tuning import Tuning

STRATEGIES = (Tuning, Race, RegressionCheck, Bisection, BestRival, Crossover, Precision, FixedSize)
"""A design has the first that it asks for, or else the last."""
