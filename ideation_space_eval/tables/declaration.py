"""A table is described once. Its parquet schema, its expectations and its dictionary entry follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT, TEXTS, DATE, FLAG = pa.string(), pa.list_(pa.string()), pa.date32(), pa.bool_()
INTEGER, NUMBER = pa.int32(), pa.float64()
MAX_ARRAY_BYTES = 1 << 31  # Arrow counts an array's text in 32 bits


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    is_nullable: bool = False
    allowed: tuple[str, ...] = ()
    between: tuple[float | None, float | None] | None = None
    references: str | None = None  # "table.column"


@dataclass(frozen=True)
class Table:
    name: str
    grain: str
    key: tuple[str, ...]  # empty where rows may repeat
    columns: tuple[Column, ...]
    order: tuple[str, ...] = ()  # how rows are stored, if not by key

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    def of(self, rows: Any = (), **constants: object) -> pa.Table:
        """`rows` with exactly the declared columns, sorted, so that equal content is stored as equal bytes.

        `rows` is an Arrow table, a data frame, a dict of columns or a list of dicts. `constants` fill
        whole columns, and a nullable column may be left out.
        """
        if isinstance(rows, list | tuple):
            rows = pa.Table.from_pylist(rows, self.schema)
        rows = pa.table(rows)
        columns = [
            rows[column.name].cast(column.type)
            if column.name in rows.column_names and column.name not in constants
            else pa.repeat(pa.scalar(_constant(column, constants), column.type), len(rows))
            for column in self.columns
        ]
        return _sorted(pa.table(columns, schema=self.schema), self.order or self.key or self.schema.names)


def _sorted(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    order = pc.sort_indices(rows, [(name, "ascending") for name in names])
    if rows.nbytes < MAX_ARRAY_BYTES:
        return rows.take(order)
    # `take` joins each column into one array, and `filter` does not. Parts are small, as rows differ in size.
    places = np.argsort(order.to_numpy())
    parts = places * (rows.nbytes * 16 // MAX_ARRAY_BYTES) // len(rows)
    masks = (parts == part for part in np.unique(parts))
    return pa.concat_tables([rows.filter(mask).take(np.argsort(places[mask])) for mask in masks])


def _constant(column: Column, constants: dict[str, object]) -> object:
    return constants.get(column.name) if column.is_nullable else constants[column.name]
