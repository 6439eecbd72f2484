import random
import sys
from types import ModuleType, SimpleNamespace

import pytest

from tuiexp.harness.isolation.module_state import ModuleState

SOURCE = """
import collections, dataclasses, enum, functools, io, logging, pathlib, random, re, sys, threading
from random import shuffle
import numpy as np

LOG, LOCK, PATTERN = logging.getLogger("x"), threading.Lock(), re.compile("a")
HERE, OUT, KIND = pathlib.Path("."), sys.stdout, np.dtype(int)
NUMBER, NESTED, MEMBERS = 1, {"a": ([1, 2], {"b": 0})}, {1, 2}
QUEUE, COUNTS, BYTES = collections.deque([1]), collections.Counter("ab"), bytearray(2)
GRID, OBJECTS = np.zeros((3, 4))[:, ::2], np.array([[1], None], object)
RANDOM, RNG, LEGACY = random.Random(1), np.random.default_rng(1), np.random.RandomState(1)

class Colour(enum.Enum):
    RED = 1

@dataclasses.dataclass
class Stats:
    steps: int = 0
    registry = {}

    def add(self, seen=[]):
        seen.append(1)

class Slim:
    __slots__ = ("value",)

def counter():
    count = 0
    def tick():
        nonlocal count
        count += 1
    return tick

@functools.cache
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)

STATS, SLIM, tick = Stats(), Slim(), counter()
FULL, STREAM = Slim(), io.StringIO("text")
FULL.value = 1
"""
RESTORABLE = [
    *("NUMBER = 1.0", "NEW = 1", "del NUMBER", "NESTED['a'][0].reverse()", "MEMBERS.add(3)"),
    *("NESTED['a'][1]['c'] = NESTED['a'][1].pop('b')", "QUEUE.rotate(); QUEUE.append(2)"),
    *("COUNTS['a'] += 1", "BYTES[0] = 1", "GRID[2, 1] = -0.0", "OBJECTS[0].append(2)"),
    *("RANDOM.random()", "RNG.random()", "LEGACY.normal()", "STATS.steps += 1", "STATS.add()"),
    *("Stats.registry[1] = 1", "Stats.extra = 1", "tick()", "tick.calls = 1", "fib(10)"),
    *("SLIM.value = []", "FULL.value = 2"),
]
HARMLESS = [
    *("LOG.debug('x')", "with LOCK: PATTERN.match('a')", "str(HERE / 'a')", "shuffle([1, 2])"),
    *("Colour(1), Stats(), repr(STATS)", "NESTED['a'][0].sort()", "GRID.sum(); GRID[0] = 0"),
]


@pytest.fixture
def module(monkeypatch):
    made = ModuleType("users_module")
    monkeypatch.setitem(sys.modules, made.__name__, made)
    exec(SOURCE, vars(made))
    return made


def snapshot(module):
    return ModuleState(SimpleNamespace(own_modules=lambda: [module], reseeded=tuple))


def test_each_kind_of_change_is_seen_and_undone(module):
    state = snapshot(module)
    for change in RESTORABLE:
        exec(change, vars(module))
        assert state.changed(), change
        assert state.restore() and not state.changed(), change


def test_any_mixture_of_changes_is_undone(module):
    state, chooser = snapshot(module), random.Random(1)
    seen = "NUMBER, NESTED, MEMBERS, QUEUE, COUNTS, BYTES, GRID, OBJECTS, STATS, Stats.registry"
    before = repr(eval(seen, vars(module)))
    for _ in range(20):
        for change in chooser.sample(RESTORABLE, 6):
            exec(change, vars(module))
        assert state.restore() and repr(eval(seen, vars(module))) == before
    assert module.RANDOM.random() == random.Random(1).random()


def test_using_libraries_and_reading_data_change_nothing(module):
    state = snapshot(module)
    for use in HARMLESS:
        exec(use, vars(module))
        assert not state.changed(), use


def test_a_change_that_cannot_be_undone_is_reported(module):
    state = snapshot(module)
    module.STREAM.read()
    assert state.changed() and not state.restore()
