"""Strips submissions and ideas down to what a system may see."""

from collections import Counter
from collections.abc import Mapping

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.tables.novelty import IDEAS
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import SUBMISSIONS
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output

ORIGINS = {"submission": (SUBMISSIONS, "submission_id", "deadline"), "idea": (IDEAS, "idea_id", "date")}


@step("Make the queries of {dataset}", is_quiet=True)
def make_queries(out: Output, dataset: str, kind: str, source: Artifact) -> None:
    table, id_column, cutoff = ORIGINS[kind]
    rows = source.read(table, [id_column, "title", "abstract", cutoff])
    out.write(
        QUERIES, rows.rename_columns({id_column: "query_id", cutoff: "cutoff"}), kind=kind, dataset=dataset
    )


def query_ids(queries: Artifact) -> list[str]:
    return queries.read(QUERIES, ["query_id"])["query_id"].to_pylist()


def refuse_shared_ids(queries: Mapping[str, Artifact]) -> None:
    """Labels and runs name a query by its id alone, so an id must mean one submission."""
    ids = {dataset: set(query_ids(artifact)) for dataset, artifact in queries.items()}
    for query_id, count in Counter(
        query_id for found in ids.values() for query_id in sorted(found)
    ).most_common(1):
        if count > 1:
            sections = " and ".join(f"[submissions.{dataset}]" for dataset in ids if query_id in ids[dataset])
            raise IdeationError(
                f"The submission '{query_id}' is in {sections}. Keep it in one, or give it another id."
            )
