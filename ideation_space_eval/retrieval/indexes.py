"""All that a system may read to answer one dataset: no body, reference, review or label of it is here."""

from pydantic import BaseModel, Field

from ideation_space_eval.encoding.encoder import input_texts
from ideation_space_eval.encoding.roles import FACETS
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.lexical import LexicalIndex
from ideation_space_eval.retrieval.search import Search, load_views
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.queries import OWN_VERSIONS, QUERIES
from ideation_space_eval.tables.sources import CITATIONS, PAPERS
from ideation_space_eval.workspace.build import Stored


class Indexes(BaseModel):
    corpus: Stored
    queries: Stored
    own_versions: Stored
    lexical: dict[str, Stored]
    paper_views: list[Stored]
    query_views: list[Stored]
    citations: Stored | None = None
    is_for_ranker: bool = Field(exclude=True)  # it shapes no result, so no key has it

    def search(self, input: str = "both") -> Search:
        columns = ["paper_id", "published"]
        # The ranker reads the query's neighbours, and of the facets only its candidates' rows.
        if self.is_for_ranker:
            columns += ["title", "abstract"]
        scattered = FACETS if self.is_for_ranker else ()
        papers = self.corpus.read(PAPERS, columns)
        queries = self.queries.read(QUERIES)
        return Search(
            papers,
            PriorWork.of(papers, queries, self.own_versions.read(OWN_VERSIONS)),
            input_texts(queries, input),
            load_views(*(artifact.folder for artifact in self.query_views)),
            load_views(*(artifact.folder for artifact in self.paper_views), scattered=scattered),
            {
                kind: LexicalIndex.load(artifact.folder, kind == "pairs")
                for kind, artifact in self.lexical.items()
            },
            CitationGraph(self.citations.read(CITATIONS), papers["paper_id"]) if self.citations else None,
        )
