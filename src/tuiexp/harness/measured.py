"""The names of the indicators that the harness measures."""

WALL, CPU = "wall_time", "cpu_time"
CLOCKS = (CPU, WALL)
FIRST_CALL, REPEATED_CALL = "first_call_time", "repeated_call_time"
LOOP_COUNT = "loops"
RESIDENT, PEAK = "max_rss", "peak_memory"
