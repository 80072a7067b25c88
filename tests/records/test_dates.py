import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from occupancy_core import InputError, read_records
from occupancy_core.records.fields.date_text import parse_date
from tests.records.sheets import reasons, sheet

SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y"),
    *("%d %B %Y", "%B %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y-%b-%d"),
]
CLOCKS = ["", " %H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.250", " %H:%M:%S +01:00", " %H:%M:%S UTC"]
moments = st.datetimes(datetime.datetime(1700, 1, 1), datetime.datetime(2100, 1, 1))


def read(*dates, **options):
    table = read_records(sheet(date=list(dates)), **options).table
    return list(zip(table["time"].astype(str), table["days"], strict=True))


@given(
    st.lists(moments, min_size=1, max_size=5), st.sampled_from(SPELLINGS), st.sampled_from(CLOCKS)
)
def test_any_spelling_gives_the_moment_back(times, spelling, clock):
    times = [*times, datetime.datetime(2019, 12, 25, 0, 30)]
    table = read_records(sheet(date=[time.strftime(spelling + clock) for time in times])).table
    assert table["time"].tolist() == pd.DatetimeIndex(times).floor("s" if clock else "D").tolist()
    assert (table["days"] == 1).all()


@given(st.text("0123456789-/.: TZapm+,vix", max_size=25), st.booleans())
def test_any_text_is_a_sound_span_or_nothing(text, day_first):
    span = parse_date(text, day_first)
    assert span is None or (span.first <= span.last and 0 <= span.seconds < 86_400)


@pytest.mark.parametrize(
    ("text", "start", "days"),
    [
        ("2004", "2004-01-01", 366),
        ("2014-07", "2014-07-01", 31),
        ("07/2014", "2014-07-01", 31),
        ("July 2014", "2014-07-01", 31),
        ("Jul-14", "2014-07-01", 31),
        ("00/00/2004", "2004-01-01", 366),
        ("Summer 2019", "2019-01-01", 365),
        ("1990-1991", "1990-01-01", 730),
        ("2018-05-19/2018-06-02", "2018-05-19", 15),
        ("2018-05-19/21", "2018-05-19", 3),
        ("2018-05/2018-06", "2018-05-01", 61),
        ("19/05/2018 - 02/06/2018", "2018-05-19", 15),
        ("19/05/2018 to 02/06/2018", "2018-05-19", 15),
        ("13-15 May 2019", "2019-05-13", 3),
        ("2018-05-19/2018-05-19", "2018-05-19", 1),
        ("2018-05-19T10:00/2018-05-19T12:00", "2018-05-19 10:00:00", 1),
        ("2018-05-19T23:30:00-08:00", "2018-05-19 23:30:00", 1),
        ("2018-05-19T00:00:00Z", "2018-05-19", 1),
        ("Sat May 19 14:05:00 2018", "2018-05-19 14:05:00", 1),
        ("19.05.2018 14.05", "2018-05-19 14:05:00", 1),
        ("1st March 2019", "2019-03-01", 1),
        ("12.vi.2019", "2019-06-12", 1),
        ("3 März 2019", "2019-03-03", 1),
        ("25/12/98", "1998-12-25", 1),
        ("25-Dec-19", "2019-12-25", 1),
        ("43831", "2020-01-01", 1),
        ("43831.5", "2020-01-01 12:00:00", 1),
    ],
)
def test_one_date(text, start, days):
    assert read(text) == [(start, days)]


@pytest.mark.parametrize(
    "text", ["2019-02-30", "31/06/2019", "0219-05-03", "soon", "14 May", "7", "2019-13"]
)
def test_impossible_dates_are_set_aside(text):
    records = read_records(sheet(date=["2019-05-14", text, ""]))
    assert reasons(records) == {3: "Date is unreadable or impossible", 4: "No date"}


def test_one_date_settles_the_order_for_the_whole_column():
    assert read("03/04/2020", "25/04/2020")[0] == ("2020-04-03", 1)
    assert read("03/04/2020", "04/25/2020")[0] == ("2020-03-04", 1)
    assert read("03/03/2020") == [("2020-03-03", 1)]


def test_an_order_that_cannot_be_told_is_asked_for():
    with pytest.raises(InputError, match=r"03/04/2020.*day_first.*--month-first"):
        read("03/04/2020", "05/06/2020")
    assert read("03/04/2020", day_first=True) == [("2020-04-03", 1)]
    assert read("03/04/2020", day_first=False) == [("2020-03-04", 1)]


def test_mixed_or_contradicted_orders_are_refused():
    with pytest.raises(InputError, match=r"25/04/2020.*04/26/2020"):
        read("25/04/2020", "04/26/2020", "03/04/2020")
    with pytest.raises(InputError, match="cannot have the month first"):
        read("25/04/2020", "03/04/2020", day_first=False)


def test_two_digit_years_in_front_are_not_taken_for_days():
    with pytest.raises(InputError, match="four-digit years"):
        read(*(f"19-05-{day:02}" for day in range(1, 30, 4)))


def test_a_stray_date_in_the_future_is_set_aside():
    records = read_records(sheet(date=["2191-05-14", *["2019-05-14"] * 60]))
    assert reasons(records) == {2: "Date is in the future"}


def test_other_columns_can_settle_the_order():
    with_parts = sheet(date=["03/04/2020"], year=2020, month=3, day=4)
    assert str(read_records(with_parts).table["time"][0].date()) == "2020-03-04"
    with_end = read_records(sheet(date=["03/04/2020"], end_date="15/04/2020"))
    assert with_end.table["days"].tolist() == [13]


def test_year_month_and_day_columns():
    columns = {
        "year": "2020",
        "month": ["6", "Jun", "6.0", "", "13"],
        "day": ["1", "2", "", "", "1"],
    }
    records = read_records(sheet(date=None, **columns))
    assert records.table["days"].tolist() == [1, 1, 30, 366]
    assert list(reasons(records)) == [6]


def test_a_padded_date_is_as_vague_as_its_parts():
    padded = sheet(date=["2020-06-01", "2020-06-01", ""], year=2020, month=6, day=["1", "", "9"])
    assert read_records(padded).table["days"].tolist() == [1, 30, 1]


def test_irecord_date_types_other_than_a_day_are_vague():
    table = read_records(sheet(date_type=["D", "Y-"])).table
    assert (table["days"] > 1).tolist() == [False, True]


def test_a_time_column():
    records = read_records(
        sheet(time=["14:30", "2:30 PM", "1430", "14.30", "1899-12-31 14:30:00", ""])
    )
    assert records.table["time"].dt.strftime("%H:%M").tolist() == [*["14:30"] * 5, "00:00"]
    assert records.has_times
    assert not read_records(sheet(date=["2020-06-01 00:00:00"])).has_times
