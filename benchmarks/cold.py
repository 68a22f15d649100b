"""A whole cold evaluation of real papers, start-up included, beside BEIR's of `dense` alone.

Both read one BEIR folder, and have the model on disk. BEIR knows no dates, so neither applies cut-offs.
"""

import csv
import json
import lzma
import shutil
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
from side_by_side import OURS, PEERS, Rival, options, run, side_by_side

CONFIG = """
[corpus]
files = ["../beir"]
no_cutoff = true

[submissions.iclr]
files = ["../beir"]

[labels.model]
files = ["../beir"]

[retrieval]
systems = ["dense", "facet-union"]
"""
RECALL = "select value from retrieval_leaderboard where (system, measure, k) = ('dense', 'recall', 30)"
BEIR = """
import sys
from beir.datasets.data_loader import GenericDataLoader
from beir.retrieval.evaluation import EvaluateRetrieval
from beir.retrieval.models import SentenceBERT
from beir.retrieval.search.dense import DenseRetrievalExactSearch

corpus, queries, qrels = GenericDataLoader(sys.argv[1]).load("test")
search = DenseRetrievalExactSearch(SentenceBERT(sys.argv[2]), batch_size=32)
evaluation = EvaluateRetrieval(search, k_values=[3, 9, 10, 30, 90])
print(evaluation.evaluate(qrels, evaluation.retrieve(corpus, queries), evaluation.k_values)[2]["Recall@30"])
"""


def write_beir(data: Path, n_papers: int, folder: Path) -> int:
    """Relevant papers fill at most a fifth of the corpus. Returns the number of queries that they answer."""
    with (data / "labels" / "model-labelled.csv").open(encoding="utf-8") as file:
        labels = (row for row in csv.DictReader(file) if (row["relation"], row["relevance"]) == ("any", "1"))
        pairs = [(row["query_id"], row["doc_id"]) for row in islice(labels, n_papers // 5)]
    asked, relevant = map(set, zip(*pairs, strict=True))
    papers, queries, n_others = [], [], n_papers - len(relevant)
    for path in sorted(data.glob("corpus/papers-*.parquet")):  # in shuffled order
        for batch in pq.ParquetFile(path).iter_batches(1000, columns=["paper_id", "title", "abstract"]):
            for row in batch.to_pylist():
                if row["paper_id"] in relevant or (n_others := n_others - 1) >= 0:
                    papers.append({"_id": row["paper_id"], "title": row["title"], "text": row["abstract"]})
    for path in sorted(data.glob("submissions/*.jsonl.xz")):
        with lzma.open(path) as lines:
            rows = (row for row in map(json.loads, lines) if row["id"] in asked)
            queries += [{"_id": row["id"], "text": f"{row['title']} {row['abstract']}"} for row in rows]
    write_lines(folder / "corpus.jsonl", map(json.dumps, papers))
    write_lines(folder / "queries.jsonl", map(json.dumps, queries))
    qrels = [("query-id", "corpus-id", "score"), *((*pair, "1") for pair in pairs)]
    write_lines(folder / "qrels" / "test.tsv", map("\t".join, qrels))
    return len(queries)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def ours(workspace: Path) -> Callable[[], str]:
    def work() -> str:
        shutil.rmtree(workspace, ignore_errors=True)
        write_lines(workspace / "ideation.toml", [CONFIG])
        return run(OURS / "ideation", "run", "--workspace", workspace)

    return work


def beir(folder: Path, model: Path) -> Callable[[], str]:
    run(PEERS / "python", "-c", BEIR.partition("\n\n")[0])  # a first import compiles bytecode
    return lambda: run(PEERS / "python", "-c", BEIR, folder, model)


def main(data: Path, papers: int, repeats: int) -> None:
    from ideation_space_eval.config.systems import DEFAULT_MODEL
    from ideation_space_eval.encoding.spec import DEFAULT_REVISION, download

    model = download(DEFAULT_MODEL, DEFAULT_REVISION)
    with TemporaryDirectory() as scratch:
        folder, workspace = Path(scratch, "beir"), Path(scratch, "workspace")
        n_queries = write_beir(data, papers, folder)
        printed = side_by_side(
            f"A cold evaluation of {papers:,} papers and {n_queries} queries",
            {
                "ideation run: dense and facet-union": Rival(OURS, ours, (workspace,)),
                "BEIR: dense": Rival(PEERS, beir, (folder, model)),
            },
            repeats,
        )
        table = run(OURS / "ideation", "sql", RECALL, "--format", "csv", "--workspace", workspace)
    recalls = (float(text.split()[-1]) for text in (table, printed["BEIR: dense"]))
    print("  Recall@30 of dense: ours {:.3f}, BEIR's {:.3f}".format(*recalls))


if __name__ == "__main__":
    parser = options(__doc__, repeats=1)
    parser.add_argument("data", type=Path, help="the folder of the real data")
    parser.add_argument("--papers", type=int, default=20_000, help="the size of the corpus")
    main(**vars(parser.parse_args()))
