"""The user's Python or numba functions as a program, as far as their source describes them."""
