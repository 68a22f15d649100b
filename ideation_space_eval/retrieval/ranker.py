"""`best`: a network ranks the candidates on words and citations, and the vectors then correct it.

The two stages are fitted apart, so the first also works alone, and training encodes few papers.
"""

import gzip
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, RootModel, ValidationError

from ideation_space_eval.encoding.pooling import VIEWS
from ideation_space_eval.errors import IdeationError
from ideation_space_eval.hardware import in_parallel
from ideation_space_eval.progress import progress
from ideation_space_eval.retrieval.candidates import Candidates, Gatherer
from ideation_space_eval.retrieval.closeness import closeness
from ideation_space_eval.retrieval.network import Network
from ideation_space_eval.retrieval.search import Hits, Search

if TYPE_CHECKING:
    from lightgbm import Booster

SHIPPED = Path(__file__).parents[1] / "weights" / "ranker.json.gz"
DENSE_CANDIDATES = 200
QUERIES_AT_ONCE = 4  # each holds some 25 scores for every paper


class Trees(RootModel[str]):
    """The first stage of a ranker that release 0.1 trained, in LightGBM's text format."""

    def scores(self, candidates: Candidates) -> np.ndarray:
        features = candidates.matrix(self._booster.feature_name())
        return np.asarray(self._booster.predict(features, raw_score=True, num_threads=1))

    @cached_property
    def _booster(self) -> Booster:
        from lightgbm import Booster

        return Booster(model_str=self.root)


class Ranker(BaseModel):
    first_stage: Network | Trees = Field(validation_alias=AliasChoices("first_stage", "trees"))
    closeness_weights: tuple[float, ...] = ()  # for the first columns of `closeness`
    trained_on: str = ""
    training_ids: tuple[str, ...] = ()

    def rank(self, search: Search, k: int) -> list[Hits]:
        gatherer, found = Gatherer(search), {}
        with progress("ranking", len(search.texts)) as advance:

            def rank_one(query: tuple[int, np.ndarray | None]) -> None:
                found[query[0]] = self._rank_one(gatherer, *query, k)
                advance(1)

            for rows, end in search.blocks():
                cosines = search.scores("whole", rows, end) if search.paper_views else [None] * len(rows)
                in_parallel(rank_one, zip(rows.tolist(), cosines, strict=True), QUERIES_AT_ONCE)
        return [found[row] for row in range(len(search.texts))]

    def _rank_one(self, gatherer: Gatherer, row: int, cosines: np.ndarray | None, k: int) -> Hits:
        search, words = gatherer.search, gatherer.words(row)
        # The best k by words are always among the candidates, so that the list is full.
        also = [search.best(search.masked(words["lexical"].copy(), row), k).papers]
        if not len(also[0]):
            return Hits(also[0], np.zeros(0))
        if cosines is not None:
            also.append(search.best(search.masked(cosines, row), DENSE_CANDIDATES).papers)
        candidates = gatherer.candidates(row, words, search.prior_work.ends[row], also)
        scores = self.first_stage.scores(candidates)
        if cosines is not None:
            scores = scores + self._correction(search, row, candidates.papers, scores, cosines)
        return search.ordered(candidates.papers, scores, k)

    def _correction(
        self, search: Search, row: int, papers: np.ndarray, scores: np.ndarray, cosines: np.ndarray
    ) -> np.ndarray:
        votes = np.zeros(len(papers))
        if search.graph:
            voters = search.graph.voters(search.prior_work.ends[row], search.prior_work.own[row])
            votes = search.graph.votes_of_closest(voters, cosines[voters])[papers]
        query = {view: search.query_views[view][row] for view in VIEWS}
        columns = closeness(query, {view: search.paper_views[view][papers] for view in VIEWS}, scores, votes)
        return columns[:, : len(self.closeness_weights)] @ self.closeness_weights

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))

    @classmethod
    def load(cls, path: Path) -> Ranker:
        try:
            return cls.model_validate_json(gzip.decompress(path.read_bytes()))
        except OSError, EOFError, zlib.error, ValidationError:
            raise IdeationError(f"{path} holds no ranker. `ideation train --ranker` writes one.") from None
