from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideation_space_eval.sources.tabular.dates import YEARS, is_day_first, parse_date

SPELLINGS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%d-%b-%Y",
    "%Y-%m-%dT23:30-12:00",
    "%Y-%m-%d 00:00:00 UTC",
    "%a, %d %b %Y 19:18:42 GMT",
)


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_every_clear_spelling_gives_the_day_as_written(day):
    assert {parse_date(day.strftime(spelling)) for spelling in SPELLINGS} == {day}
    assert (
        parse_date(day.strftime("%d/%m/%Y"), True) == parse_date(day.strftime("%m/%d/%Y 0:00"), False) == day
    )


@pytest.mark.parametrize("text", ["2024-02", "2024/2", "02/2024", "Feb 2024", "February 2024"])
def test_a_month_means_its_last_day(text):
    assert parse_date(text) == date(2024, 2, 29)


@pytest.mark.parametrize(
    "text", ["2024-10-01 24:00", "2024-10-01T24:00:00Z", "01.10.2024 24:00", "1 Oct 2024 24:00"]
)
def test_midnight_belongs_to_the_day_that_it_ends(text):
    assert parse_date(text) == date(2024, 10, 1)


def test_a_year_means_its_last_day():
    assert parse_date("2023") == parse_date("2023.0") == date(2023, 12, 31)


@pytest.mark.parametrize("text", ["01/02/2024", "1-2-2024", "1/2/24", "15.01.24", "Jan-24"])
def test_an_ambiguous_date_is_refused(text):
    with pytest.raises(ValueError, match="is ambiguous"):
        parse_date(text)


@pytest.mark.parametrize(
    "text",
    ["2024-13-01", "2023-02-29", "2024-00", "31/31/2024", "44941", "May", "7", "0001-01-01", "1712102400000"],
)
def test_an_impossible_date_is_refused(text):
    with pytest.raises(ValueError, match="is not a date"):
        parse_date(text)


PIECES = st.sampled_from([*"0129/.-:,+ TZ٣", "2024", "12", "Mar", "UTC", "am", "e9", "nan"])


@given(st.lists(PIECES, min_size=1, max_size=8).map("".join))
def test_any_text_is_a_plausible_day_or_is_refused_with_a_reason(text):
    try:
        assert parse_date(text).year in YEARS
    except ValueError as error:
        assert str(error).startswith(("is ambiguous", "is not a date"))


def test_a_column_settles_its_order_only_if_it_is_consistent():
    assert is_day_first(["01/02/2024", "13/02/2024"]) is True
    assert is_day_first(["01/02/2024", "02/13/2024"]) is False
    assert is_day_first(["13/02/2024", "02/13/2024"]) is is_day_first(["01/02/2024"]) is None
