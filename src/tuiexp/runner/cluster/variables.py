"""Environment variables on a cluster: trials get the runner's in place of those that Dask sets.

Dask's nanny sets a hash seed, thread counts and a threshold of malloc for its worker. Trials would
inherit them, and so give other counts and times than they do locally.
"""

import os
from collections.abc import Mapping

from dask import config


def runner_variables() -> dict[str, str]:
    """The runner's own values of the variables that a nanny sets. No others travel."""
    return {name: os.environ[name] for name in _set_by_nanny() if name in os.environ}


def trial_environment(from_runner: Mapping[str, str]) -> dict[str, str]:
    """This worker's environment, with the runner's values in place of the nanny's."""
    replaced = _set_by_nanny()
    kept = {name: text for name, text in os.environ.items() if name not in replaced}
    return {**kept, **from_runner}


def _set_by_nanny() -> set[str]:
    return {"PYTHONHASHSEED", *config.get("distributed.nanny.pre-spawn-environ")}
