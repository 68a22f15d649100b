"""Turns the cells of one file into typed columns, and names the row at fault."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ideation_space_eval.errors import IdeationError
from ideation_space_eval.sources.ids import clean_ids
from ideation_space_eval.sources.limits import MAX_ABSTRACT_BYTES, MAX_ID_BYTES, MAX_TITLE_BYTES
from ideation_space_eval.sources.tabular.dates import is_day_first, parse_date
from ideation_space_eval.sources.tabular.formats import as_text
from ideation_space_eval.sources.tabular.layout import ROW
from ideation_space_eval.sources.tabular.lists import parse_list
from ideation_space_eval.tables.declaration import DATE, NUMBER, TEXT, TEXTS

MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "-")  # as R, pandas and spreadsheets write a blank
ERROR_CELLS = ("#NAME?", "#N/A", "#REF!", "#VALUE!")
NUMERAL = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
PARSED_AT_ONCE = 10_000  # so that the authors of millions of papers are never all Python lists


@dataclass(frozen=True)
class Sheet:
    """The cells of one file. A blank cell is null, and so is every cell of a column that the file lacks."""

    path: Path
    cells: pa.Table

    def __contains__(self, name: str) -> bool:
        return name in self.cells.column_names

    def fault(self, at: int, problem: str) -> IdeationError:
        return IdeationError(f"{self.path}, row {self.cells[ROW][at]}: {problem}")

    def refuse(self, is_wrong: Any, problem: str, *shown: pa.ChunkedArray) -> None:
        """Raises for the first wrong row. `problem` has a `{}` for that row's cell of each of `shown`."""
        if count := pc.sum(is_wrong).as_py():
            at = pc.index(is_wrong, True).as_py()
            values = (repr((column[at].as_py() or "")[:80]) for column in shown)
            others = f" {count:,} rows are like this." if count > 1 else ""
            raise self.fault(at, problem.format(*values) + others)

    def text(self, name: str, max_bytes: int | None = None) -> pa.ChunkedArray:
        if name not in self:
            return pa.chunked_array([pa.nulls(len(self.cells), TEXT)])
        cells = self.cells[name]
        texts = (
            pa.chunked_array([as_text(cells.to_pylist())])
            if pa.types.is_nested(cells.type)
            else cells.cast(TEXT)
        )
        if max_bytes:
            is_long = pc.greater(pc.binary_length(texts), max_bytes)
            self.refuse(is_long, f"{name} is longer than {max_bytes:,} bytes. Shorten it.")
        return texts

    def ids(self, name: str, is_paper: bool = False) -> pa.ChunkedArray:
        if pa.types.is_floating(self.cells[name].type):
            raise IdeationError(
                f"{self.path}: {name} holds decimal numbers, which lose zeros. Save it as text."
            )
        ids = self.text(name, MAX_ID_BYTES)
        self.refuse(ids.is_null(), f"{name} is blank. Fill it in, or remove the row.")
        self.refuse(
            pc.is_in(ids, pa.array(ERROR_CELLS)),
            f"{name} is {{}}, a spreadsheet's error. Format the column as text, and restore the id.",
            ids,
        )
        return clean_ids(ids) if is_paper else ids

    def title_and_abstract(self, may_be_blank: bool = False) -> dict[str, pa.ChunkedArray]:
        texts = {
            "title": self.text("title", MAX_TITLE_BYTES),
            "abstract": self.text("abstract", MAX_ABSTRACT_BYTES),
        }
        if not may_be_blank:
            is_blank = pc.coalesce(*texts.values()).is_null()
            self.refuse(is_blank, "title and abstract are both blank. Fill one in, or remove the row.")
        return {name: _with_plain_line_ends(column).fill_null("") for name, column in texts.items()}

    def choices(self, name: str, allowed: Sequence[str]) -> pa.ChunkedArray:
        """A blank is the first of `allowed`."""
        if name not in self:
            return pa.chunked_array([pa.repeat(allowed[0], len(self.cells))])

        def parse(text: str) -> str:
            if (choice := re.sub(r"[\W_]+", "_", text.lower())) not in allowed:
                raise ValueError(f"is unknown. Use one of {', '.join(allowed)}")
            return choice

        return self._parsed(name, self.text(name), parse, TEXT).fill_null(allowed[0])

    def numbers(self, name: str) -> pa.ChunkedArray:
        """Finite numbers, and null for a blank or `nan`."""
        if name in self and pa.types.is_floating(self.cells[name].type):
            numbers = self.cells[name].cast(NUMBER)
        else:
            try:
                numbers = self.text(name).cast(NUMBER)
            except pa.ArrowInvalid:
                numbers = self._spelt_numbers(name)
        self.refuse(pc.is_inf(numbers), f"{name} is infinite. Write a finite number.")
        return pc.if_else(pc.is_nan(numbers), None, numbers)

    def _spelt_numbers(self, name: str) -> pa.ChunkedArray:
        texts = self._present(name)
        has_comma = pc.match_substring(texts, ",")
        may_be_thousands = pc.match_substring_regex(texts, r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$")
        # 1,234 is a decimal only beside the likes of 0,5, and there 1.234 may be a thousand and more.
        is_decimal_comma = pc.any(pc.and_not(has_comma, may_be_thousands), min_count=0).as_py()
        self.refuse(
            pc.and_(may_be_thousands, pc.not_equal(has_comma, is_decimal_comma)),
            f"{name} {{}} is ambiguous. Write decimals with a point throughout, and no thousands separator.",
            texts,
        )
        plain = pc.replace_substring(pc.replace_substring(texts, ",", "."), "\N{MINUS SIGN}", "-")
        is_wrong = pc.invert(pc.match_substring_regex(plain, NUMERAL))
        self.refuse(is_wrong, f"{name} {{}} is not a number. Write it like 2 or 1234.5.", texts)
        return plain.cast(NUMBER)

    def dates(self, name: str, default: date | None, remedy: str | None) -> pa.ChunkedArray:
        """A blank takes `default`, and failing that is an error with this `remedy`.

        Without a remedy no date is needed, and an unreadable one counts as blank.
        """
        texts = self._present(name)
        day_first = is_day_first(pc.unique(texts).drop_null().to_pylist())

        def parse(text: str) -> date | None:
            try:
                return parse_date(text, day_first)
            except ValueError as error:
                if not remedy:
                    return None
                raise ValueError(f"{error}. Write dates as YYYY-MM-DD") from None

        dates = self._parsed(name, texts, parse, DATE).fill_null(pa.scalar(default, DATE))
        if remedy:
            self.refuse(dates.is_null(), f"there is no date under `{name}`. {remedy}")
        return dates

    def lists(self, name: str, separator: str) -> pa.ChunkedArray:
        """Lists of texts, from lists or from cells that the pattern `separator` divides."""
        if name in self and self.cells[name].type in (TEXTS, pa.large_list(pa.large_string())):
            return self.cells[name].cast(TEXTS)
        return self._parsed(name, self.text(name), lambda text: parse_list(text, separator), TEXTS)

    def _present(self, name: str) -> pa.ChunkedArray:
        texts = self.text(name)
        return pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array(MISSING)), None, texts)

    def _parsed(
        self, name: str, texts: pa.ChunkedArray, parse: Callable[[str], Any], kind: pa.DataType
    ) -> pa.ChunkedArray:
        """Parses each distinct text once."""

        def checked(text: str) -> Any:
            try:
                return parse(text)
            except ValueError as error:
                raise self.fault(pc.index(texts, text).as_py(), f"{name} {text[:80]!r} {error}.") from None

        distinct = pc.unique(texts).drop_null()
        values = [
            pa.array(map(checked, distinct[start : start + PARSED_AT_ONCE].to_pylist()), kind)
            for start in range(0, len(distinct), PARSED_AT_ONCE)
        ]
        return pa.chunked_array(values, kind).take(pc.index_in(texts, distinct))


def _with_plain_line_ends(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    has_return = pc.any(pc.match_substring_regex(texts, "\r")).as_py()
    return pc.replace_substring_regex(texts, "\r\n?", "\n") if has_return else texts
