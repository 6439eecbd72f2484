"""The keys of a design that measures a command."""

from collections.abc import Mapping

from tuiexp.design.model import Command, CommandLine
from tuiexp.design.toml_fields import TomlFields

COMMAND_KEYS = (
    *("setup", "prepare", "cleanup", "stdin", "exit_codes", "environment", "patterns"),
    *("shell", "verify", "keep_output"),
)


def _template(top: TomlFields, key: str) -> CommandLine | None:
    raw = top.raw.get(key)
    if isinstance(raw, list) and raw and all(type(word) in (str, int, float) for word in raw):
        return tuple(map(str, raw))
    if isinstance(raw, str) and raw.strip():
        return raw
    top.wrong(key, "a command", "Give a line of text, or a list of arguments.")
    return None


def read_build(top: TomlFields, command: Command | None) -> CommandLine | None:
    """The `setup` that builds each revision of a function."""
    return _template(top, "setup") if "revisions" in top.raw and not command else None


def read_command(top: TomlFields, racing: bool) -> Command | None:
    if "command" not in top.raw and ("program" in top.raw or not racing):
        for key in COMMAND_KEYS:
            if key in top.raw and not (key == "setup" and "revisions" in top.raw):
                top.report(key, "only a command can use this", "Remove it, or give a command.")
        return None
    if "program" in top.raw or (racing and "command" in top.raw):
        other = "a program" if "program" in top.raw else "a factor named command"
        top.report("command", f"there is also {other}", "Keep one of the two.")
    raw = top.raw.get("exit_codes", [0])
    codes = raw if isinstance(raw, list) else [raw]
    if not codes or not all(type(code) is int and 0 <= code < 256 for code in codes):
        top.report("exit_codes", "these must be numbers from 0 to 255", "Write [0, 10, 20].")
        codes = [0]
    return Command(
        run=_template(top, "command"),
        setup=_template(top, "setup"),
        prepare=_template(top, "prepare"),
        cleanup=_template(top, "cleanup"),
        stdin=top.text("stdin"),
        exit_codes=tuple(codes),
        environment=top.text_table("environment"),
        patterns=_patterns(top.table("patterns")),
        shell=bool(top.flag("shell")),
        verify=_template(top, "verify"),
        keep_output=bool(top.flag("keep_output")),
    )


def _patterns(table: TomlFields) -> dict[str, str | Mapping[str, str]]:
    patterns: dict[str, str | Mapping[str, str]] = {}
    for name, raw in table.raw.items():
        if raw and isinstance(raw, Mapping):
            patterns[name] = table.text_table(name)
        elif (text := table.text(name)) is not None:
            patterns[name] = text
    return patterns
