"""What to say when the database cannot be used."""

import errno
import sqlite3

from clozebot.tools.errors import ClozebotError

_NO_ROOM = "The disk is full", "free some space"
_BY_CODE = {
    sqlite3.SQLITE_FULL: _NO_ROOM,
    # SQLite says this too of a full disk, when it finds no room for its index or a quota is in the way.
    sqlite3.SQLITE_IOERR: ("The disk is full or failing", "free some space, or check the disk"),
    sqlite3.SQLITE_BUSY: ("Another program has locked the database", "close that program, or wait until it is done"),
    sqlite3.SQLITE_CORRUPT: ("The database is damaged", "put a backup in its place with `clozebot restore`"),
}


class StoreError(ClozebotError):
    """The database cannot be read or written."""


def _diagnosis(error: Exception) -> tuple[str, str] | None:
    """The cause and its cure, where they are known."""
    if isinstance(error, OSError):
        return _NO_ROOM if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else None
    return _BY_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)


def is_storage_fault(error: Exception) -> bool:
    """Whether the disk or another program is at fault, and not the file."""
    return bool(_diagnosis(error)) and getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_CORRUPT


def for_operator(failure: str, error: Exception, advice: str = "") -> StoreError:
    """For whoever runs the bot. `advice` serves where the cause is not known."""
    if diagnosis := _diagnosis(error):
        return StoreError("{}. {}: {}.".format(failure, *diagnosis))
    return StoreError(f"{failure} ({getattr(error, 'strerror', error)}). {advice}".strip())


def for_user(error: Exception) -> StoreError:
    """For someone in chat, who cannot mend it."""
    cause = diagnosis[0] if (diagnosis := _diagnosis(error)) else f"The database is not available ({error})"
    return StoreError(f"{cause}, so that did not go through. Try again, and if it goes on, tell whoever runs the bot.")
