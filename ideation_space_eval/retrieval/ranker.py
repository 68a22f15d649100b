"""`best`: trees rank the candidates on words and citations, and closeness of the vectors then corrects them.

The two stages are fitted apart, so the first also works alone, and training encodes few papers.
"""

import gzip
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel, ValidationError

from ideation_space_eval.encoding.pooling import VIEWS, unit
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.candidates import Candidates, Gatherer
from ideation_space_eval.retrieval.search import Hits, Search

if TYPE_CHECKING:
    from lightgbm import Booster

SHIPPED = Path(__file__).parents[1] / "weights" / "ranker.json.gz"
DENSE_CANDIDATES = 200
CENTRE = 10  # the first stage's best papers, whose mean vector restates the query


def closeness(
    query: Mapping[str, np.ndarray], papers: Mapping[str, np.ndarray], scores: np.ndarray
) -> np.ndarray:
    """Shape (papers, views + 1): the cosine to the query in each view, and to the centre of the best."""
    centre = unit(papers["whole"][np.argsort(-scores, kind="stable")[:CENTRE]].sum(0))
    return np.column_stack([*(papers[view] @ query[view] for view in VIEWS), papers["whole"] @ centre])


class Ranker(BaseModel):
    trees: str  # in LightGBM's text format
    closeness_weights: tuple[float, ...] = ()
    trained_on: str = ""
    training_ids: tuple[str, ...] = ()

    def rank(self, search: Search, k: int) -> list[Hits]:
        gatherer = Gatherer(search)
        dense = search.top("whole", DENSE_CANDIDATES) if search.paper_views else []
        found = []
        with progress("ranking", len(search.texts)) as advance:
            for row, end in enumerate(search.prior_work.ends):
                words = gatherer.words(row)
                filler = search.best(search.masked(words["lexical"].copy(), row), k)  # so the list is full
                also = [hits.papers for hits in (filler, *dense[row : row + 1])]
                candidates = gatherer.candidates(row, words, end, also)
                scores = self.first_scores(candidates)
                if dense:
                    query = {view: search.query_views[view][row] for view in VIEWS}
                    papers = {view: search.paper_views[view][candidates.papers] for view in VIEWS}
                    scores += closeness(query, papers, scores) @ self.closeness_weights
                found.append(search.ordered(candidates.papers, scores, k))
                advance(1)
        return found

    def first_scores(self, candidates: Candidates) -> np.ndarray:
        if not len(candidates.papers):
            return np.zeros(0)
        features = candidates.matrix(self._booster.feature_name())
        return np.asarray(self._booster.predict(features, raw_score=True, num_threads=1))

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Ranker":
        try:
            return cls.model_validate_json(gzip.decompress(path.read_bytes()))
        except (OSError, EOFError, zlib.error, ValidationError):
            raise IdeationError(f"{path} holds no ranker. `ideation train --ranker` writes one.") from None

    @cached_property
    def _booster(self) -> "Booster":
        from lightgbm import Booster  # slow to import, and a cached run needs only the record above

        return Booster(model_str=self.trees)
