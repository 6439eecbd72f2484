"""The short cuts of start-up give what the ordinary imports give, and leave those working."""

import subprocess
import sys

import pytest


def passes(code):
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_special_functions_are_scipys_own_without_the_rest_of_it():
    passes("""
import sys
from tuiexp import special
stdtrit = special.stdtrit
assert "scipy.special" not in sys.modules and "numpy.testing" not in sys.modules
assert special.logsumexp([0.0]) == 0  # which only the whole package has
import scipy.special, scipy.stats
assert stdtrit is scipy.special.stdtrit
assert scipy.stats.t.ppf(0.9, 3) == stdtrit(3, 0.9)
""")


def test_a_package_is_imported_whole_if_its_core_has_moved_or_a_thread_could_see_the_stand_in():
    passes("""
import sys, threading
from tuiexp.start_up import import_core
assert import_core("json", "decoder").__name__ == "json.decoder" and "json" not in sys.modules
assert import_core("json", "moved").loads("1") == 1
threading.Thread(target=threading.Event().wait, daemon=True).start()
assert import_core("tomllib", "_parser").__name__ == "tomllib"
""")


def test_deferred_collection_goes_on_by_itself():
    passes("""
import gc
from tuiexp.start_up import defer_collection
usual = gc.get_threshold()
defer_collection()
assert gc.get_threshold() > usual
many = [[] for _ in range(600_000)]
assert gc.get_threshold()[0] == usual[0] and not gc.callbacks
""")
