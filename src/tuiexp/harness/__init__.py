"""The code that runs trials in a worker process, in the Python of the project under test.

It needs only the standard library of CPython 3.10 or later. `generators` and `compiled` use NumPy
and numba, and are imported only for a function that takes `rng` or is compiled.
"""
