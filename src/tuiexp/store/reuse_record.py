"""reuse.toml: the run whose trials a run takes over, and the runs that measured them."""

from dataclasses import asdict, dataclass
from pathlib import Path

from tuiexp.design.file import document_text, read_document
from tuiexp.design.toml_fields import TomlFields
from tuiexp.files import replace_file
from tuiexp.store.folder import Run

REUSE = "reuse.toml"


@dataclass(frozen=True)
class Origin:
    """A run that measured some of the trials of one that reuses them. Its times are its own."""

    run: str
    """The name of its folder."""
    started: str
    reference_seconds: float
    """The machine's speed meanwhile, as in `State`; 0 if unknown."""
    jobs: int
    """How many trials were timed at once."""


@dataclass(frozen=True)
class ReuseRecord:
    """What a run was asked to reuse."""

    source: Path
    redo: str
    """A condition on the trials that are to be run again; empty for none."""
    origins: tuple[Origin, ...]
    """Those of the source, oldest first. The last is the source itself."""


def write_reuse_record(run: Run, record: ReuseRecord) -> None:
    origins = list(map(asdict, record.origins))
    document = {"source": str(record.source), "redo": record.redo, "sittings": origins}
    replace_file(run.path / REUSE, document_text(document))


def read_reuse_record(run: Run) -> ReuseRecord | None:
    """None for a run that was not asked to reuse another."""
    if not (run.path / REUSE).exists():
        return None
    top = TomlFields(read_document(run.path / REUSE, limit=None), [])
    listed = top.raw.get("sittings")
    tables = listed if isinstance(listed, list) else []
    origins = (_origin(TomlFields(table, [])) for table in tables if isinstance(table, dict))
    return ReuseRecord(Path(top.text("source") or ""), top.text("redo") or "", tuple(origins))


def own_origin(run: Run) -> Origin:
    """The origin of the trials that a run has measured itself."""
    environment = run.environment()
    started, jobs = str(environment.get("started", "")), len(environment.get("cores", ())) or 1
    return Origin(run.name, started, run.state().reference_seconds, jobs)


def read_origins(run: Run) -> list[Origin]:
    """A run's origins, in the order of the column `sitting`; none if it reuses no run."""
    record = read_reuse_record(run)
    return [*record.origins, own_origin(run)] if record else []


def _origin(fields: TomlFields) -> Origin:
    return Origin(
        fields.text("run") or "",
        fields.text("started") or "",
        fields.number("reference_seconds", 0) or 0.0,
        fields.whole("jobs", 1) or 1,
    )
