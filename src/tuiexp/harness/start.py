"""The script that starts a worker, in a Python where tuiexp need not be installed.

Any version of Python can parse it, so that one which is too old can say so.
"""

import os
import sys

_HERE = os.path.dirname(os.path.realpath(__file__))
TOO_OLD = 86
"""The exit status of a Python that can't run the harness."""


def _register_package():  # type: ignore[no-untyped-def]
    """Make `tuiexp` importable, but none of the packages that are installed beside it."""
    import importlib.util

    file = os.path.join(os.path.dirname(_HERE), "__init__.py")
    spec = importlib.util.spec_from_file_location("tuiexp", file)
    assert spec and spec.loader
    sys.modules["tuiexp"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


# A process that multiprocessing spawns runs this file again, and may need `tuiexp.clocks`.
if __name__ in ("__main__", "__mp_main__"):
    if sys.version_info < (3, 10) or sys.implementation.name != "cpython":
        sys.stderr.write(sys.version.split()[0])
        sys.exit(TOO_OLD)
    if sys.path[:1] == [_HERE]:
        del sys.path[0]
    _register_package()  # type: ignore[no-untyped-call]

if __name__ == "__main__":
    from tuiexp.harness.worker import main

    main()
