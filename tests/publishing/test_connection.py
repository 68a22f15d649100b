import os

import duckdb
import pytest

from ideation_space_eval.publishing.connection import connect


def threads(connection):
    return connection.sql("select current_setting('threads')").fetchall()[0][0]


@pytest.mark.parametrize("allowed", [1, 10_000])
def test_a_reader_keeps_to_the_allowed_cores_and_to_duckdbs_own_limit(tmp_path, monkeypatch, allowed):
    with duckdb.connect(tmp_path / "results.duckdb") as writer:
        own_limit = threads(writer)
    monkeypatch.setattr(os, "process_cpu_count", lambda: allowed)
    with connect(tmp_path / "results.duckdb") as reader:
        assert threads(reader) == min(allowed, own_limit)
