"""The edges of the leak rules, which a run on the sample never reaches."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from ideation_space_eval.expectations.invariants import INVARIANTS
from ideation_space_eval.ground_truth.titles import TitleIndex
from ideation_space_eval.ground_truth.versions import own_versions, same_work
from ideation_space_eval.retrieval.citations import CitationGraph
from ideation_space_eval.retrieval.search import Search
from ideation_space_eval.rules import PriorWork
from ideation_space_eval.tables.queries import QUERIES
from ideation_space_eval.tables.sources import PAPERS

WORDS = [f"{first}{second}ion" for first in "bcdfghjk" for second in "aeiou"]


def test_a_shard_of_queries_keeps_each_ones_cut_off_and_own_versions():
    rules = PriorWork(np.array([4, 3]), [np.array([0]), np.array([1])])
    views = {"whole": np.ones((2, 1), np.float32)}, {"whole": np.ones((4, 1), np.float32)}
    search = Search(pa.table({"paper_id": list("abcd")}), rules, ["", ""], *views)
    (hits,) = search.of_queries(slice(1, 2)).top("whole", 4)
    assert sorted(hits.papers) == [0, 2]


@pytest.mark.parametrize(("own", "count"), [(1, 2), (2, 1), (3, 1), (4, 2)])
def test_an_own_versions_citations_are_taken_away_only_where_they_were_counted(own, count):
    # Else a count one too low would mark the very papers that the query cites.
    edges = pa.table({"citing_id": list("bcde"), "cited_id": list("aaaa")})
    graph = CitationGraph(edges, pa.chunked_array([list("abcde")]))
    assert graph.counts(4, np.array([own]), start=2)[0] == count


@pytest.mark.parametrize(
    ("title", "n_shared", "reason"),
    [
        ("Bird song", 9, "like abstract"),
        ("Bird song", 8, None),
        ("Ebb: forecasting river floods", 5, "same name and like abstract"),
        ("Flow: forecasting river floods", 5, None),
        ("Forecasting estuary tides", 6, "like title and abstract"),
        ("Forecasting estuary tides", 5, None),
    ],
)
def test_the_closer_the_titles_the_less_of_an_abstract_shows_a_version(title, n_shared, reason):
    ours, theirs = WORDS[:20], WORDS[:n_shared] + WORDS[20 + n_shared :]
    assert same_work("Ebb: forecasting estuary tides", " ".join(ours), title, " ".join(theirs)) == reason


def test_a_retitled_paper_with_the_querys_id_is_its_version():
    papers = PAPERS.of([{"paper_id": "7", "title": "Forecasting estuary tides", "abstract": ""}])
    query = {"query_id": "7", "title": "Estuary tides revisited", "abstract": ""}
    queries = QUERIES.of([query], kind="idea", dataset="d")
    found = own_versions(queries, TitleIndex.build([papers]), [papers["abstract"]])
    assert found["reason"].to_pylist() == ["same id and like text"]


@pytest.mark.parametrize("table", ["candidates", "qrels", "runs"])
def test_the_audit_names_the_day_after_the_deadline_and_a_submissions_own_version_alone(table):
    with duckdb.connect() as connection:
        connection.execute(f"""
            create table submissions as select 'q' as submission_id, date '2024-10-01' as deadline;
            create table papers as select paper_id, date '2024-10-01' + days as published
                from (values ('on', 0), ('after', 1), ('own', 0), ('of an idea', 0)) as _(paper_id, days);
            create table own_versions as select kind, 'q' as query_id, doc_id
                from (values ('submission', 'own'), ('idea', 'of an idea')) as _(kind, doc_id);
            create table {table} as select 'q' as query_id, paper_id as doc_id from papers;
        """)
        found = {
            rule.name: connection.sql(
                f"select doc_id from {table} where rowid in ({rule.violations})"
            ).fetchall()
            for rule in INVARIANTS
            if rule.table == table and rule.name in ("is_before_deadline", "is_not_own_version")
        }
    assert found == {"is_before_deadline": [("after",)], "is_not_own_version": [("own",)]}
