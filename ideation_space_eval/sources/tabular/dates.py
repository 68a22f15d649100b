"""Dates as people write them. A month or a year alone is its last day, so that no later work leaks."""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from dateutil import parser

YEAR_LAST = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4})(?:,? +\d\d?:.*)?")
YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})(?:\.0|[/.-](?P<month>\d\d?))?")
MONTH_AND_YEAR = re.compile(r"(?P<month>\d\d?)[/.-](?P<year>\d{4})")
YEARS = range(1000, 2200)


def is_day_first(texts: Iterable[str]) -> bool | None:
    """The order of a column's dates, where a day above 12 shows it and none contradicts it."""
    pairs = [(int(match[1]), int(match[3])) for text in texts if (match := YEAR_LAST.fullmatch(text))]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def parse_date(text: str, day_first: bool | None = None) -> date:
    """The day as written, in whatever time zone. A `ValueError` says what is wrong with the text."""
    if match := YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), match[4]
        if day_first is None and match[2] != "." and first != second and max(first, second) <= 12:
            raise ValueError("is ambiguous: either the day or the month may come first")
        month, day = (
            (second, first) if first > 12 or (day_first is not False and second <= 12) else (first, second)
        )
        text = f"{year}-{month:02}-{day:02}"
    elif not re.search(r"\d{4}", text) and re.search(r"\w[/. -]\d\d\b", text):
        raise ValueError("is ambiguous: its year does not have four digits")
    with suppress(ValueError, OverflowError):
        if (parsed := _parse(text)).year in YEARS:
            return parsed
    raise ValueError("is not a date")


def _parse(text: str) -> date:
    if match := YEAR_AND_MONTH.fullmatch(text) or MONTH_AND_YEAR.fullmatch(text):
        year, month = int(match["year"]), int(match["month"] or 12)
        return date(year, month, monthrange(year, month)[1])
    if re.match(r"\d{9}", text):
        raise ValueError(text)  # fromisoformat would read the milliseconds 1712102400000 as 24 October 1712
    text = re.sub(r"(?<=\d[T ])24(?=:?00)", "00", text)  # a deadline of 24:00 is not on the next day
    with suppress(ValueError):
        return datetime.fromisoformat(text).date()
    if len(text) > 60 or not re.search(
        r"^\d{4}[/.-]\d\d?[/.-]\d|[A-Za-z]{3}.*\b\d{4}|\d{4}\W+[A-Za-z]{3}", text
    ):
        raise ValueError(text)
    parsed = parser.parse(text, default=datetime(1, 12, 31), ignoretz=True)
    if text[:4].isdigit() and text[5].isdigit() and parsed.month != int(re.split(r"\D", text)[1]):
        raise ValueError(text)  # dateutil would read 2024-13-01 as 13 January
    return parsed.date()
