"""The due time that a teacher names, and their time zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from clozebot.tools.errors import InputError

END_OF_DAY = time(23, 59)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTHS = "january february march april may june july august september october november december".split()
_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()
_MAX_DAYS_AHEAD = 366
# Homework that is due "at six" is due in the evening.
_LAST_EVENING_HOUR = 7
_FROM_NOW = re.compile(r"in (\d{1,4}|an?) ?(m|min|minute|h|hour|day|week)s?")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_TIME = (
    rf"(?P<hour>\d\d?|noon|midnight|{'|'.join(_HOURS)})"
    r"(?:[:.](?P<minute>\d\d)(?::00)?)?(?: o['’]clock)?(?: ?(?P<half>[ap])\.?m\.?)?"
)
_FILLERS = re.compile(r"\b(?:due|by|on|at|next|this|the|of)\b|,|(?<=\d)(?:st|nd|rd|th)\b")
_EXAMPLES = "Give a time such as Friday 18:00, tomorrow 9am, 8 January, 2030-01-08 18:00 or in 45 minutes."


def parse_due(words: str, now: datetime) -> datetime:
    """The moment in the zone of `now`. A day with no time is due at its end. Raises InputError."""
    words = " ".join(_FILLERS.sub(" ", words[:100].lower()).split())
    if ahead := _FROM_NOW.fullmatch(words):
        wait = timedelta(**{_UNITS[ahead[2][0]]: int(ahead[1]) if ahead[1].isdecimal() else 1})
        due = now.astimezone(UTC) + wait
    elif day := _day(words, now.date()):
        due = datetime.combine(day, END_OF_DAY, now.tzinfo)
    else:
        due = _day_and_time(words, now)
    # Within one zone Python goes by the clock's face, which repeats or skips an hour when the clocks change.
    if (due.date() - now.date()).days not in range(-1, _MAX_DAYS_AHEAD + 1) or due.astimezone(UTC) <= now:
        raise InputError("That time is past, or over a year away.")
    return due.astimezone(UTC).astimezone(now.tzinfo).replace(second=0, microsecond=0)


def _day_and_time(words: str, now: datetime) -> datetime:
    """In either order. A time alone is the next such time."""
    clock = re.search(rf"(?:^|\s|(?<=\d)t){_TIME}$", words) or re.match(rf"{_TIME}\s", words)
    if clock is None:
        raise InputError(_EXAMPLES)
    rest = (words[: clock.start()] + words[clock.end() :]).strip()
    hour = _time(clock, last_evening_hour=11 if rest == "tonight" else _LAST_EVENING_HOUR)
    if (day := _day(rest, now.date()) if rest else now.date() + timedelta(hour <= now.time())) is None:
        raise InputError(_EXAMPLES)
    return datetime.combine(day, hour, now.tzinfo)


def _day(words: str, today: date) -> date | None:
    """A weekday is the next one after today."""
    if words in ("today", "tonight", "tomorrow"):
        return today + timedelta(words == "tomorrow")
    if (weekday := _place(words, _WEEKDAYS)) is not None:
        return today + timedelta((weekday - today.weekday() - 1) % 7 + 1)
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            return date.fromisoformat(words)
        parts = words.split()
        year = int(parts.pop()) if len(parts) > 2 and re.fullmatch(r"\d{4}", parts[-1]) else None
        number, name = sorted(part for part in parts if _place(part, _WEEKDAYS) is None)
        if (month := _place(name, _MONTHS)) is not None:
            year = year or today.year + ((month + 1, int(number)) < (today.month, today.day))
            day = date(year, month + 1, int(number[:3]))
            return day if _place(parts[0], _WEEKDAYS) in (None, day.weekday()) else None
    return None


def _place(word: str, names: list[str]) -> int | None:
    return next((place for place, name in enumerate(names) if len(word) >= 3 and name.startswith(word)), None)


def _time(clock: re.Match[str], last_evening_hour: int) -> time:
    if clock["hour"] in ("noon", "midnight"):
        return time(12) if clock["hour"] == "noon" else END_OF_DAY
    hour = int(clock["hour"]) if clock["hour"].isdecimal() else _HOURS.index(clock["hour"]) + 1
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    elif hour <= last_evening_hour and not clock["hour"].startswith("0"):
        hour += 12
    try:
        return time(hour, int(clock["minute"] or 0))
    except ValueError:
        raise InputError(_EXAMPLES) from None


def parse_zone(words: str) -> ZoneInfo:
    """A zone by its name, or by the city in its name. Raises InputError."""
    if name := _zone_names().get("_".join(words.lower().split())):
        return ZoneInfo(name)
    raise InputError("I do not know that time zone. Give a name such as Europe/Berlin, New York or UTC.")


@cache
def _zone_names() -> dict[str, str]:
    # Bare names such as EST have no summer time, and Etc/GMT+2 is two hours behind, so both would mislead.
    names = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/GMT"))
    cities = {name.rpartition("/")[2].lower(): name for name in reversed(names)}
    return cities | {name.lower(): name for name in names} | {"utc": "UTC"}


def due_in_words(due: datetime) -> str:
    return f"{due:%A} {due.day} {due:%B}" + (f" at {due:%H:%M}" if due.time() != END_OF_DAY else "")


def due_with_zone(due: datetime) -> str:
    place = str(due.tzinfo).rpartition("/")[2].replace("_", " ")
    return f"{due:%A} {due.day} {due:%B} at {due:%H:%M} ({place}{' time' * (place != 'UTC')})"
