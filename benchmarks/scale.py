"""Each stage's CPU time and peak memory, on generated data: python benchmarks/scale.py FOLDER

It runs `ideation run` twice: on all the submissions with a generated run, then on a few of them with the
built-in systems and generated vectors in the cache. Times are real and scores are not. Linux only.
"""

import argparse
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.roles import WEIGHTS
from ideation_space_eval.encoding.stored import StoredTexts
from ideation_space_eval.retrieval.lexical import STOP_WORDS
from ideation_space_eval.retrieval.systems import configured_systems
from ideation_space_eval.workspace.layout import Workspace

BATCH, REFERENCES, SHARD, DEPTH = 10_000, 47, 2_048, 90
CONFIG = """
corpus = {{ files = ["papers.parquet"], citations = ["citations.parquet"] }}
submissions.generated = {{ files = ["{}.parquet"], deadline = 2026-01-01 }}
labels.evidence.labeller = "evidence"
retrieval.systems = {}
{}
"""


class Prose:
    """Words by Zipf's law. The commonest are real; the tail has no end, so the vocabulary keeps growing."""

    def __init__(self, rng: np.random.Generator) -> None:
        known = set(filter(str.isalpha, pq.read_table(WEIGHTS)["feature"].to_pylist())) - STOP_WORDS
        self.rng, self.common = rng, pa.array([*sorted(STOP_WORDS), *rng.permutation(sorted(known))])

    def words(self, count: int) -> pa.Array:
        size, is_rare = len(self.common), self.rng.random(count, np.float32) < 0.1
        ranks = (size ** self.rng.random(count, np.float32)).astype(np.int32) - 1
        rare = (size * (1 + self.rng.pareto(0.9, is_rare.sum()))).clip(max=1e9).astype(np.int64)
        letters = (rare[:, None] * 2_654_435_761 // 26 ** np.arange(8) % 26 + ord("a")).astype(np.uint8)
        ranks[is_rare] = size + np.arange(len(rare))
        return pa.concat_arrays([self.common, pa.array(letters.view("S8")[:, 0], pa.string())]).take(ranks)

    def lists(self, count: int, mean: int, parts) -> pa.ListArray:
        offsets = np.r_[0, (1 + self.rng.poisson(mean - 1, count)).cumsum()]
        return pa.ListArray.from_arrays(offsets, parts(offsets[-1]))

    def phrases(self, count: int, n_words: int = 22) -> pa.Array:
        return pc.ascii_capitalize(pc.binary_join(self.lists(count, n_words, self.words), " "))

    def texts(self, count: int, n_sentences: int) -> pa.Array:
        return pc.binary_join(self.lists(count, n_sentences, self.phrases), ". ")

    def papers(self, first: int, count: int) -> pa.Table:
        columns = {
            "paper_id": pc.binary_join_element_wise("p", pa.arange(first, first + count).cast("string"), ""),
            "title": self.phrases(count, 10),
            "abstract": self.texts(count, 8),
            "published": np.datetime64("2005-01-01") + self.rng.integers(7_300, size=count),
            "authors": self.lists(count, 4, lambda n: pc.ascii_title(self.phrases(n, 2))),
        }
        return pa.table(columns)

    def submission(self, number: int, citable: pa.Table) -> dict[str, object]:
        """Three references in five are in the corpus, and each is cited twice. A review names one."""
        cited = citable.take(self.rng.integers(len(citable), size=REFERENCES)).to_pylist()
        for paper, title in zip(cited, self.phrases(REFERENCES * 2 // 5, 10).to_pylist(), strict=False):
            paper["title"] = title
        markers = [f"{paper['authors'][0].split()[-1]} et al., {paper['published'].year}" for paper in cited]
        paragraphs = zip(self.texts(2 * REFERENCES, 3).to_pylist(), markers * 2, strict=True)
        reviews = zip(self.texts(4, 20).to_pylist(), cited[-4:], strict=True)
        return {
            "id": f"s{number}",
            "title": self.phrases(1, 10)[0].as_py(),
            "abstract": self.texts(1, 8)[0].as_py(),
            "body": "# 1 Introduction\n" + "".join(f"{text} ({marker}).\n\n" for text, marker in paragraphs),
            "references": [
                f"{', '.join(p['authors'])}. {p['title']}. In Proceedings, {p['published'].year}."
                for p in cited
            ],
            "reviews": json.dumps([f'{text}. See "{paper["title"]}".' for text, paper in reviews]),
        }


def generate(folder: Path, n_papers: int, n_submissions: int, n_queries: int, seed: int) -> None:
    prose, citable = Prose(np.random.default_rng(seed)), []
    with pq.ParquetWriter(folder / "papers.parquet", prose.papers(0, 1).schema, compression="zstd") as writer:
        for first in range(0, n_papers, BATCH):
            writer.write(papers := prose.papers(first, min(BATCH, n_papers - first)))
            citable.append(papers.drop_columns("abstract").take(np.arange(0, len(papers), 20)))
    ends = (n_papers * prose.rng.random((2, n_papers * 7 // 5)) ** [[1], [3]]).astype(int)
    ids = [pc.binary_join_element_wise("p", pa.array(end).cast("string"), "") for end in ends]
    pq.write_table(pa.table(ids, ["citing_id", "cited_id"]), folder / "citations.parquet")
    cited = pa.concat_tables(citable).combine_chunks()
    submissions = pa.Table.from_pylist([prose.submission(n, cited) for n in range(n_submissions)])
    pq.write_table(submissions, folder / "all.parquet", compression="zstd")
    pq.write_table(submissions[:n_queries], folder / "few.parquet", compression="zstd")


def generate_run(folder: Path, n_papers: int, n_submissions: int, seed: int) -> None:
    draws = np.random.default_rng(seed).integers(1, n_papers // DEPTH, (n_submissions, DEPTH))
    numbers = {
        "query_id": ("s", np.arange(n_submissions).repeat(DEPTH)),
        "doc_id": ("p", draws.cumsum(1).ravel()),
    }
    run = {
        name: pc.binary_join_element_wise(letter, pa.array(values).cast("string"), "")
        for name, (letter, values) in numbers.items()
    }
    pq.write_table(pa.table(run | {"score": draws.ravel() / n_papers}), folder / "run.parquet")


def fill_cache(workspace: Workspace, seed: int) -> None:
    """Random vectors, in shards of the size that a fast CPU leaves."""
    systems = configured_systems(load_config(workspace.config), workspace.folder)
    for spec, pools_facets in {(system.encoder, system.pools_facets) for system in systems if system.encoder}:
        for role, file in (("document", "papers.parquet"), ("query", "few.parquet")):
            encoder, rng = TextEncoder(workspace, spec, role, pools_facets), np.random.default_rng(seed)

            def encode(texts: Sequence[str], rng=rng, views=encoder.views) -> tuple[np.ndarray, np.ndarray]:
                vectors = rng.random((len(texts), len(views), 384), np.float32) - 0.5
                return unit(vectors), np.zeros(len(texts), bool)

            for texts in batched(StoredTexts.of_input(workspace.folder / file), SHARD):
                encoder.cache.add(texts, encode)


def measure(folder: Path, title: str) -> None:
    """A stage is what the command does between two of its progress lines."""
    ideation = Path(sys.executable).with_name("ideation")
    child = psutil.Popen([ideation, "run"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    peaks, spent = np.zeros(2), 0.0

    def watch() -> None:
        while child.poll() is None:
            memory = child.memory_info()
            np.maximum(peaks, [memory.rss - memory.shared, memory.rss], out=peaks)
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    print(f"\n| {title} | CPU seconds | GB | GB with mapped files |\n| --- | --- | --- | --- |")
    for line in map(bytes.decode, child.stderr):
        if stage := re.fullmatch(r"(.+): (?:[\d.]+ s|cached)\n", line):
            before, spent = spent, sum(child.cpu_times()[:2])
            print(
                f"| {stage[1]} | {spent - before:.1f} | {peaks[0] / 1e9:.1f} | {peaks[1] / 1e9:.1f} |",
                flush=True,
            )
            peaks[:] = 0
        else:
            print(line, end="", file=sys.stderr)
    if child.wait():
        sys.exit("`ideation run` failed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    for option, default in {"papers": 2_600_000, "submissions": 20_000, "queries": 500, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    parser.add_argument("--systems", nargs="+", default=["bm25", "dense", "facet-union", "best"])
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    generate(options.folder, options.papers, options.submissions, options.queries, options.seed)
    generate_run(options.folder, options.papers, options.submissions, options.seed)
    pa.default_memory_pool().release_unused()
    workspace = Workspace(options.folder)
    workspace.config.write_text(CONFIG.format("all", [], 'systems.generated.run = ["run.parquet"]'))
    measure(options.folder, f"{options.submissions:,} submissions")
    workspace.config.write_text(CONFIG.format("few", options.systems, ""))
    fill_cache(workspace, options.seed)
    measure(options.folder, f"{options.queries:,} submissions")
