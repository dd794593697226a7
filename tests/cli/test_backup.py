import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from clozebot.bot.cli.main import main
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.store import open_store
from clozebot.bot.store.database import migrate, migrations
from talking import User


async def run(*arguments):
    return await asyncio.to_thread(main, arguments)


async def test_a_backup_taken_while_students_answer_restores_over_a_damaged_file(database_path, generator, capsys):
    async with open_store(database_path) as store:
        conversation = Conversation(store, generator.toolbox)
        ana = User(conversation)
        await ana.make()
        await ana.press("Start", "A")
        backing_up, others = asyncio.create_task(run("backup", "copy.sqlite3")), 0
        while not backing_up.done():
            student = User(conversation, f"student {(others := others + 1)}")
            await student.command("practice", "A2")
            assert "right so far" in await student.press("A")
        await ana.press("Next question", "B")
        assert (await backing_up, await run("restore", "copy.sqlite3")) == (0, 1)
        assert "in use" in capsys.readouterr().err
    assert Path("copy.sqlite3").stat().st_mode & 0o077 == 0  # noqa: ASYNC240

    database_path.write_text("damaged " * 999)
    assert await run("restore", "copy.sqlite3") == 0
    async with open_store(database_path) as store:
        assert "Question 2 of 3" in await User(Conversation(store, generator.toolbox)).command("resume")
    assert [path.read_text()[:7] for path in database_path.parent.glob("replaced-*.sqlite3")] == ["damaged"]


def test_a_backup_replaces_no_file_and_needs_a_database(database_path, capsys):
    assert main(["backup"]) == 2 and not database_path.exists()
    migrate(database_path, migrations())
    assert main(["backup"]) == 0
    made = Path(capsys.readouterr().out.strip())
    assert (main(["backup", str(made)]), main(["backup", "absent/copy"])) == (2, 1) and made.is_file()


@pytest.mark.parametrize("fault", ["absent", "text", "foreign", "newer"])
def test_a_file_that_is_no_backup_restores_nothing(database_path, fault):
    migrate(database_path, migrations())
    before, file = database_path.read_bytes(), Path("given.sqlite3")
    if fault == "text":
        file.write_text("my notes " * 99)
    elif fault == "foreign":
        with closing(sqlite3.connect(file)) as other:
            other.execute("CREATE TABLE recipes (name)")
    elif fault == "newer":
        migrate(file, [*migrations(), "CREATE TABLE future (n)"])
    assert main(["restore", str(file)]) == 2 and database_path.read_bytes() == before
