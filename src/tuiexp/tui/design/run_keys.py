"""The form's fields that say where to run. They are edited as keys are, but are in no design."""

from tuiexp.design.keys.key import Key, grouped
from tuiexp.design.keys.types import flag, text, whole

WHERE_TO_RUN = grouped(
    "Where to run",
    Key(
        "run.jobs",
        whole(1),
        "Jobs",
        "Worker processes on this machine. Timed trials that run side by side slow each other. "
        "It is not saved in the design.",
        unset="every core, or 1 if timed",
    ),
    Key(
        "run.scheduler",
        text(),
        "Cluster",
        "The address of a Dask scheduler that you trust: tcp://host:8786. It is not saved in the "
        "design.",
        unset="none: this machine",
    ),
    Key(
        "run.wait",
        flag(),
        "Take turns",
        "A timed run waits for your other timed runs on this machine. It is not saved in the "
        "design.",
        default=True,
    ),
)
