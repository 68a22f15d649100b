"""Confounds and subsets, from the columns that a file of ideas has beside the usual ones."""

import json
import re

import numpy as np
import pyarrow as pa

from ideation_space_eval.errors import IdeationError, unknown

TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def column_values(ideas: pa.Table, expression: str, section: str) -> np.ndarray:
    """A number per idea, for `column`, `column=value` or `column!=value`. A blank `column` is nan."""
    column, *condition = (part.strip() for part in re.split("(!=|==?)", expression, maxsplit=1))
    rows = [json.loads(text or "{}") for text in ideas["attributes"].to_pylist()]
    if column not in (columns := {name for row in rows for name in row}):
        raise unknown(f"column in [ideas.{section}]:", column, columns)
    cells = [row.get(column, "") for row in rows]
    if condition:
        operator, value = condition[0], condition[1].strip("'\"")
        if value not in cells:
            raise unknown(f"value of {column} in [ideas.{section}]:", value, sorted(set(cells))[:30])
        is_equal = np.array([cell == value for cell in cells])
        return (~is_equal if operator == "!=" else is_equal).astype(float)
    try:
        return np.array([TRUTHS.get(cell.lower(), cell or "nan") for cell in cells], float)
    except ValueError:
        raise IdeationError(
            f"[ideas.{section}]: the column {column} holds text, not numbers. "
            f'Name one of its values, as in "{column}={max(cells)[:40]}".'
        ) from None
