"""Starting, loading and analysing runs, for the command line, the screens and users' scripts.

`designs`, `run_names`, `running` and `analyzer` serve all three. `race` turns a race into a
design, and judges its end. The other modules are what a script sees.
"""
