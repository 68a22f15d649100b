"""A table is described once. Its parquet schema, its expectations and its dictionary entry follow."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

TEXT, TEXTS, DATE, FLAG = pa.string(), pa.list_(pa.string()), pa.date32(), pa.bool_()
INTEGER, NUMBER = pa.int32(), pa.float64()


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
        order = self.order or self.key or self.schema.names
        return pa.table(columns, schema=self.schema).sort_by([(name, "ascending") for name in order])


def _constant(column: Column, constants: dict[str, object]) -> object:
    return constants.get(column.name) if column.is_nullable else constants[column.name]
