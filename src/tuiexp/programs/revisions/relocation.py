"""Leading a revision's commands to its own copy, wherever they would reach the working tree."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from tuiexp.design.model import COMMAND_FACTOR, Argument, Command
from tuiexp.design.model.program import STEPS, step_setting
from tuiexp.design.revisions.revision import REVISION_FACTOR
from tuiexp.programs.command.template import DOUBLED_BRACES
from tuiexp.programs.revisions.checkout import Checkout
from tuiexp.programs.revisions.python_environment import ProjectPython, site_of

_TEMPLATES = ("run", "setup", "prepare", "cleanup", "teardown", "verify", "stdin", "environment")
_TEMPLATE_SETTINGS = (COMMAND_FACTOR, *map(step_setting, STEPS))
_PYTHON_PROGRAM = re.compile(r"(/[^\s'\"]*/bin)/([\w.-]+)")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "NODE_PATH", "CLASSPATH", "PERL5LIB")


class Relocation:
    """The paths and the variables of one checkout."""

    def __init__(
        self, root: Path, directory: Path, checkout: Checkout, python: ProjectPython | None
    ) -> None:
        self._root, self._directory, self._checkout = root, directory, checkout
        self.directory = checkout.folder / directory.relative_to(root)
        kept = [str(user_cache_path("tuiexp").resolve()), *([python.prefix] if python else [])]
        self._moves = {str(root): str(checkout.folder)}
        self._moves |= {path: path for path in kept if path.startswith(f"{root}/")}
        self._programs = python and os.path.dirname(python.executable)
        starts = "|".join(map(re.escape, sorted(self._moves, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w./])({starts})(?![\w.-])")

    def text(self, text: str) -> str:
        """The text with each path into the working tree moved."""
        return self._pattern.sub(lambda found: self._moves[found[0]], text)

    def template(self, template: Any) -> Any:
        """A command's template, or a table or a list of them, with its paths moved."""
        if isinstance(template, str):
            moved = self._pattern.sub(lambda found: _plain(self._moves[found[0]]), template)
            return _PYTHON_PROGRAM.sub(self._own_program, moved)
        if isinstance(template, Mapping):
            return {name: self.template(one) for name, one in template.items()}
        return template and tuple(map(self.template, template))

    def settings(self, settings: Mapping[str, Argument]) -> dict[str, Argument]:
        """A point's settings, as the command of its revision takes them."""
        return {
            name: self.template(value) if name in _TEMPLATE_SETTINGS else value
            for name, value in settings.items()
            if name != REVISION_FACTOR
        }

    def command(self, command: Command, import_folders: list[str]) -> Command:
        moved = replace(
            command, **{key: self.template(getattr(command, key)) for key in _TEMPLATES}
        )
        own = {name: _plain(text) for name, text in self.variables(import_folders).items()}
        return replace(moved, environment={**own, **moved.environment})

    def variables(self, import_folders: list[str]) -> dict[str, str]:
        """The variables that would otherwise lead back. Python looks in `import_folders` too."""
        found = {name: self._search_path(name) for name in _SEARCH_PATHS}
        if import_folders:
            own = (str(self._checkout.folder / name) for name in import_folders)
            found["PYTHONPATH"] = os.pathsep.join(filter(None, (found["PYTHONPATH"], *own)))
        if site_of(environment := self._checkout.environment):
            found["VIRTUAL_ENV"] = found["UV_PROJECT_ENVIRONMENT"] = str(environment)
            found["PATH"] = f"{environment}/bin{os.pathsep}{found['PATH']}"
        found["PWD"] = str(self.directory)  # as in a Makefile's $(PWD)
        return {name: text for name, text in found.items() if text != os.environ.get(name, "")}

    def _own_program(self, found: re.Match[str]) -> str:
        """A program of the project's Python environment becomes that of the revision's."""
        own = self._checkout.environment / "bin" / found[2]
        return _plain(str(own)) if found[1] == self._programs and own.exists() else found[0]

    def _search_path(self, name: str) -> str:
        entries = []
        for entry in filter(None, os.environ.get(name, "").split(os.pathsep)):
            real = os.path.realpath(self._directory / entry)
            entries.append(entry if (moved := self.text(real)) == real else moved)
            if moved != real and name == "PATH":  # it may hold tools that git ignores
                entries.append(entry)
        return os.pathsep.join(entries)


def _plain(text: str) -> str:
    """The text as a template without placeholders."""
    return text.translate(DOUBLED_BRACES)
