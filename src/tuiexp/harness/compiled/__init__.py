"""Running numba functions in a compiled loop. Importing a module of this package loads numba."""
