"""Builds what a system searches, and only that."""

from ideation_space_eval.encoding.encoder import TextEncoder
from ideation_space_eval.encoding.stored import StoredTexts
from ideation_space_eval.retrieval.indexes import Indexes
from ideation_space_eval.retrieval.lexical import ANALYSER, LexicalIndex
from ideation_space_eval.retrieval.search import check_transitions
from ideation_space_eval.retrieval.systems import System
from ideation_space_eval.retrieval.words import TERM_INDEXES
from ideation_space_eval.tables.sources import PAPERS
from ideation_space_eval.tasks.encode import CORPUS, views_of
from ideation_space_eval.tasks.step import step
from ideation_space_eval.workspace.artifacts import Artifact, Output
from ideation_space_eval.workspace.build import GroundTruth
from ideation_space_eval.workspace.layout import Workspace


def index(
    workspace: Workspace,
    system: System,
    truth: GroundTruth,
    dataset: str,
    queries: Artifact,
    own_versions: Artifact,
) -> Indexes:
    if "transitions" in system.needs and system.facets and len(specs := set(system.facets.encoders)) > 1:
        # One word shows a model's width, where the corpus may take hours.
        check_transitions(TextEncoder(workspace, spec, "query").cached(["idea"]).shape[2] for spec in specs)
    kinds = TERM_INDEXES | {"words": (system.input, False)}
    return Indexes(
        corpus=truth.corpus,
        queries=queries,
        own_versions=own_versions,
        lexical={
            kind: index_terms(workspace, truth.corpus, *how)
            for kind, how in kinds.items()
            if kind in system.needs
        },
        paper_views=views_of(workspace, system, CORPUS, truth.corpus),
        query_views=views_of(workspace, system, dataset, queries),
        citations=truth.citations if "citations" in system.needs else None,
        is_for_ranker=system.is_learned,
    )


@step("Index the terms of the corpus ({input}, pairs={pairs})", ANALYSER)
def index_terms(out: Output, corpus: Artifact, input: str, pairs: bool) -> None:
    LexicalIndex.build(StoredTexts.of_input(corpus.file(PAPERS), input), pairs).save(out.folder)
    # Queries are analysed too, so their runs must be made again even where the index comes out the same.
    (out.folder / "analyser.txt").write_text(ANALYSER)
