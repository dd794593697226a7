"""Opening and migrating the SQLite file."""

import asyncio
import hashlib
import logging
import math
import secrets
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock

from clozebot.bot.classroom.people import Member
from clozebot.bot.store.connection import Batches, Connection, Outcome, Statement
from clozebot.bot.store.digests import passage_digest
from clozebot.bot.store.errors import StoreError as StoreError
from clozebot.bot.store.errors import for_operator, for_user
from clozebot.bot.store.times import Clock, stamp, utc_now

log = logging.getLogger(__name__)

MEMBER_ID = "(SELECT id FROM members WHERE (platform, workspace, user) = (?, ?, ?))"
"""SQL for a member's row id. It takes a `Member` as its three parameters."""
ENROL = "INSERT OR IGNORE INTO members (platform, workspace, user, handle) VALUES (?, ?, ?, lower(hex(randomblob(8))))"
KEPT_DAYS = {"orders": 7, "checks": 7, "exchanges": 7, "mentions": 1}
# Everyone waits while the file is rewritten, which up to this size takes a fraction of a second.
_QUICK_REWRITE_BYTES = 16 * 2**20
_LOCK_WAIT_SECONDS = 5.0
_LOG_EVERY_SECONDS = 60
_READS = ("SELECT", "WITH")
# FULL, since an answer whose feedback was shown has to outlast a power cut too.
_WRITER_SETTINGS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"

Run = Callable[..., Awaitable[list[Any]]]


class Database:
    """Shared by all tasks. A statement outside a transaction is on the disk when it returns. In SQL, `clock()` is now.

    Reads have a connection of their own, so they go on during a commit, a lock or a full disk.
    """

    def __init__(self, reader: Connection, writer: Connection, clock: Clock) -> None:
        self.now = clock
        self._writer, self._turn = writer, asyncio.Lock()
        self._reads, self._writes = Batches(reader.run_each), Batches(self._commit)
        self._logged_at = -math.inf
        self.may_hold_remnants = True  # an earlier process may have stopped before it had scrubbed

    async def run(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement to its end, and return its rows. Raises StoreError."""
        batches = self._reads if sql.startswith(_READS) else self._writes
        return self._rows(await batches.run(Statement(sql, parameters)))

    async def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in await self.run(sql, *parameters)), None)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        """Gives the function that runs statements in it. A write by `run` would wait for its end."""
        async with self._turn:
            try:
                await self._run_now("BEGIN IMMEDIATE")
                yield self._run_now
                await self._run_now("COMMIT")
            except BaseException:
                await self._writer.rollback()
                raise

    async def finish(self) -> None:
        await self._writes.finish()
        await self._reads.finish()

    async def _commit(self, statements: Sequence[Statement]) -> list[Outcome]:
        async with self._turn:
            return await self._writer.commit_together(statements)

    async def _run_now(self, sql: str, *parameters: object) -> list[Any]:
        """For whoever has the turn."""
        [outcome] = await self._writer.run_each([Statement(sql, parameters)])
        return self._rows(outcome)

    def _rows(self, outcome: Outcome) -> list[Any]:
        if isinstance(outcome, list):
            return outcome
        is_our_bug = isinstance(outcome, sqlite3.IntegrityError | sqlite3.ProgrammingError)
        if is_our_bug or not isinstance(outcome, sqlite3.DatabaseError):
            raise outcome
        if time.monotonic() > self._logged_at + _LOG_EVERY_SECONDS:
            self._logged_at = time.monotonic()
            log.error("%s", for_operator("The database has refused a request", outcome))
        raise for_user(outcome) from outcome

    async def scrub(self, *, whatever_the_size: bool = False) -> None:
        """After a deletion. `secure_delete` leaves copies in the WAL, and in the spare room of split pages."""
        self.may_hold_remnants = True
        with suppress(StoreError):
            size = await self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            async with self._turn:
                if is_rewritten := whatever_the_size or size <= _QUICK_REWRITE_BYTES:
                    await self._run_now("VACUUM")
                [(is_busy, *_)] = await self._run_now("PRAGMA wal_checkpoint(TRUNCATE)")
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


def connect(path: Path, mode: Literal["ro", "rw"] = "rw") -> sqlite3.Connection:
    """To a file that exists."""
    address = f"{path.resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(address, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, uri=True)


def migrate(path: Path, scripts: list[str]) -> None:
    """Apply the scripts that the file has not had yet. Each commits together with its version number."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        with closing(connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > len(scripts):
                raise StoreError(f"{path} was written by a newer clozebot. Upgrade clozebot to open it.")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.create_function("passage_digest", 1, passage_digest)
            for number, script in enumerate(scripts[version:], version + 1):
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")


def _connection_to(path: Path, clock: Clock, settings: str) -> Connection:
    def set_up() -> sqlite3.Connection:
        connection = connect(path)
        # The first read takes the lock that `restore` looks for.
        connection.executescript(f"{settings}; PRAGMA user_version")
        # Deterministic, so that a statement asks once and all its rows see one moment.
        connection.create_function("clock", 0, lambda: stamp(clock()), deterministic=True)
        return connection

    return Connection(set_up, iter_chunk_size=64)


@asynccontextmanager
async def open_database(path: Path, clock: Clock = utc_now) -> AsyncIterator[Database]:
    """Create or upgrade the file, and close it on the way out. Raises StoreError."""
    async with AsyncExitStack() as stack:
        try:
            await asyncio.to_thread(migrate, path, migrations())
            writer = _connection_to(path, clock, _WRITER_SETTINGS)
            reader = _connection_to(path, clock, "PRAGMA query_only = ON")
            await stack.enter_async_context(writer)
            await stack.enter_async_context(reader)
        except (OSError, sqlite3.Error) as error:
            raise for_operator(f"Cannot open the database {path}", error, "Check CLOZEBOT_DATA_DIR.") from error
        database = Database(reader, writer, clock)
        stack.push_async_callback(database.finish)
        yield database
