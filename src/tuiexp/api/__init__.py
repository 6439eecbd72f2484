"""Starting, loading and analysing runs, for the command line, the screens and users' scripts.

`designs`, `run_names`, `running` and `analyzer` serve all three. `racing` and the `race_` modules
turn a race into a design. The other modules are what a script sees.
"""
