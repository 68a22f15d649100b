"""Which columns a reader wants, and how they are found in a header."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ideation_space_eval.sources.limits import MAX_COLUMNS

ROW = "#row"  # the column of row numbers, counted as a spreadsheet or an editor does

Record = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """What a reader looks for. Each column maps to the other names that it goes by, the best first."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]
    keeps_others: bool = False
    headerless: Callable[[Sequence[str]], Sequence[str]] = lambda first_row: ()  # names its cells, if it can
    convert: Callable[[Record], Record | None] = lambda record: record  # rewrites or skips a JSON record

    @property
    def columns(self) -> dict[str, Sequence[str]]:
        return {**self.required, **self.optional}

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The position of each column that the header has."""
        names = [_plain(name) for name in header]
        found: dict[str, int] = {}
        for column, others in self.columns.items():
            spellings = map(_plain, (column, *others))
            if spelling := next((name for name in spellings if name in names), None):
                found[column] = names.index(spelling)
        if self.keeps_others:
            others_at = {name.strip(): at for at, name in enumerate(header) if at not in found.values()}
            found |= {name: at for name, at in others_at.items() if name and name not in found}
        return found

    def require(self, header: Sequence[str]) -> dict[str, int]:
        found = self.find(header)
        if missing := [column for column in self.required if column not in found]:
            raise ValueError(
                f"no column is named {' or '.join(missing)} in {', '.join(header)[:200]!r}. "
                f"Name the columns {', '.join(self.required)}"
            )
        names = Counter(map(_plain, header))
        if twice := [
            column for column in self.columns if column in found and names[_plain(header[found[column]])] > 1
        ]:
            raise ValueError(f"two columns are named {twice[0]}. Remove or rename one")
        return found


def check_width(columns: Sized) -> None:
    if len(columns) > MAX_COLUMNS:
        raise ValueError(f"there are more than {MAX_COLUMNS:,} columns. Keep those that are needed")


@lru_cache
def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
