"""Seeing that each revision runs its own code, and giving it the files that it lacks."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tuiexp.design.model import Design, Point
from tuiexp.design.revisions.revision import Revision
from tuiexp.errors import RunError
from tuiexp.files import file_hash, is_source
from tuiexp.options import option
from tuiexp.programs.command.set_up_products import overwritten_by_set_up
from tuiexp.programs.revisions.builds import Builds
from tuiexp.programs.revisions.extensions import missing_extension
from tuiexp.runner.dependencies import tracer
from tuiexp.runner.dependencies.attempts import Attempt
from tuiexp.runner.dependencies.call_log import Uses
from tuiexp.runner.dependencies.user_files import UserFiles, source_of
from tuiexp.store.file_record import Dependency, point_bits

_INSTALLED = re.compile(r"/(site-packages|dist-packages|node_modules)/([^/]+)")
_MOST_SUPPLIED = 10_000


class OwnCodeCheck:
    """Refuses a run in which two revisions would be measured on the same code."""

    def __init__(
        self, design: Design, points: Sequence[Point], builds: Builds, files: UserFiles
    ) -> None:
        self._points, self.builds, self._recipe, self._files = points, builds, builds.recipe, files
        self._baseline = design.program.revisions[0]
        self._is_command = bool(design.program.command)
        self._seen: dict[int, set[str]] = {}
        """For each point, the files that have been checked."""
        self._ran: set[str] = set()
        """The names in the repository of the files that any revision has used."""
        self._of_suite: dict[str, Uses] = {}
        """All that each commit has used. A benchmark may fail for a file missed while loading."""
        self._proven: set[str] = set()
        """The commits that were seen to use a file of their own."""

    def revision(self, point: int) -> Revision:
        return self.builds.by_name[str(self._points[point][0])]

    def dependencies(self, points: Iterable[int]) -> Iterator[Dependency]:
        """How the revisions of these points were built, and what they were given."""
        for point in points:
            if (commit := self.revision(point).commit) in self.builds.checkouts:
                bits = point_bits([point])
                yield Dependency(commit, "build", self.builds.fingerprints[commit], bits)
                for name, fingerprint in self.builds.supplied[commit].items():
                    yield Dependency(name, "supplied", fingerprint, bits)
        for name in sorted(self._changed_with_other_code()):
            path = os.path.relpath(self._recipe.root / name, self._recipe.directory)
            yield Dependency(path, "ambiguous")

    def folders(self, points: Iterable[int]) -> list[str]:
        """Where the trials of these points run, and where they must not."""
        own = (self.builds.checkouts.get(self.revision(point).commit) for point in points)
        return [*(str(checkout.folder) for checkout in own if checkout), str(self._recipe.root)]

    def _changed_with_other_code(self) -> set[str]:
        """The files that may be the benchmark, if they have changed along with code that ran."""
        recipe = self._recipe
        if not (recipe.unclassified and (named := recipe.unclassified & self._changed)):
            return set()
        given = self.builds.supplied.get(self._baseline.commit)
        others = self._changed - recipe.unclassified - self._of_benchmark
        # What a build has made may come from any source that is not run as it is.
        built = self._ran - recipe.newest.names - self._changed - {*(given or ())}
        sources = any(is_source(name) and not name.endswith(".py") for name in others)
        if given is None:
            return set()
        used = (named & self._ran) - given.keys()
        if others & self._ran or (built and sources) or len(used) > 1:
            return used
        return set()

    @cached_property
    def _of_benchmark(self) -> set[str]:
        """The changed files that every revision has in their newest version."""
        tops = self._recipe.benchmark
        return {name for name in self._changed if any(map(Path(name).is_relative_to, tops))}

    @cached_property
    def _changed(self) -> set[str]:
        return self._recipe.newest.changed_since(self._baseline.commit)

    def supply_missing(self, attempt: Attempt) -> bool:
        """Give each revision the files that it was seen to miss. False if there were none."""
        supplied = False
        for point, uses in self._trials(attempt):
            if checkout := self.builds.checkouts.get(commit := self.revision(point).commit):
                failure = attempt.failures.get(point)
                if self._recipe.design.program.benchmarks:
                    (earlier := self._of_suite.setdefault(commit, Uses())).inputs |= uses.inputs
                    earlier.written |= uses.written
                    uses = uses if failure is None else earlier
                names = self._missed(uses, checkout.folder, failure)
                if len(wanted := set(names)) <= _MOST_SUPPLIED:
                    supplied |= self.builds.supply(commit, sorted(wanted))
        return supplied

    def check(self, attempt: Attempt) -> None:
        """Raises RunError if a trial used the working tree or another revision's build."""
        for point, uses in self._trials(attempt):
            revision = self.revision(point)
            checkout = self.builds.checkouts.get(revision.commit)
            if not checkout or checkout.record.error:
                continue
            new = set(map(source_of, uses.opened)) - self._seen.setdefault(point, set())
            self._seen[point] |= new
            for path in sorted(new):
                self._check_file(revision, path, ran=(tracer.RUN, path) in uses.inputs)
            if new and (problem := missing_extension(self._recipe, checkout, self._seen[point])):
                raise RunError(problem)
            if point not in attempt.failures:
                self._require_own_file(revision)

    def _trials(self, attempt: Attempt) -> Iterator[tuple[int, Uses]]:
        """Untraced, all that was opened in a revision's folder is taken for its trials' doing."""
        for uses in attempt.trace.trials:
            for point in attempt.points if uses.point is None else [uses.point]:
                yield point, uses
        for point in attempt.points if attempt.untraceable else ():
            checkout = self.builds.checkouts.get(self.revision(point).commit)
            others = f"{self.builds.area}/"
            own = (
                p
                for p in attempt.read
                if not p.startswith(others) or (checkout and p.startswith(f"{checkout.home}/"))
            )
            yield point, Uses(point, {(tracer.READ, path): None for path in own})

    def _missed(self, uses: Uses, folder: Path, failure: str | None) -> Iterator[str]:
        """A trial that succeeded gets only the data in folders that it listed or looked for."""
        newest, words = self._recipe.newest, set(re.findall(r"\w+", failure or ""))
        for letter, path in uses.inputs:
            if not (real := Path(os.path.realpath(path))).is_relative_to(folder):
                continue
            name, absent = str(real.relative_to(folder)), not os.path.exists(path)
            if name.startswith(".git/"):
                continue
            if letter == tracer.SEARCH:
                for module in (os.path.normpath(f"{name}/{word}") for word in words):
                    if not (os.path.exists(folder / module) or newest.has(module)):
                        yield from self._source_files(f"{module}.py", module, folder=folder)
            elif absent and failure is not None and path not in uses.written:
                yield from self._source_files(name, folder=folder)
            elif (letter == tracer.LIST and name != "." and not any(real.iterdir())) or (
                absent and path not in uses.written and self._is_untracked_folder(name)
            ):
                yield from newest.under(name)

    def _is_untracked_folder(self, name: str) -> bool:
        is_folder = (self._recipe.root / name).is_dir()
        return is_folder and not any(
            one.startswith(f"{name}/") for one in self._recipe.newest.names
        )

    def _source_files(self, *names: str, folder: Path) -> Iterator[str]:
        for name in names:
            if self._recipe.newest.is_product(name) and not (folder / name).exists():
                raise RunError(
                    f"the trials need {name}, which git ignores, and which looks like the product "
                    f"of a build. Give the command that makes it as {option('setup')}, so that "
                    "each revision makes its own."
                )
            yield from self._recipe.newest.under(name)

    def _check_file(self, revision: Revision, path: str, *, ran: bool) -> None:
        recipe, checkout = self._recipe, self.builds.checkouts[revision.commit]
        real = Path(os.path.realpath(path))
        if path in checkout.record.overwritten:
            raise overwritten_by_set_up(os.path.relpath(path, checkout.folder))
        if real.is_relative_to(checkout.home):
            if real.is_relative_to(checkout.folder) or _package_of(path) in recipe.packages:
                self._ran.add(self._name_in_repository(real, checkout.folder))
            if self._is_its_own(revision, real):
                self._proven.add(revision.commit)
        elif real.is_relative_to(self.builds.area.parent):
            raise _foreign(revision, path, "another revision's", "Remove what leads there.")
        elif installed := _INSTALLED.search(path):
            if installed[2] in recipe.packages and installed[1] != "node_modules":
                remedy = f"Install each revision with {option('setup', 'pip install .')}."
                raise _foreign(revision, path, "an installed copy of the project", remedy)
        elif (name := recipe.name_of(real)) and self._files.is_own(str(real)):
            differs = name in recipe.newest.names and file_hash(real) != file_hash(
                checkout.folder / name
            )
            if differs or recipe.newest.is_product(name):
                remedy = "Reach it by a relative path, so that each revision finds its own."
                raise _foreign(revision, path, "in the working tree", remedy)
        elif ran and real.name == recipe.root.name and not real.name.startswith("python"):
            remedy = f"Build each revision with {option('setup')}, and run it as in ./{real.name}."
            raise _foreign(revision, path, "an installed copy of the project", remedy)
        elif self._is_shared_build(revision, path, ran=ran):
            remedy = "Have the set-up write inside the repository, by a relative path."
            raise _foreign(revision, path, "what the set-up of another revision wrote", remedy)

    def _name_in_repository(self, path: Path, folder: Path) -> str:
        """A file that the set-up has installed is known by the source that it is a copy of."""
        if not path.is_relative_to(folder) and (installed := _INSTALLED.search(str(path))):
            return os.path.join(
                self._recipe.packages[installed[2]], str(path)[installed.start(2) :]
            )
        return os.path.relpath(path, folder)

    def _is_its_own(self, revision: Revision, path: Path) -> bool:
        """Whether a file of a checkout is more than the benchmark that all revisions are given."""
        checkout, recipe = self.builds.checkouts[revision.commit], self._recipe
        if not path.is_relative_to(checkout.folder):
            return _package_of(str(path))[:1].isalpha() and path.suffix != ".pth"
        name = path.relative_to(checkout.folder)
        if recipe.design.program.benchmarks and not (is_source(name.name) or name.suffix == ".so"):
            return False  # pytest reads the project's configuration
        given = [
            *recipe.benchmark,
            ".git",
            *filter(self.builds.supplied[revision.commit].get, recipe.for_trials),
        ]
        return not any(map(name.is_relative_to, given))

    def _is_shared_build(self, revision: Revision, path: str, *, ran: bool) -> bool:
        """A download into a hidden cache is none, nor is a file that every set-up writes alike."""
        is_code = ran or path.endswith(".so")
        if not (self._recipe.command.setup and (is_code or self._files.is_own(path))):
            return False
        if self._files.is_hidden(path) and not is_code:
            return False
        own = self.builds.checkouts[revision.commit].record
        with suppress(OSError):
            if own.outside.get(path) != file_hash(Path(path)):
                changed = os.stat(path).st_ctime_ns
                others = (
                    one.record for one in self.builds.checkouts.values() if one.record is not own
                )
                return any(one.began <= changed <= one.ended for one in others)
        return False

    def _require_own_file(self, revision: Revision) -> None:
        """One rival may be a tool from elsewhere, so this waits for all of a revision's points."""
        if revision.commit in self._proven:
            return
        points = [index for index, point in enumerate(self._points) if point[0] == revision.name]
        if not self._is_command or all(point in self._seen for point in points):
            raise RunError(
                f"the trials of {revision.title} opened no file of that revision's own, so every "
                "revision would be measured on the same code. Name the program by a relative "
                f"path, such as ./bench, and build it with {option('setup')}."
            )


def _package_of(path: str) -> str:
    """The installed package that a file belongs to; empty if there is none."""
    return installed[2] if (installed := _INSTALLED.search(path)) else ""


def _foreign(revision: Revision, path: str, what: str, remedy: str) -> RunError:
    return RunError(
        f"{revision.title} would not be measured on its own code: its trials open {path}, which "
        f"is {what}. {remedy}"
    )
