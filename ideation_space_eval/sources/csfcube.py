"""CSFCube (Mysore, O'Gorman, McCallum and Zamani, 2021), as its repository lays it out."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.tabular.lines import UNREADABLE, open_bytes
from ideation_space_eval.tables.csfcube import RELATIONS

REPOSITORY = "https://github.com/iesl/CSFCube"
ABSTRACTS = "abstracts-csfcube-preds.jsonl"
SPLITS = "evaluation_splits.json"
JUDGMENTS = "test-pid2anns-csfcube-{facet}.json"
RELEASED_RUN = "eval_scripts/sample_ranked_pools/test-pid2pool-csfcube-specter-{facet}-ranked.json"


@dataclass(frozen=True)
class Pool:
    """One query paper and facet, with the only papers that are ranked for it."""

    query_paper: str
    facet: str
    fold: int
    grades: dict[str, int]  # adjudicated, 0 to 3
    released: list[str] | None  # SPECTER's ranking, where the folder has it

    @property
    def query_id(self) -> str:
        return f"{self.query_paper}_{self.facet}"


@dataclass(frozen=True)
class Collection:
    papers: dict[str, tuple[str, str]]  # titles and abstracts, by id
    pools: list[Pool]


def read_csfcube(folder: Path) -> Collection:
    with _reading(path := _abstracts(folder)), open_bytes(path) as file:
        papers = {
            str(paper["paper_id"]): (paper["title"].strip(), " ".join(paper["abstract"]))
            for paper in map(json.loads, filter(bytes.strip, file))
        }
    with _reading(folder / SPLITS):
        splits = json.loads((folder / SPLITS).read_bytes())["all"]
        folds = {query_id: fold for fold in (1, 2) for query_id in splits[f"fold{fold}_test"]}
    pools = [pool for facet in RELATIONS for pool in _read_pools(folder, facet, folds)]
    for pool in pools:
        if missing := {pool.query_paper, *pool.grades} - papers.keys():
            raise IdeationError(
                f"{path} lacks paper {min(missing)} of the pool {pool.query_id}. "
                f"Copy it from {REPOSITORY} again."
            )
    return Collection(papers, pools)


def _read_pools(folder: Path, facet: str, folds: dict[str, int]) -> Iterator[Pool]:
    with _reading(path := folder / JUDGMENTS.format(facet=facet)):
        grades = {
            paper: dict(zip(pool["cands"], map(int, pool["relevance_adju"]), strict=True))
            for paper, pool in json.loads(path.read_bytes()).items()
        }
    released = {}
    if (path := folder / RELEASED_RUN.format(facet=facet)).exists():
        with _reading(path):
            run = json.loads(path.read_bytes())
            released = {paper: [doc_id for doc_id, _ in run[paper]] for paper in grades}
    for paper, pool in grades.items():
        pool.pop(paper, None)  # one query is in its own pools, and the released run leaves it out too
        with _reading(folder / SPLITS):
            fold = folds[f"{paper}_{facet}"]
        yield Pool(paper, facet, fold, pool, released.get(paper))


def _abstracts(folder: Path) -> Path:
    return min(folder.glob(f"{ABSTRACTS}*"), default=folder / ABSTRACTS)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise IdeationError(f"{path} is missing. Set `csfcube` to the folder of a checkout of {REPOSITORY}.")
    try:
        yield
    except (*UNREADABLE, ValueError, LookupError, TypeError, AttributeError) as error:
        raise IdeationError(
            f"{path} is not as published ({type(error).__name__}: {error}). Copy it from {REPOSITORY} again."
        ) from None
