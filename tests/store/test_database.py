import asyncio
import sqlite3
from contextlib import closing

import pytest

from clozebot.bot.classroom.people import Member
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.library import starter_tests
from clozebot.bot.store import open_store
from clozebot.bot.store.database import ENROL, migrate, migrations, open_database
from clozebot.bot.store.errors import StoreError
from clozebot.tools import Passage
from samples import PASSAGE, make_test
from storage_faults import ask
from talking import User


def test_a_new_database_is_private_in_wal_mode_and_a_second_run_changes_nothing(database_path):
    migrate(database_path, migrations())
    before = database_path.read_bytes()
    migrate(database_path, migrations())
    assert database_path.read_bytes() == before
    assert ask(database_path, "PRAGMA journal_mode") == [("wal",)]
    assert ask(database_path, "PRAGMA user_version") == [(len(migrations()),)]
    assert database_path.stat().st_mode & 0o077 == 0


def test_a_failed_migration_leaves_the_rows_and_the_version(database_path):
    first = "CREATE TABLE kept (n); INSERT INTO kept VALUES (7)"
    with pytest.raises(sqlite3.Error):
        migrate(database_path, [first, "DELETE FROM kept; NOT SQL"])
    assert ask(database_path, "SELECT n FROM kept") == [(7,)]
    assert ask(database_path, "PRAGMA user_version") == [(1,)]


def test_a_database_from_a_newer_release_is_refused(database_path):
    migrate(database_path, [*migrations(), "CREATE TABLE future (n)"])
    with pytest.raises(StoreError, match="newer"):
        migrate(database_path, migrations())


async def test_several_can_create_the_database_at_once(database_path):
    async def count():
        async with open_database(database_path) as database:
            return await database.run("SELECT count(*) FROM answers")

    assert await asyncio.gather(*(count() for _ in range(4))) == [[(0,)]] * 4


async def test_a_file_that_is_no_database_is_named_and_left_alone(database_path):
    database_path.parent.mkdir()
    database_path.write_text("my notes " * 100)
    with pytest.raises(StoreError, match="CLOZEBOT_DATA_DIR"):
        async with open_database(database_path):
            pass
    assert database_path.read_text() == "my notes " * 100


@pytest.mark.parametrize("version", range(1, len(migrations())))
async def test_answers_stored_at_an_earlier_version_outlast_the_upgrade(database_path, version):
    migrate(database_path, migrations()[:version])
    with closing(sqlite3.connect(database_path)) as old, old:
        old.execute("INSERT INTO members VALUES (1, 'terminal', 'local', 'me')")
        old.execute("INSERT INTO tests (id, author, content) VALUES ('t', 1, ?)", [make_test().model_dump_json()])
        old.execute("INSERT INTO quizzes (id, member, test, asked) VALUES ('q', 1, 't', '[0, 1, 2]')")
        old.execute("INSERT INTO answers (quiz, gap, choice, is_right) VALUES ('q', 0, 3, 0)")
    async with open_store(database_path) as store:
        quiz = await store.quizzes.unfinished(Member("terminal", "local", "me"))
    assert (quiz.test, quiz.choices, quiz.current) == (make_test(), {0: 3}, 1)


async def test_a_class_stored_at_version_4_goes_on_where_it_was(database_path, generator, clock, shuffled):
    migrate(database_path, migrations()[:4])
    with closing(sqlite3.connect(database_path)) as old, old:
        old.executemany("INSERT INTO members VALUES (?, 'test', 'school', ?)", enumerate(["tess", "ana", "ben"], 1))
        old.execute("INSERT INTO tests (id, author, content) VALUES ('t', 1, ?)", [make_test().model_dump_json()])
        starter = starter_tests()[0]
        old.execute(
            "INSERT INTO tests (id, starter, content) VALUES ('s', ?, ?)", [starter.id, starter.model_dump_json()]
        )
        passage = Passage(text=PASSAGE).model_dump_json()
        old.execute("INSERT INTO orders VALUES ('o', 1, ?, 2, 'started', datetime(), 'B1')", [passage])
        old.executescript("""
            INSERT INTO posts (test, channel, due_on) VALUES ('t', 'class', '2020-01-10'), ('t', 'class', NULL);
            INSERT INTO quizzes (id, member, test, asked, retry_of) VALUES ('half', 2, 't', '[0, 1, 2]', NULL),
                ('done', 3, 't', '[0, 1, 2]', NULL), ('retry', 3, 't', '[0]', 'done'), ('own', 1, 's', '[0]', NULL);
            INSERT INTO answers (quiz, gap, choice, is_right) VALUES
                ('half', 0, 0, 1), ('done', 0, 3, 0), ('done', 1, 1, 1), ('done', 2, 2, 1), ('own', 0, 0, 1);
        """)
    async with open_store(database_path, clock) as store:
        conversation = Conversation(store, generator.toolbox)
        tess, ana, ben = User(conversation, "tess", is_admin=True), User(conversation), User(conversation, "ben")
        assert "Right: B, carry" in await ana.force("answer:half:1:1"), "a button that was on screen at the upgrade"
        assert "Retry 1 of 1" in await ben.command("resume") and "Right: A, poor" in await ben.press("A")
        clock.move_on(days=1, minutes=1)
        assert "1 to go" in await ben.command("review")
        text = await tess.command("report")
        assert "Due Friday 10 January at 23:59" in text and "promised to be private" in text
        assert "practice level" in await tess.command("stats") and "2 of 3" in await ben.command("stats")
        assert "Question 1 of 3" in await User(conversation, "cy").force("start:t")
        await ben.force("forget:here")
        await tess.command("help")
        await tess.press("Finish making it")
        assert (generator.asked["count"], generator.asked["level"]) == (2, "B1")
    assert ask(database_path, "PRAGMA foreign_key_check") == []


async def test_a_transaction_that_fails_or_is_cancelled_leaves_nothing(database_path):
    async def enrol_and(database, wait):
        async with database.transaction() as run:
            await run(ENROL, "a", "b", "c")
            await wait()

    async with open_database(database_path) as database:
        with pytest.raises(ZeroDivisionError):
            await enrol_and(database, lambda: 1 / 0)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(enrol_and(database, asyncio.Event().wait), 0.05)
        assert await database.value("SELECT count(*) FROM members") == 0
