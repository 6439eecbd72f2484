"""Starting, loading and analysing runs, for the command line, the screens and users' scripts.

`designs`, `running` and `analyzer` serve all three. The other modules are what a script sees.
"""
