"""The test of whether a scorer can tell that an idea exists already."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.novelty.exists import existence_board, twin_search, version_pairs
from ideation_space_eval.novelty.spec import Scorer
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.tables.accounting import DROPOUTS
from ideation_space_eval.tables.existence import EXISTENCE_LEADERBOARD, EXISTENCE_PAIRS, EXISTENCE_SCORES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output, read_all


@step("Pair {dataset} with its rewritten versions")
def pair_versions(out: Output, dataset: str, corpus: Artifact, queries: Artifact, versions: Artifact) -> None:
    own = versions.read(OWN_VERSIONS)
    columns = ["paper_id", "title", "abstract", "published"]
    batches = pq.ParquetFile(corpus.file(PAPERS)).iter_batches(columns=columns) if len(own) else ()
    papers = [pa.table(batch.filter(pc.is_in(batch["paper_id"], own["doc_id"]))) for batch in batches]
    pairs = version_pairs(queries.read(QUERIES), own, pa.concat_tables(papers)) if papers else []
    out.write(EXISTENCE_PAIRS, pairs)
    copied = set(own["query_id"].to_pylist()) - {pair["query_id"] for pair in pairs}
    dropouts = [{"item_id": query_id, "reason": "its version is a copy"} for query_id in copied]
    out.write(DROPOUTS, dropouts, dataset=dataset, stage="existence test", item="submission")


@step("Look for the versions of {dataset} with {scorer.name}", version=2)
def score_pairs(out: Output, dataset: str, scorer: Scorer, indexes: Indexes, paired: Artifact) -> None:
    pairs = paired.read(EXISTENCE_PAIRS)
    ids = pairs["query_id"].to_pylist()
    rows = pc.index_in(pairs["query_id"], pa.array(query_ids(indexes.queries))).to_numpy()
    search = twin_search(indexes.search(scorer.system.input), rows, pairs)
    existing, new = scorer.score(search, out.workspace).values.reshape(2, -1)
    columns = pa.table({"query_id": ids, "with_version": existing, "without_version": new})
    is_scored = np.isfinite(existing + new)  # not so where the version is the only prior work
    out.write(EXISTENCE_SCORES, columns.filter(is_scored), dataset=dataset, scorer=scorer.name)


@step("Rank the scorers by whether they find an existing idea")
def rank_scorers(out: Output, paired: Sequence[Artifact], scored: Mapping[str, Sequence[Artifact]]) -> None:
    pairs = read_all(paired, EXISTENCE_PAIRS)
    tables = {name: read_all(artifacts, EXISTENCE_SCORES) for name, artifacts in scored.items()}
    for table in tables.values():
        pairs = pairs.filter(pc.is_in(pairs["query_id"], table["query_id"]))
    scores = {}
    for name, table in tables.items():
        rows = table.take(pc.index_in(pairs["query_id"], table["query_id"]))
        scores[name] = np.column_stack([rows["with_version"], rows["without_version"]])
    out.write(EXISTENCE_LEADERBOARD, existence_board(pairs, scores) if len(pairs) else [])
