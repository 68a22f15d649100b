"""Scoring a generated run from files, start-up included. Only ours adds intervals."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from side_by_side import OURS, PEERS, Rival, options, run, side_by_side

DEPTH, N_JUDGED = 1_000, 30
# Its command cannot parse a measure on Python 3.14, so this makes the same calls.
IR_MEASURES = """
import sys, ir_measures as im
measures = [measure @ k for measure in (im.R, im.nDCG, im.Success) for k in (10, 100)]
print(im.calc_aggregate(measures, im.read_trec_qrels(sys.argv[1]), im.read_trec_run(sys.argv[2])))
"""
RANX = """
import sys, ranx
measures = [f"{measure}@{k}" for measure in ("recall", "ndcg", "hit_rate") for k in (10, 100)]
qrels, run = ranx.Qrels.from_file(sys.argv[1], "trec"), ranx.Run.from_file(sys.argv[2], "trec")
print(ranx.evaluate(qrels, run, measures))
"""


def write_files(n_queries: int, qrels: Path, ranking: Path) -> None:
    generator = np.random.default_rng(0)
    with qrels.open("w") as labels, ranking.open("w") as results:
        for query in range(n_queries):
            papers = generator.choice(259_000, 2 * DEPTH, replace=False)
            judged = generator.choice(papers, N_JUDGED, replace=False)
            labels.writelines(f"q{query} 0 d{paper} {paper % 3}\n" for paper in judged)
            ranked = enumerate(papers[:DEPTH], 1)
            results.writelines(f"q{query} Q0 d{paper} {rank} {1 / rank:.8f} x\n" for rank, paper in ranked)


def command(*arguments: str | Path) -> Callable[[], str]:
    run(*arguments)  # ranx compiles on first use
    return partial(run, *arguments)


def main(queries: int, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        files = Path(folder, "qrels.txt"), Path(folder, "run.trec")
        write_files(queries, *files)
        commands = {
            "ideation score": (OURS / "ideation", "score", *files, "--k", "10,100"),
            "ir_measures": (PEERS / "python", "-c", IR_MEASURES, *files),
            "ranx": (PEERS / "python", "-c", RANX, *files),
        }
        rivals = {name: Rival(OURS, command, arguments) for name, arguments in commands.items()}
        side_by_side(f"Scoring {queries * DEPTH:,} rows", rivals, repeats)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--queries", type=int, default=1_000, help=f"how many, with {DEPTH:,} rows each")
    main(**vars(parser.parse_args()))
