"""The files that trials depend on, learnt by watching the trials run.

`tracer` sees exactly which files a worker's processes use. It slows each use down, so it sees
only warm-ups and untimed trials. `inotify` sees which files anybody opens near the design, at
almost no cost. `observer` draws the conclusions, and `changes` applies them to a stored run.
"""
