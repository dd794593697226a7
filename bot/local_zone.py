"""The time zone of the machine that the bot runs on."""

from functools import cache
from zoneinfo import ZoneInfo

from tzlocal import get_localzone_name


@cache
def local_zone() -> ZoneInfo:
    """UTC where the machine's zone has no name, since a due time is stored and shown with that name."""
    try:
        return ZoneInfo(get_localzone_name() or "UTC")
    except LookupError, ValueError, OSError:
        return ZoneInfo("UTC")
