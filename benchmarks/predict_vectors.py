"""For a machine too slow to encode a whole corpus: python benchmarks/predict_vectors.py WORKSPACE FOLDER

FOLDER gets WORKSPACE's vector cache, completed with vectors that a ridge regression predicts from each
paper's words, and `predicted.parquet` with those papers. An `ideation run` there gives estimates, which are
close once the papers that reach the top of its lists have been encoded. Never cite them as anything else.
"""

import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import typer
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.preprocessing import normalize

from ideation_space_eval.config import load_config
from ideation_space_eval.encoding.encoder import TextEncoder, input_texts
from ideation_space_eval.encoding.pooling import unit
from ideation_space_eval.encoding.vectors import VectorCache, text_key
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.systems import default_encoder
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.workspace.build import Build
from ideation_space_eval.workspace.layout import Workspace

FEWEST_USES, TITLE_WEIGHT, RIDGE = 12, 0.55, 0.35
HELD_OUT_EVERY = 20
PAPERS_PER_SHARD = 10_000


def term_weights(texts: list[str]) -> sparse.csr_array:
    index = LexicalIndex.build(texts)
    weights = sparse.csc_array((index.weights, index.papers, index.starts), (len(texts), len(index.terms)))
    uses = np.diff(index.starts)
    damped = weights @ sparse.diags_array(np.log1p(len(texts) / uses).astype(np.float32) ** -0.5)
    return normalize(damped[:, uses >= FEWEST_USES].tocsr())


def ridge(words: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    shape, transposed = (words.shape[1], targets.shape[1]), words.T.tocsr()

    def normal(flat: np.ndarray) -> np.ndarray:
        return (transposed @ (words @ flat.reshape(shape))).ravel() + RIDGE * flat

    operator = LinearOperator((shape[0] * shape[1],) * 2, normal, dtype=np.float32)
    scales = np.repeat((words.power(2).sum(0) + RIDGE) ** -0.7, shape[1])
    return cg(operator, (transposed @ targets).ravel(), maxiter=15, M=sparse.diags_array(scales))[0].reshape(
        shape
    )


def main(workspace: Path, folder: Path) -> None:
    source = Workspace(workspace)
    papers = Build.last(source).ground_truth.corpus.read(PAPERS, ["paper_id", "title", "abstract"])
    texts = input_texts(papers)
    cache = TextEncoder(
        source, default_encoder(load_config(source.config), workspace), "document", True
    ).cache
    rows, vectors, _ = map(np.concatenate, zip(*cache.gather(list(map(text_key, texts))), strict=True))
    titles = TITLE_WEIGHT * term_weights(input_texts(papers, "title"))
    words = sparse.hstack([term_weights(texts), titles], format="csr", dtype=np.float32)
    is_fitted, mean = rows % HELD_OUT_EVERY > 0, vectors.mean(0)
    whole = words @ ridge(words[rows[is_fitted]], vectors[is_fitted, 0] - mean[0])
    # The facets follow from the whole text's vector.
    to_views = np.linalg.lstsq(whole[rows], (vectors - mean).reshape(len(rows), -1), rcond=1e-3)[0]

    def predicted(at: np.ndarray) -> np.ndarray:
        return unit((whole[at] @ to_views).reshape(len(at), *mean.shape) + mean)

    cosine = np.vecdot(predicted(rows[~is_fitted]), vectors[~is_fitted])[:, 0].mean()
    print(
        f"{len(rows):,} of {len(texts):,} papers are encoded. A held-out prediction has cosine {cosine:.3f}."
    )
    shutil.copytree(source.vectors, Workspace(folder).vectors)
    completed = VectorCache(Workspace(folder).vectors / cache.folder.name)
    rest = np.setdiff1d(np.arange(len(texts)), rows)
    places = {texts[row]: row for row in rest}
    for part in np.array_split(rest, len(rest) // PAPERS_PER_SHARD + 1):
        completed.add(
            [texts[row] for row in part],
            lambda some: (predicted(np.array([places[text] for text in some])), np.zeros(len(some), bool)),
        )
    pq.write_table(papers.take(rest), folder / "predicted.parquet")


if __name__ == "__main__":
    typer.run(main)
