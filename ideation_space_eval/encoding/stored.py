"""A corpus's texts as a stream: all of arXiv's, as Python strings, would take several gigabytes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ideation_space_eval.encoding.encoder import input_texts

ROWS_PER_BATCH = 10_000


def batches(file: Path, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    # Unless told otherwise, Arrow reads ahead, and keeps all that it has read.
    with pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20) as source:
        yield from source.iter_batches(ROWS_PER_BATCH, columns=columns)


@dataclass(frozen=True)
class StoredTexts:
    """One text per row of a parquet file, which each pass reads anew."""

    file: Path
    columns: Sequence[str]
    texts_of: Callable[[pa.RecordBatch], list[str]]

    @classmethod
    def of_input(cls, file: Path, input: str = "both") -> StoredTexts:
        return cls(file, ["title", "abstract"], partial(input_texts, input=input))

    @classmethod
    def of_column(cls, file: Path, column: str) -> StoredTexts:
        return cls(file, [column], lambda batch: batch[column].to_pylist())

    def __iter__(self) -> Iterator[str]:
        for batch in batches(self.file, self.columns):
            yield from self.texts_of(batch)
