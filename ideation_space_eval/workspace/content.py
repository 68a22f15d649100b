"""A hash of a table's values. Unlike its file's bytes, they do not depend on the library that wrote it."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ideation_space_eval.tables.declaration import Table
from ideation_space_eval.workspace.artifacts import Artifact
from ideation_space_eval.workspace.files import digest

BATCH_ROWS = 20_000


def values_digest(artifact: Artifact, table: Table, columns: Sequence[str]) -> str:
    """Over each value as UTF-8 text, and its length. Rows are stored sorted, whatever order they came in."""
    hashes = {name: (hashlib.sha256(), hashlib.sha256()) for name in columns}
    file = artifact.file(table)
    for batch in pq.ParquetFile(file).iter_batches(BATCH_ROWS, columns=columns) if file.exists() else ():
        for name, (lengths, texts) in hashes.items():
            values = batch[name].cast(pa.large_string())
            lengths.update(np.asarray(pc.binary_length(values).fill_null(-1), "<i8").tobytes())
            cells = pa.LargeListArray.from_arrays([0, len(values)], values.fill_null(""))
            texts.update(pc.binary_join(cells, pa.scalar("", pa.large_string()))[0].as_buffer())
    return digest([part.hexdigest() for parts in hashes.values() for part in parts])
