"""The papers in a file that is mapped: to show a few abstracts, parquet would have to unpack them all."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

import pyarrow as pa
import pyarrow.parquet as pq

FILE = "papers.arrow"
COLUMNS = ["paper_id", "title", "abstract", "published", "arxiv_id", "doi"]


def write_shelf(papers: Path, folder: Path) -> None:
    source = pq.ParquetFile(papers)
    with pa.ipc.new_file(folder / FILE, pa.schema(map(source.schema_arrow.field, COLUMNS))) as writer:
        for batch in source.iter_batches(columns=COLUMNS):
            writer.write(batch)


def open_shelf(folder: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(folder / FILE))).read_all()


def rows_at(shelf: pa.Table, positions: Iterable[int]) -> pa.Table:
    """As `take`, which would first copy each whole column into one array."""
    return pa.concat_tables([shelf.slice(position, 1) for position in positions])


def link_to(paper: dict[str, Any]) -> str:
    if paper["arxiv_id"]:
        return f"https://arxiv.org/abs/{quote(paper['arxiv_id'])}"
    if paper["doi"]:
        return f"https://doi.org/{quote(paper['doi'])}"
    return f"https://scholar.google.com/scholar?q={quote_plus(paper['title'])}"
