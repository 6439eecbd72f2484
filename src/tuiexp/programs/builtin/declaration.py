"""What the built-ins' declarations have in common."""

from importlib import import_module
from pathlib import Path

from tuiexp.design.model import Design
from tuiexp.programs.interface import Program, Session

_HERE = Path(__file__).parent


class BuiltIn(Program):
    """A program declared in its folder's __init__.py, beside a session.py with `open_session`."""

    def sources(self) -> list[Path]:
        folder = _HERE / type(self).__module__.rpartition(".")[2]
        return [_HERE / "compiling.py", *sorted(folder.glob("*.py"))]

    def open(self, design: Design) -> Session:
        session: Session = import_module(f"{type(self).__module__}.session").open_session(design)
        return session
