"""Choices that outlast the interface."""

import tomllib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from platformdirs import user_config_path

from tuiexp.files import replace_file
from tuiexp.render.capabilities import STYLES


@dataclass
class Preferences:
    """The user's choices, kept in their configuration folder."""

    plot_style: str = STYLES[0]

    @classmethod
    def load(cls) -> "Preferences":
        try:
            stored = tomllib.loads(_file().read_text("utf-8-sig"))
        except (OSError, ValueError):
            return cls()
        style = stored.get("plot_style")
        return cls(style) if style in STYLES else cls()

    def save(self) -> None:
        """Write them. In a read-only home, the choices hold until the interface ends."""
        import tomli_w

        with suppress(OSError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            replace_file(_file(), tomli_w.dumps(asdict(self)), durable=False)


def _file() -> Path:
    return user_config_path("tuiexp") / "preferences.toml"
