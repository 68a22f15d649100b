"""Scoring a generated run of a million rows from files, start-up included. Only ours adds intervals."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from side_by_side import side_by_side

N_QUERIES, DEPTH, N_JUDGED = 1_000, 1_000, 30
BIN = Path(sys.executable).parent
RANX = """
import sys, ranx
measures = [f"{measure}@{k}" for measure in ("recall", "ndcg", "hit_rate") for k in (10, 100)]
qrels, run = ranx.Qrels.from_file(sys.argv[1], "trec"), ranx.Run.from_file(sys.argv[2], "trec")
print(ranx.evaluate(qrels, run, measures))
"""


def write_files(qrels: Path, run: Path) -> None:
    generator = np.random.default_rng(0)
    with qrels.open("w") as labels, run.open("w") as results:
        for query in range(N_QUERIES):
            papers = generator.choice(259_000, 2 * DEPTH, replace=False)
            judged = generator.choice(papers, N_JUDGED, replace=False)
            labels.writelines(f"q{query} 0 d{paper} {paper % 3}\n" for paper in judged)
            ranked = enumerate(papers[:DEPTH], 1)
            results.writelines(f"q{query} Q0 d{paper} {rank} {1 / rank:.8f} x\n" for rank, paper in ranked)


def command(*arguments: str | Path) -> Callable[[], object]:
    run = partial(subprocess.run, arguments, check=True, capture_output=True)
    run()  # ranx compiles on first use
    return run


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        files = Path(folder, "qrels.txt"), Path(folder, "run.trec")
        write_files(*files)
        measures = [f"{measure}@{k}" for measure in ("R", "nDCG", "Success") for k in (10, 100)]
        side_by_side(
            f"Scoring {N_QUERIES * DEPTH:,} rows",
            {
                "ideation score": partial(command, BIN / "ideation", "score", *files, "--k", "10,100"),
                "ir_measures": partial(command, BIN / "ir_measures", *files, *measures),
                "ranx": partial(command, sys.executable, "-c", RANX, *files),
            },
        )
