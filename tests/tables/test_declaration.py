import pyarrow as pa

from ideation_space_eval.tables import declaration
from ideation_space_eval.tables.sources import PAPERS


def test_a_table_too_large_for_one_array_is_sorted_in_parts(monkeypatch):
    rows = [
        {"paper_id": str(n * 37 % 101), "title": "T" * n, "abstract": "", "authors": [str(n)] * (n % 3)}
        for n in range(101)
    ]
    whole = PAPERS.of(rows)
    monkeypatch.setattr(declaration, "MAX_ARRAY_BYTES", whole.nbytes // 2)
    in_parts = PAPERS.of(pa.concat_tables([pa.Table.from_pylist([row], PAPERS.schema) for row in rows]))
    assert in_parts.to_pylist() == whole.to_pylist()
    assert whole["paper_id"].to_pylist() == sorted(row["paper_id"] for row in rows)
    assert max(chunk.nbytes for chunk in in_parts["title"].chunks) < declaration.MAX_ARRAY_BYTES
