"""A limit on the size of a process's files makes the kernel refuse its writes, as a full disk does."""

import asyncio
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from clozebot.bot.store.database import migrate, migrations, open_database
from clozebot.bot.store.errors import StoreError
from storage_faults import ask, is_sound

FULL = "The disk is full"
ADD = "INSERT INTO seen_events (platform, id) VALUES ('test', ?)"


def with_room(kilobytes, *arguments):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({kilobytes * 1024},) * 2)"
    program = f"{limit}; import sys; from clozebot.bot.cli.main import main; sys.exit(main(sys.argv[1:]))"
    env = os.environ | {"CLOZEBOT_SLACK_BOT_TOKEN": "refused unsent"}
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, env=env)


@pytest.mark.parametrize("command", [["serve"], ["backup", "new.sqlite3"], ["restore", "copy.sqlite3"]])
def test_a_command_says_that_the_disk_is_full_and_leaves_nothing_behind(database_path, command):
    version = 4 if command == ["serve"] else len(migrations())  # so that starting has an upgrade to write
    for path in (database_path, Path("copy.sqlite3")):
        migrate(path, migrations()[:version])
    ask(database_path, "INSERT INTO members (platform, workspace, user) VALUES ('test', 'school', 'ana')")

    def files():
        return {path for path in Path().rglob("*") if not path.name.endswith(("-wal", "-shm", ".lock"))}

    before, ended = files(), with_room(40, *command)
    assert ended.returncode == 1 and FULL in ended.stderr.splitlines()[-1] and "Traceback" not in ended.stderr
    assert files() == before and is_sound(database_path)
    assert ask(database_path, "PRAGMA user_version") == [(version,)]
    migrate(database_path, migrations())
    assert ask(database_path, "SELECT user FROM members") == [("ana",)]


@pytest.mark.parametrize("table", ["seen_events", "departures"])
async def test_each_write_of_a_shared_commit_is_told_the_truth(database_path, table):
    """SQLite undoes only the statement that found no room if it has a trigger, and else the whole transaction."""
    add = {"seen_events": ADD, "departures": "INSERT INTO departures VALUES ('test', ?, '')"}[table]
    async with open_database(database_path) as database:
        await database.run("PRAGMA max_page_count = 1")  # which it raises to the present size
        ids = ["before", "huge" * 100_000, "after"]
        outcomes = await asyncio.gather(*(database.run(add, each) for each in ids), return_exceptions=True)
        assert isinstance(outcomes[1], StoreError) and FULL in str(outcomes[1])
        stored = {row[1] for row in ask(database_path, f"SELECT * FROM {table}")}
        assert stored == {each for each, outcome in zip(ids, outcomes, strict=True) if outcome == []}
        await database.run("PRAGMA max_page_count = 10000")
        await database.run(add, ids[1])
    assert is_sound(database_path)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process")
async def test_a_serving_bot_refuses_answers_clearly_and_takes_them_once_there_is_room(school):
    async with school("lessons").open_school(2, has_models=False) as running:
        posts, screens = await running.post_quiz(), asyncio.Queue()

        async def press(seat, shown, label):
            seat.watch = screens.put_nowait
            await seat.press(shown, shown.buttons[label])
            return await asyncio.wait_for(screens.get(), 30)

        questions = {seat: await press(seat, posts[seat.member.platform], "Start") for seat in running.seats}
        room = resource.prlimit(running.bot.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(running.bot.pid, resource.RLIMIT_FSIZE, (4096, room[1]))
        for seat, question in questions.items():
            assert FULL in (await press(seat, question, "A")).text
        assert FULL in running.bot.log and ask(running.bot.database, "SELECT * FROM answers") == []
        resource.prlimit(running.bot.pid, resource.RLIMIT_FSIZE, room)
        for seat, question in questions.items():
            assert "of 1 right so far" in (await press(seat, question, "B")).text
        assert ask(running.bot.database, "SELECT count(*) FROM answers") == [(2,)] and is_sound(running.bot.database)
