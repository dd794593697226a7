"""Copying the database while it is in use, and putting a copy back. Both block."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from clozebot.bot.store.database import connect, migrations
from clozebot.bot.store.errors import StoreError, for_operator, is_storage_fault
from clozebot.tools.errors import InputError


def back_up(database: Path, target: Path) -> None:
    """One moment's state, in one file that only its owner can read. It appears whole or not at all."""
    if not database.is_file():
        raise InputError(f"There is no database at {database}. Check CLOZEBOT_DATA_DIR.")
    if target.exists():
        raise InputError(f"{target} exists already. Give a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            _copy(database, draft := Path(folder) / target.name)
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        raise for_operator(f"Cannot write {target}", error) from error


def restore(backup: Path, database: Path, aside: Path) -> bool:
    """Returns whether there was a database, which is then kept at `aside`. Raises StoreError if that one is in use."""
    _check(backup)
    if database.exists() and _is_in_use(database):
        raise StoreError("The database is in use. Stop `clozebot serve` and any `clozebot chat` first.")
    try:
        database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=database.parent) as folder:
            _copy(backup, draft := Path(folder) / database.name)
            had_one = database.exists()
            # Moved and not read, since it may be damaged. Its WAL goes along, or it would be replayed on the backup.
            for ending in ("", "-wal", "-shm"):
                if (part := Path(f"{database}{ending}")).exists():
                    part.replace(f"{aside}{ending}")
            draft.replace(database)
    except (OSError, sqlite3.Error) as error:
        raise for_operator(f"Cannot write {database}", error) from error
    return had_one


def _copy(database: Path, draft: Path) -> None:
    draft.touch(mode=0o600)
    try:
        _vacuum_into(database, draft, "NORMAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_SHMSIZE:
            raise
        # Its disk has no room for the index that connections share, so there is no other. One alone needs none.
        _vacuum_into(database, draft, "EXCLUSIVE")
    _check(draft)


def _vacuum_into(database: Path, draft: Path, locking_mode: str) -> None:
    """Unlike a copy of the pages, it carries no trace of deleted rows."""
    with closing(connect(database)) as source:
        source.execute(f"PRAGMA locking_mode = {locking_mode}")
        source.execute("PRAGMA user_version")  # a first read says more exactly than VACUUM why it fails
        source.execute("VACUUM INTO ?", [str(draft)])


def _is_in_use(database: Path) -> bool:
    """In WAL mode every open connection holds a shared lock, even an idle one."""
    try:
        with closing(sqlite3.connect(database, timeout=0, isolation_level=None)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _check(path: Path) -> None:
    try:
        with closing(connect(path, mode="ro")) as copy:
            copy.execute("SELECT platform, workspace, user FROM members LIMIT 1")
            is_sound = copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            (version,) = copy.execute("PRAGMA user_version").fetchone()
    except sqlite3.Error as error:
        if is_storage_fault(error):
            raise for_operator(f"Cannot read {path.name}", error) from error
        is_sound = False
    if not is_sound:
        raise InputError(f"{path.name} is missing, damaged or not a clozebot database.")
    if version > len(migrations()):
        raise InputError(f"{path.name} was written by a newer clozebot. Upgrade clozebot to use it.")
