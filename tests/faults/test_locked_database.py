import asyncio
from importlib import import_module
from pathlib import Path

import pytest

import discord_world
import slack_world
from clozebot.bot.cli.main import main
from clozebot.bot.platforms import discord as discord_front
from clozebot.bot.platforms import service
from clozebot.bot.store import database
from clozebot.bot.store.database import migrate, migrations
from storage_faults import ask, is_sound, locked
from talking import User, until
from worlds import departures

pytestmark = pytest.mark.usefixtures("impatient")

LOCKED = "Another program has locked the database"


@pytest.mark.parametrize("front", ["discord", "slack"])
async def test_an_answer_is_refused_while_reading_goes_on_and_the_same_button_works_later(
    front, database_path, generator, monkeypatch, caplog
):
    async with import_module(f"{front}_world").open_world(database_path, generator, monkeypatch) as world:
        teacher, ana = world.person("tess", is_admin=True), world.person("ana")
        await teacher.make()
        await teacher.press("Post to this channel")
        await ana.start_posted()
        await ana.press("A", "Next question")
        answer = ana.screen.buttons["B"]
        with locked(database_path):
            assert LOCKED in await ana.force(answer) and LOCKED in await ana.force(answer)
            assert "Question 2 of 3" in await ana.start_posted()
        assert "Right: B, carry" in await ana.force(answer)
    assert sum(LOCKED in record.getMessage() for record in caplog.records) == 1
    assert ask(database_path, "SELECT gap FROM answers") == [(0,), (1,)] and is_sound(database_path)


async def test_a_class_waits_for_a_lock_together_and_not_one_after_another(conversation, database_path, monkeypatch):
    students = [User(conversation, f"student {n}") for n in range(30)]
    await asyncio.gather(*(student.command("practice", "A2") for student in students))
    commit, attempts = database.Connection.commit_together, []
    monkeypatch.setattr(database.Connection, "commit_together", lambda *given: attempts.append(1) or commit(*given))
    with locked(database_path):
        assert all(LOCKED in text for text in await asyncio.gather(*(student.press("A") for student in students)))
    assert len(attempts) <= 2


async def test_a_server_that_adds_the_bot_again_during_a_lock_is_not_left_for_deletion(
    database_path, generator, monkeypatch, caplog
):
    monkeypatch.setattr(discord_front, "CATCH_UP_SECONDS", 0.05)
    async with discord_world.open_world(database_path, generator, monkeypatch) as world:
        await world.person("ana").command("practice", "A2")
        await world.fake.remove_bot(world.fake.channel.server)
        await until(lambda: departures(database_path))
        with locked(database_path):
            await world.fake.add_bot(world.fake.channel)
            await until(lambda: LOCKED in caplog.text)
            await asyncio.sleep(0.2)
        await until(lambda: not departures(database_path))


async def test_a_bot_that_starts_during_a_lock_joins_slack_afterwards(database_path, generator, monkeypatch, caplog):
    monkeypatch.setattr(service, "FIRST_RETRY_SECONDS", 0.05)
    async with slack_world.open_world(database_path, generator, monkeypatch) as world:
        await world.stop()
        with locked(database_path):
            starting = asyncio.create_task(world.start())
            await until(lambda: LOCKED in caplog.text)
        await starting
        await until(lambda: world.slack.socket.connections)
        assert "Question 1" in await world.person("ana").command("practice", "A2")


def test_serve_backup_and_restore_name_the_lock_and_work_once_it_is_gone(database_path, capsys, monkeypatch):
    migrate(database_path, migrations())
    migrate(other := Path("other.sqlite3"), migrations())
    monkeypatch.setenv("CLOZEBOT_SLACK_BOT_TOKEN", "refused unsent")
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for path, command in ((database_path, ["serve"]), (database_path, ["backup"]), (other, ["restore", str(other)])):
        with locked(path, for_readers_too=True):
            assert main(command) == 1 and LOCKED in capsys.readouterr().err
    assert not list(Path().glob("clozebot-*")) and not list(database_path.parent.glob("replaced-*"))
    with locked(database_path):
        assert main(["backup", "copy.sqlite3"]) == 0, "a writer does not hold up a backup"
    assert main(["restore", "copy.sqlite3"]) == 0 and is_sound(database_path)
