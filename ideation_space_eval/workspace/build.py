"""The record of a published build: which artifact plays which part. Paths in it survive a move."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, PlainSerializer, PlainValidator, ValidationError, ValidationInfo

from ideation_space_eval.tables.ground_truth import GROUND_TRUTH, QRELS
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.workspace.artifacts import Artifact, read_all
from ideation_space_eval.workspace.content import values_digest
from ideation_space_eval.workspace.files import atomic, digest
from ideation_space_eval.workspace.layout import Workspace


def _reopen(value: Any, info: ValidationInfo) -> Artifact:
    artifact = value if isinstance(value, Artifact) else Artifact.open(Path(info.context or "") / value)
    if artifact is None:
        raise ValueError(f"{value} is missing or damaged")
    return artifact


# Saved as its folder's name, and reopened under the folder given as the validation context.
Stored = Annotated[Artifact, PlainValidator(_reopen), PlainSerializer(lambda artifact: artifact.folder.name)]


class Dataset(BaseModel):
    submissions: Stored
    queries: Stored
    own_versions: Stored
    references: Stored
    candidates: Stored
    qrels: dict[str, Stored] = {}  # by label set


class GroundTruth(BaseModel):
    corpus: Stored
    citations: Stored
    titles: Stored
    datasets: dict[str, Dataset]
    artifacts: list[Stored] = []  # these and all others that went into it

    @property
    def content_id(self) -> str:
        """A hash of all that a score depends on, beside the system. A published build has it on record."""
        if recorded := read_all(self.artifacts, GROUND_TRUTH)["content_id"].to_pylist():
            return recorded[0]
        datasets = {
            name: [
                values_digest(data.queries, QUERIES, ["query_id", "title", "abstract", "cutoff"]),
                values_digest(data.own_versions, OWN_VERSIONS, ["query_id", "doc_id"]),
                {
                    label_set: values_digest(qrels, QRELS, ["relation", "query_id", "doc_id", "relevance"])
                    for label_set, qrels in data.qrels.items()
                },
            ]
            for name, data in self.datasets.items()
        }
        return digest(
            values_digest(self.corpus, PAPERS, ["paper_id", "title", "abstract", "published"]),
            values_digest(self.citations, CITATIONS, ["citing_id", "cited_id"]),
            datasets,
        )


class PositionIndex(BaseModel):
    """What `ideation position` searches."""

    system: str  # whose vectors they are
    space: str  # shows whether that name still means the same encoder and heads
    papers: Stored
    words: Stored
    views: list[Stored]
    existence_board: Stored | None


class Results(BaseModel):
    """What the last evaluation's systems and scorers made. No label affects it."""

    corpus: Stored
    queries: dict[str, Stored]  # by dataset
    runs: dict[str, dict[str, Stored]]  # by dataset, then system
    depth: int
    position: PositionIndex | None = None
    artifacts: list[Stored] = []  # the runs and all else


class Build(BaseModel):
    build_id: str
    database_stamp: tuple[int, int]  # shows which file it describes, and whether a client has changed that
    ground_truth: GroundTruth
    results: Results | None
    summary: str = ""  # what the run printed

    def announce(self, workspace: Workspace) -> None:
        """Call it before its database is renamed into place, so that this one rename publishes both."""
        if last := Build.last(workspace):
            last.save(workspace)  # a kill may have left it as the announcement
        self._write(workspace.next_build)

    def save(self, workspace: Workspace) -> None:
        self._write(workspace.last_build)
        workspace.next_build.unlink(missing_ok=True)

    @classmethod
    def last(cls, workspace: Workspace) -> Build | None:
        """The published one. None before the first build, or once part of the cache has been deleted."""
        announced = cls._read(workspace.next_build, workspace)
        if announced and announced.database_stamp == stamp_of(workspace.database):
            return announced
        return cls._read(workspace.last_build, workspace)

    def _write(self, file: Path) -> None:
        with atomic(file) as partial:
            partial.write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def _read(cls, file: Path, workspace: Workspace) -> Build | None:
        try:
            return cls.model_validate_json(file.read_bytes(), context=workspace.artifacts)
        except FileNotFoundError, ValidationError:
            return None


def stamp_of(database: Path) -> tuple[int, int]:
    """The file's size and time, which a rename keeps."""
    if not database.exists():
        return 0, 0
    status = database.stat()
    return status.st_size, status.st_mtime_ns
