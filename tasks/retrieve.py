"""One system's run on one dataset. Built in, plugged in or imported, it leaves through the same rules."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.progress import counted
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.retrieval.outside import PAPER_COLUMNS, run_retriever
from ideation_space_eval.retrieval.search import Hits, as_results
from ideation_space_eval.retrieval.systems import System, describe
from ideation_space_eval.rules import PriorWork, fitted_queries, keep_prior_work, pair_ids
from ideation_space_eval.scoring.measures import rank_run
from ideation_space_eval.sources.ids import respelt_pairs
from ideation_space_eval.sources.runs import read_run
from ideation_space_eval.tables.accounting import DROPOUTS, NOTICES
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.retrieval import RUNS, SYSTEMS, TRAINING_QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.tasks.handoffs import RESULTS
from ideation_space_eval.tasks.index import index
from ideation_space_eval.tasks.qrels import count_unknown_queries
from ideation_space_eval.tasks.queries import query_ids
from ideation_space_eval.tasks.shards import spread
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace

QUERIES_PER_SHARD = 250


def retrieve(workspace: Workspace, system: System, truth: GroundTruth, dataset: str, k: int) -> Artifact:
    row = describe(system)
    if "citations" in system.needs:  # a frozen ground truth has its own edges, whatever [corpus] says now
        row["uses_citations"] = len(truth.citations.read(CITATIONS, ["cited_id"])) > 0
    describe_system(workspace, system.name, row, truth.corpus.content_id)
    data = truth.datasets[dataset]
    indexes = index(workspace, system, truth, dataset, data.queries, data.own_versions)
    imported = None
    if system.run:
        imported = import_run(workspace, system)
        every_dataset = [other.queries for other in truth.datasets.values()]
        count_unknown_queries(workspace, system.name, "result", imported, every_dataset)
    return make_run(workspace, dataset, system, k, indexes, imported)


@step("Describe {name}", is_quiet=True)
def describe_system(out: Output, name: str, row: dict[str, object], corpus_id: str) -> None:
    out.write(SYSTEMS, [row], corpus_id=corpus_id)


@step("Read the run of {system.name}")
def import_run(out: Output, system: System) -> None:
    pq.write_table(read_run(system.run), out.folder / RESULTS)


@step("Retrieve with {system.name} for {dataset}")
def make_run(
    out: Output, dataset: str, system: System, k: int, indexes: Indexes, imported: Artifact | None
) -> None:
    if imported:
        results = pq.ParquetFile(imported.folder / RESULTS).read()
        results = respelt_pairs(results, indexes.corpus.read(PAPERS, ["paper_id"])["paper_id"], "score")
    elif system.plugin:
        papers, queries = indexes.corpus.read(PAPERS, PAPER_COLUMNS), indexes.queries.read(QUERIES)
        prior_work = PriorWork.of(papers, queries, indexes.own_versions.read(OWN_VERSIONS))
        results = run_retriever(system.plugin, papers, queries, prior_work, k)
    else:
        found = _search(out.workspace.cluster, system, indexes, k)
        paper_ids = indexes.corpus.read(PAPERS, ["paper_id"])["paper_id"]
        results = as_results(found, indexes.queries.read(QUERIES, ["query_id"])["query_id"], paper_ids)
    _write_run(out, dataset, system.name, k, results, indexes.corpus, indexes.queries, indexes.own_versions)
    own_versions = indexes.own_versions.read(OWN_VERSIONS)
    trained = fitted_queries(system.training_ids, query_ids(indexes.queries), own_versions)
    out.write(TRAINING_QUERIES, [{"query_id": query_id} for query_id in trained], system=system.name)


def _search(cluster: str | None, system: System, indexes: Indexes, k: int) -> list[Hits]:
    def rank(rows: slice) -> list[Hits]:
        return system.rank(indexes.search(system.input).of_queries(rows), k)

    if not cluster:
        return rank(slice(None))
    starts = range(0, len(query_ids(indexes.queries)), QUERIES_PER_SHARD)
    parts = spread(cluster, rank, [slice(start, start + QUERIES_PER_SHARD) for start in starts])
    return [hits for part in parts for hits in part]


@step("Carry over the run of {name} for {dataset}")
def carry_over_run(
    out: Output,
    dataset: str,
    name: str,
    run: Artifact,
    corpus: Artifact,
    queries: Artifact,
    own_versions: Artifact,
) -> None:
    """A stored run, under the rules of a newer ground truth."""
    results = run.read(RUNS, ["relation", "query_id", "doc_id", "score"])
    depth = pc.max(run.read(RUNS, ["rank"])["rank"]).as_py() or 0
    _write_run(out, dataset, name, depth, results, corpus, queries, own_versions)
    trained = run.read(TRAINING_QUERIES)
    out.write(TRAINING_QUERIES, trained.filter(pc.field("query_id").isin(query_ids(queries))))


def _write_run(
    out: Output,
    dataset: str,
    name: str,
    k: int,
    results: pa.Table,
    corpus: Artifact,
    queries: Artifact,
    own_versions: Artifact,
) -> None:
    if "relation" not in results.column_names:
        results = results.append_column("relation", pa.repeat("any", len(results)))
    papers = corpus.read(PAPERS, ["paper_id", "published"])
    kept, removed = keep_prior_work(results, papers, queries.read(QUERIES), own_versions.read(OWN_VERSIONS))
    run = rank_run(kept).filter(pc.field("rank") <= k)
    out.write(RUNS, run, system=name)
    dropouts = {"item_id": pair_ids(removed), "reason": removed["reason"]}
    out.write(DROPOUTS, dropouts, dataset=dataset, stage=f"retrieve {name}", item="result")
    facts = _shortfalls(run, query_ids(queries), k, removed["reason"].to_pylist())
    out.write(NOTICES, [{"notice": f"{name} on {dataset}: {'; '.join(facts)}."}] if facts else [])


def _shortfalls(run: pa.Table, queries: Sequence[str], k: int, reasons: list[str]) -> list[str]:
    lengths = Counter(run.filter(pc.field("relation") == "any")["query_id"].to_pylist())
    facts = [f"{counted(n, 'result')} removed as {reason}" for reason, n in sorted(Counter(reasons).items())]
    counts = {
        "had no results": sum(query not in lengths for query in queries),
        f"had fewer than {k} results": sum(length < k for length in lengths.values()),
    }
    return facts + [f"{counted(n, 'query', 'queries')} {fact}" for fact, n in counts.items() if n]
