"""What a stored run knows of the files that its trials used."""

from collections.abc import Iterable

from tuiexp.store.file_record import FILES, Dependency, FileRecord, checkout_file, read_file_record
from tuiexp.store.folder import Run
from tuiexp.store.upgrade import unobserved_dependencies


def stored_dependencies(run: Run) -> list[Dependency]:
    """The rows of a run's files.csv or, without that, as much as is known of its files."""
    rows = read_file_record(run.path)
    return unobserved_dependencies(run.design, run.environment()) if rows is None else rows


def files_read(dependencies: Iterable[Dependency]) -> dict[str, str]:
    """The hash of each file that the trials surely read, outside any revision's copy."""
    return {
        one.name: one.fingerprint
        for one in dependencies
        if one.kind == "contents" and one.certain and not checkout_file(one.name)
    }


def input_fingerprints(run: Run) -> dict[str, str]:
    return files_read(FileRecord(stored_dependencies(run)))


def lacks_code(run: Run) -> bool:
    """Whether its trials ran files of the user's, in a release that kept no copy of them."""
    runs_files = run.design.runs_users_code and not run.design.program.revisions
    return runs_files and not (run.path / FILES).exists()
