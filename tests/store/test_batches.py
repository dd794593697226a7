import asyncio
import sqlite3

from clozebot.bot.store.connection import Connection
from clozebot.bot.store.database import open_database
from storage_faults import ask

ADD = "INSERT INTO seen_events (platform, id) VALUES ('test', ?) RETURNING id"


async def test_writes_that_come_together_share_a_commit_and_none_returns_before_it(database_path, monkeypatch):
    commit, sizes = Connection.commit_together, []
    monkeypatch.setattr(Connection, "commit_together", lambda *given: sizes.append(len(given[1])) or commit(*given))

    async def add(name):
        assert await database.run(ADD, name) == [(name,)]
        assert ask(database_path, f"SELECT id FROM seen_events WHERE id = '{name}'") == [(name,)]

    async with open_database(database_path) as database:
        await asyncio.gather(*(add(str(n)) for n in range(50)))
        assert sizes == [50] and await database.value("PRAGMA synchronous") == 2


async def test_a_write_that_is_faulty_or_cancelled_leaves_its_neighbours_alone(database_path):
    async with open_database(database_path) as database:
        writes = [asyncio.create_task(database.run(ADD, name)) for name in ("a", "a", "gone", "b")]
        await asyncio.sleep(0)
        writes[2].cancel()
        outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert [*map(type, outcomes)] == [list, sqlite3.IntegrityError, asyncio.CancelledError, list]
    assert {("a",), ("b",)} <= set(ask(database_path, "SELECT id FROM seen_events"))


async def test_a_write_does_not_join_an_open_transaction_and_a_read_does_not_see_it(database_path):
    async with open_database(database_path) as database:
        async with database.transaction() as run:
            await run(ADD, "inside")
            outside = asyncio.create_task(database.run(ADD, "outside"))
            assert await database.run("SELECT id FROM seen_events") == [] and not outside.done()
        await outside
        assert await database.value("SELECT count(*) FROM seen_events") == 2
