"""What counts as a query's prior work: nothing after its cut-off, and none of its own versions.

Every run and every label set passes through `keep_prior_work`. `PriorWork` is the same rule as
positions in the corpus, so that a search can apply it before the cut at K.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.hardware import open_duckdb
from ideation_space_eval.sources.ids import clean_ids, spelt_as_in

NOT_IN_CORPUS = "not in the corpus"

_FAULTS = f"""
    select pairs.*, case
        when papers.paper_id is null then '{NOT_IN_CORPUS}'
        when own_versions.doc_id is not null then 'the query''s own version'
        when papers.published > queries.cutoff then 'dated after the deadline'
    end as reason
    from pairs
    join queries using (query_id)
    left join own_versions using (query_id, doc_id)
    left join papers on papers.paper_id = pairs.doc_id
"""


def keep_prior_work(
    pairs: pa.Table, papers: pa.Table, queries: pa.Table, own_versions: pa.Table
) -> tuple[pa.Table, pa.Table]:
    """These queries' pairs (`query_id`, `doc_id`): those that may stand, and the rest with a `reason`."""
    with open_duckdb() as connection:
        for name, rows in {
            "pairs": pairs,
            "papers": papers,
            "queries": queries,
            "own_versions": own_versions,
        }.items():
            connection.register(name, rows)
        marked = connection.sql(_FAULTS).to_arrow_table()
    is_removed = marked["reason"].is_valid()
    return marked.filter(pc.invert(is_removed)).drop_columns("reason"), marked.filter(is_removed)


def fitted_queries(trained_on: Collection[str], query_ids: Iterable[str], own_versions: pa.Table) -> set[str]:
    """The queries that a system has seen, under their own id or that of one of their versions."""
    papers = spelt_as_in(clean_ids(pa.array(trained_on, pa.string())), own_versions["doc_id"])
    versions = own_versions.filter(pc.is_in(own_versions["doc_id"], papers))
    return {*trained_on, *versions["query_id"].to_pylist()}.intersection(query_ids)


def pair_ids(pairs: pa.Table) -> pa.ChunkedArray:
    """How `dropouts` names a pair."""
    return pc.binary_join_element_wise(pairs["query_id"], pairs["doc_id"], " ")


@dataclass(frozen=True)
class PriorWork:
    """The corpus is in date order, so query i may see papers `[:ends[i]]`, except those at `own[i]`."""

    ends: np.ndarray
    own: list[np.ndarray]

    @classmethod
    def of(cls, papers: pa.Table, queries: pa.Table, own_versions: pa.Table) -> PriorWork:
        cutoffs = queries["cutoff"].to_numpy()
        ends = np.searchsorted(papers["published"].to_numpy(), cutoffs, side="right")
        own: list[list[int]] = [[] for _ in cutoffs]
        rows = pc.index_in(own_versions["query_id"], queries["query_id"]).to_pylist()
        positions = pc.index_in(own_versions["doc_id"], papers["paper_id"]).to_pylist()
        for row, position in zip(rows, positions, strict=True):
            if row is not None and position is not None:
                own[row].append(position)
        return cls(np.where(np.isnat(cutoffs), len(papers), ends), [np.array(found, int) for found in own])
