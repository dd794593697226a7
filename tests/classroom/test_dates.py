from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from clozebot.bot.classroom.dates import due_with_zone, parse_due, parse_zone
from clozebot.tools import InputError

SATURDAY = datetime(2027, 1, 2, 14, 30, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("Friday", "2027-01-08 23:59"),
        ("saturday", "2027-01-09 23:59"),
        ("tomorrow", "2027-01-03 23:59"),
        ("2027-01-20", "2027-01-20 23:59"),
        ("due Friday at six", "2027-01-08 18:00"),
        ("fri 6:30pm", "2027-01-08 18:30"),
        ("Friday, 06:30", "2027-01-08 06:30"),
        ("6 p.m. on Friday", "2027-01-08 18:00"),
        ("tomorrow 9", "2027-01-03 09:00"),
        ("tomorrow 12am", "2027-01-03 00:00"),
        ("monday noon", "2027-01-04 12:00"),
        ("monday midnight", "2027-01-04 23:59"),
        ("tonight at 9", "2027-01-02 21:00"),
        ("8 January", "2027-01-08 23:59"),
        ("Friday the 8th of January at 18.00", "2027-01-08 18:00"),
        ("January 8, 2027 at 6pm", "2027-01-08 18:00"),
        ("Friday 8 January 2027", "2027-01-08 23:59"),
        ("Jan 8", "2027-01-08 23:59"),
        ("August 21st 9am", "2027-08-21 09:00"),
        ("1 January", "2028-01-01 23:59"),
        ("2027-01-20T08:15", "2027-01-20 08:15"),
        ("16:00", "2027-01-02 16:00"),
        ("9am", "2027-01-03 09:00"),
        ("in 45 minutes", "2027-01-02 15:15"),
        ("in a week", "2027-01-09 14:30"),
    ],
)
def test_due_times_as_teachers_type_them(words, due):
    assert f"{parse_due(words, SATURDAY):%Y-%m-%d %H:%M}" == due


@pytest.mark.parametrize(
    "words",
    [
        *("", "soon", "2026-12-31", "2031-01-01", "today 9am", "friday 25:00", "8/1", "31 February"),
        *(
            "Monday 8 January",
            "8 January 2026",
            "9999-12-31",
            "0001-01-01",
            "in 0 minutes",
            "in 9999 weeks",
            "² jan",
            "9" * 5000 + " jan",
        ),
    ],
    ids=lambda words: words[:20],
)
def test_times_that_cannot_be_meant(words):
    with pytest.raises(InputError):
        parse_due(words, SATURDAY)


def test_a_due_time_after_the_clocks_change_is_by_the_new_clock():
    before = datetime(2027, 3, 27, 23, 0, tzinfo=parse_zone("berlin"))
    assert parse_due("monday 18:00", before).astimezone(UTC).hour == 16
    assert parse_due("in 6 hours", before).astimezone(UTC) - before.astimezone(UTC) == timedelta(hours=6)


def test_a_due_time_in_the_hour_that_is_repeated_or_skipped():
    autumn = datetime(2027, 10, 31, 2, 30, tzinfo=parse_zone("berlin"))
    assert parse_due("in 45 minutes", autumn).isoformat() == "2027-10-31T02:15:00+01:00"
    assert parse_due("28 March 02:30", SATURDAY).isoformat() == "2027-03-28T03:30:00+02:00"


def test_a_zone_is_found_by_its_city_and_shown_by_it():
    due = SATURDAY.astimezone(parse_zone("new  york"))
    assert due_with_zone(due) == "Saturday 2 January at 08:30 (New York time)"


@pytest.mark.parametrize("words", ["EST", "GMT+2", "../../etc/passwd", "Atlantis", ""])
def test_a_zone_that_would_mislead_is_refused(words):
    with pytest.raises(InputError):
        parse_zone(words)
