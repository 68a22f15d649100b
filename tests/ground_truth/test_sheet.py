import csv
import re

import duckdb
import pyarrow as pa
import pytest

from ideation_space_eval.ground_truth.sheet import sample_pairs, write_sheet
from ideation_space_eval.sources.labels import read_labels

AWKWARD_IDS = ["-aB3xY", "=1+1", "+7", "@a", "'quoted", "007", "2301.10000", "1e5", "Mar1", "TRUE", "1-2"]


def database(ids, text='Schrödinger, "bridges"'):
    n = len(ids)
    tables = {
        "candidates": {
            "query_id": ids,
            "doc_id": ids,
            "passages": [[text]] * n,
            "review_sentences": [[text]] * n,
        },
        "submissions": {"submission_id": ids, "title": [text] * n, "abstract": [text] * n},
        "papers": {"paper_id": ids, "title": [text] * n, "abstract": [text] * n},
    }
    connection = duckdb.connect()
    for name, columns in tables.items():
        connection.register(name, pa.table(columns))
    return connection


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_sample_depends_on_the_seed_alone_and_grows_at_its_end():
    ids = [f"p{number}" for number in range(100)]
    sample = sample_pairs(database(ids), 20, seed=0)
    assert len(sample) == 21
    assert sample == sample_pairs(database(ids[::-1]), 50, seed=0)[:21]
    assert set(sample[1:]) != set(sample_pairs(database(ids), 20, seed=1)[1:])


@pytest.mark.parametrize("text", ["=SUM(A1:A9)", "- a list\n- of points", "\t@x", "é" * 40_000], ids=range(4))
def test_no_cell_is_a_formula_or_too_long_for_excel(tmp_path, text):
    write_sheet(tmp_path / "s.csv", sample_pairs(database(AWKWARD_IDS, text), 99, 0))
    assert (tmp_path / "s.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    for row in cells(tmp_path / "s.csv")[1:]:
        assert row[0].startswith("\N{NO-BREAK SPACE}")
        assert not any(cell.startswith(tuple("=+-@\t")) or len(cell) > 32_767 for cell in row)


def test_no_formula_appears_where_excel_splits_at_semicolons(tmp_path):
    write_sheet(tmp_path / "s.csv", sample_pairs(database(["p"], "a;=1+1;\n@SUM(1)\n- b"), 9, 0))
    pieces = re.split(r"[;\n]", (tmp_path / "s.csv").read_text("utf-8-sig"))
    assert " =1+1" in pieces and not any(piece.startswith(tuple("=+-@")) for piece in pieces)


@pytest.mark.parametrize("delimiter", ",;")
def test_filled_sheet_reads_back_with_its_ids_and_blanks_unjudged(tmp_path, delimiter):
    ids = [*AWKWARD_IDS, "arxiv:2301.00001"]
    write_sheet(tmp_path / "s.csv", sample_pairs(database([*ids, "skipped"]), 99, 0))
    header, *rows = cells(tmp_path / "s.csv")
    filled = [row if row[0] == "skipped" else [*row[:2], 1, *row[3:]] for row in rows]
    with (tmp_path / "filled.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *filled])
    labels = read_labels([tmp_path / "filled.csv"]).to_pydict()
    assert sorted(labels["query_id"]) == sorted(labels["doc_id"]) == sorted(ids)
