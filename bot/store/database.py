"""Opening and migrating the SQLite file."""

import asyncio
import hashlib
import secrets
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import FileLock

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.digests import passage_digest
from clozebot.bot.store.times import Clock, stamp, utc_now
from clozebot.tools.errors import ClozebotError

MEMBER_ID = "(SELECT id FROM members WHERE (platform, workspace, user) = (?, ?, ?))"
"""SQL for a member's row id. It takes a `Member` as its three parameters."""
ENROL = "INSERT OR IGNORE INTO members (platform, workspace, user, handle) VALUES (?, ?, ?, lower(hex(randomblob(8))))"
KEPT_DAYS = {"orders": 7, "checks": 7, "exchanges": 7, "mentions": 1}
# Everyone waits while the file is rewritten, which up to this size takes a fraction of a second.
_QUICK_REWRITE_BYTES = 16 * 2**20

Run = Callable[..., Awaitable[list[Any]]]


class StoreError(ClozebotError):
    """The database cannot be read or written."""


class Database:
    """One connection for all tasks. A statement outside a transaction commits itself. In SQL, `clock()` is now."""

    def __init__(self, connection: aiosqlite.Connection, clock: Clock) -> None:
        self.now = clock
        self._connection, self._turn = connection, asyncio.Lock()
        self.may_hold_remnants = True  # an earlier process may have stopped before it had scrubbed

    async def run(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement to its end, and return its rows. Raises StoreError."""
        async with self._turn:
            return await self._run(sql, *parameters)

    async def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in await self.run(sql, *parameters)), None)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        """Gives the function that runs statements in it. `run` would wait for its end."""
        async with self._turn:
            try:
                await self._run("BEGIN IMMEDIATE")
                yield self._run
                await self._run("COMMIT")
            except BaseException:
                await self._connection.rollback()
                raise

    async def _run(self, sql: str, *parameters: object) -> list[Any]:
        try:
            return list(await self._connection.execute_fetchall(sql, parameters))
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own bug
        except sqlite3.DatabaseError as error:
            raise StoreError(f"The database is not available ({error}), so nothing changed. Try again.") from error

    async def scrub(self, *, whatever_the_size: bool = False) -> None:
        """After a deletion. `secure_delete` leaves copies in the WAL, and in the spare room of split pages."""
        self.may_hold_remnants = True
        with suppress(StoreError):
            size = await self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            if is_rewritten := whatever_the_size or size <= _QUICK_REWRITE_BYTES:
                await self.run("VACUUM")
            is_busy = await self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            self.may_hold_remnants = bool(is_busy) or not is_rewritten

    async def enrol(self, member: Member) -> None:
        await self.run(ENROL, *member)

    async def expire(self, table: str) -> None:
        await self.run(f"DELETE FROM {table} WHERE created_at < date('now', '-{KEPT_DAYS[table]} days')")

    async def make_room(self, table: str, member: Member, *, rows: int, condition: str = "1") -> None:
        """Before a member adds a row: drop everyone's old ones, and theirs that meet `condition` beyond `rows`."""
        await self.enrol(member)
        await self.expire(table)
        stale = f"""DELETE FROM {table} WHERE id IN (
                        SELECT id FROM {table} WHERE member = {MEMBER_ID} AND {condition}
                        ORDER BY rowid DESC LIMIT -1 OFFSET {rows - 1})"""
        await self.run(stale, *member)


def new_id() -> str:
    """An id that cannot be guessed, and fits in a button."""
    return secrets.token_hex(8)


def derived_id(*parts: str) -> str:
    """The same id each time, so that a second press finds what the first one made. A part must be such an id."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def migrations() -> list[str]:
    scripts = sorted((files("clozebot.bot.store") / "migrations").iterdir(), key=lambda script: script.name)
    return [script.read_text(encoding="utf-8") for script in scripts if script.name.endswith(".sql")]


def migrate(path: Path, scripts: list[str]) -> None:
    """Apply the scripts that the file has not had yet. Each commits together with its version number."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(scripts):
                raise StoreError(f"{path} was written by a newer clozebot. Upgrade clozebot to open it.")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.create_function("passage_digest", 1, passage_digest)
            for number, script in enumerate(scripts[version:], version + 1):
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")


@asynccontextmanager
async def open_database(path: Path, clock: Clock = utc_now) -> AsyncIterator[Database]:
    """Create or upgrade the file, and close it on the way out. Raises StoreError."""
    try:
        await asyncio.to_thread(migrate, path, migrations())
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot open the database {path} ({error}). Check CLOZEBOT_DATA_DIR.") from error
    async with aiosqlite.connect(path, isolation_level=None) as connection:
        # FULL, since an answer whose feedback was shown has to outlast a power cut too.
        await connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        # The first read takes the lock that `restore` looks for.
        await connection.execute_fetchall("PRAGMA user_version")
        # Deterministic, so that a statement asks once and all its rows see one moment.
        await connection.create_function("clock", 0, lambda: stamp(clock()), deterministic=True)
        yield Database(connection, clock)
