"""Running many tasks' statements in one trip to SQLite's thread, and with one commit."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

import aiosqlite

Outcome = list[Any] | Exception
"""A statement's rows, or why it failed."""


class Statement(NamedTuple):
    sql: str
    parameters: Sequence[object] = ()


class Connection(aiosqlite.Connection):
    async def run_each(self, statements: Sequence[Statement]) -> list[Outcome]:
        """Outside a transaction, each commits itself."""
        return await self._on_thread(lambda: [self._outcome(statement) for statement in statements])

    async def commit_together(self, statements: Sequence[Statement]) -> list[Outcome]:
        """Returns once they are on the disk. One that fails for a reason of its own leaves the others alone."""
        return await self._on_thread(lambda: self._commit_together(statements))

    async def _on_thread(self, work: Callable[[], list[Outcome]]) -> list[Outcome]:
        outcomes: list[Outcome] = await self._execute(work)  # type: ignore[no-untyped-call]
        return outcomes

    def _commit_together(self, statements: Sequence[Statement]) -> list[Outcome]:
        if len(statements) == 1:
            return [self._outcome(statements[0])]
        outcomes: list[Outcome] = []
        try:
            self._conn.execute("BEGIN IMMEDIATE")
            for statement in statements:
                outcomes.append(outcome := self._outcome(statement))
                # A full disk can end the transaction, and so undo the statements before this one.
                if isinstance(outcome, sqlite3.Error) and not self._conn.in_transaction:
                    raise outcome
            self._conn.execute("COMMIT")
        except sqlite3.Error as error:
            self._conn.rollback()
            return [error] * len(statements)
        return outcomes

    def _outcome(self, statement: Statement) -> Outcome:
        try:
            return self._conn.execute(*statement).fetchall()
        except Exception as error:
            return error


class Batches:
    """Statements that come while a batch runs make up the next one. So none waits for company, and a crowd is cheap."""

    def __init__(self, run_batch: Callable[[Sequence[Statement]], Awaitable[list[Outcome]]]) -> None:
        self._run_batch = run_batch
        self._waiting: dict[asyncio.Future[Outcome], Statement] = {}
        self._runner: asyncio.Task[None] | None = None

    async def run(self, statement: Statement) -> Outcome:
        """If its caller is cancelled, the statement may run all the same."""
        self._waiting[outcome := asyncio.Future[Outcome]()] = statement
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run_waiting())
        return await outcome

    async def finish(self) -> None:
        if self._runner:
            await asyncio.wait([self._runner])

    async def _run_waiting(self) -> None:
        while batch := self._waiting:
            self._waiting = {}
            try:
                outcomes = await self._run_batch(list(batch.values()))
            except Exception as error:  # such as that the connection is closed
                outcomes = [error] * len(batch)
            for future, outcome in zip(batch, outcomes, strict=True):
                if not future.cancelled():
                    future.set_result(outcome)
