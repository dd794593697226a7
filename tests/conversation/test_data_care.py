"""Downloading and deleting."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing

import pytest

from clozebot.bot.conversation.requests import Person
from clozebot.bot.library import demo_passage
from clozebot.bot.store import database
from clozebot.bot.store.exchanges import Exchange
from clozebot.bot.store.mentions import StoredMention
from samples import PASSAGE, TYPED
from talking import User, until

MARK = "Xylophone"


def stored_bytes(database_path):
    return b"".join(path.read_bytes() for path in database_path.parent.rglob("*") if path.is_file())


def rows_by_table(database_path):
    with closing(sqlite3.connect(database_path)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        counts = {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
    return {name: count for name, count in counts.items() if count}


@pytest.fixture
async def leaver(conversation, tess, store, clock):
    """A student who has left their mark in every place that can hold one."""
    await tess.press("Post to this channel")
    user = User(conversation, f"{MARK}-id")
    await user.force(tess.posts[0].buttons[0].action)
    await user.press("B")
    await user.fill_in("Report this item", comment=f"{MARK} comment")
    await user.press("Next question", "B", "Next question", "C")
    clock.move_on(days=1)
    await user.command("review")
    await user.press("Remind me", "A")
    await user.make(f"{MARK} test\n\n{PASSAGE}")
    await user.say(f"{MARK} Passage\n\n{demo_passage()}")
    await user.command("solve", TYPED.replace("Roof", f"{MARK} check"))
    await store.exchanges.add(user.member, "", Exchange(f"{MARK} words", "Yes."))
    await store.mentions.add(user.member, StoredMention(f"{MARK} mention", "a.txt", MARK.encode()))
    await store.usage.add(user.member, 700)
    (folder := store.verdicts.folder_of(user.member)).mkdir(parents=True)
    for path in (folder / "own.json", folder.parent / "from-the-last-release.json"):
        path.write_text(MARK)
    return user


async def test_the_download_holds_everything_of_ones_own_and_nothing_of_others(leaver):
    await leaver.command("mydata")
    await leaver.press("Download it")
    [file] = leaver.screens[-1].files
    data, text = json.loads(file.content), file.content.decode()
    assert all(f"{MARK} {kind}" in text for kind in ("comment", "test", "Passage", "check", "words", "mention"))
    assert [answer["right"] for answer in data["quizzes"][0]["answers"]] == [False, True, True]
    assert data["LLM tokens"][0]["tokens"] == 700 and data["reviews"][0]["times reviewed"] == 1 and "tess" not in text


@pytest.mark.parametrize("by", ["themselves", "a teacher"])
async def test_deletion_leaves_no_byte_and_spares_the_rest(leaver, tess, store, database_path, by):
    if by == "a teacher":
        await tess.command("students", "remove", person=Person(leaver.member.user, ""))
    else:
        await leaver.command("mydata")
        await leaver.press("Delete it")
    assert MARK.encode() in stored_bytes(database_path)
    await (tess.press("Yes, delete it all") if by == "a teacher" else leaver.press("Yes, delete my data here"))
    assert MARK.encode() not in stored_bytes(database_path)
    assert rows_by_table(database_path) == {"members": 2, "tests": 1, "posts": 1, "assignments": 1, "llm_usage": 1}
    assert (await store.usage.spent(tess.member)).workspace == 700


async def test_a_big_file_is_wiped_at_once_and_rewritten_later(leaver, store, database_path, monkeypatch):
    monkeypatch.setattr(database, "_QUICK_REWRITE_BYTES", 0)
    await store.mentions.add(leaver.member, StoredMention(MARK * 9999))
    await leaver.force("forget:here")
    size = database_path.stat().st_size
    assert MARK.encode() not in stored_bytes(database_path)
    await store.erasure.tidy()
    assert database_path.stat().st_size < size


async def test_a_job_in_progress_stores_nothing_after_the_deletion(conversation, generator, database_path):
    ana = User(conversation)
    generator.may_finish.clear()
    making = asyncio.create_task(ana.make())
    await until(lambda: generator.calls)
    await ana.force("forget:here")
    generator.may_finish.set()
    await making
    assert b"Tomas" not in stored_bytes(database_path)


async def test_a_teacher_who_leaves_takes_their_drafts_and_leaves_the_class_its_results(conversation, leaver, tess):
    await tess.make(f"Private Draft\n\n{PASSAGE}")
    await tess.force("forget:here")
    head = User(conversation, "head", is_admin=True)
    assert "Finished: 1 of 1" in await head.command("report") and "Private" not in await head.command("library")


async def test_only_students_can_be_removed_and_only_by_teachers(conversation, leaver, tess):
    assert "Only teachers" in await leaver.command("students", "remove", person=Person("tess", ""))
    head = User(conversation, "head", is_admin=True)
    assert "no data on such a student" in await head.command("students", "remove", person=Person("tess", ""))
    await head.command("students")
    assert "Only teachers" in await User(conversation, "ben").force(head.action("Remove 1") + ":yes")


async def test_a_student_who_has_left_a_server_deletes_their_data_from_outside(conversation, leaver, database_path):
    at_home = User(conversation, leaver.member.user, workspace="own", is_personal=True)
    await at_home.force("forget")
    await at_home.press("Yes, in all my workspaces")
    assert MARK.encode() not in stored_bytes(database_path)


async def test_a_workspace_goes_thirty_days_after_it_removed_the_bot(conversation, leaver, clock, database_path):
    await User(conversation, workspace="stays").command("practice", "A2")
    await conversation.upkeep.removed_from("test", ["school", "stays"])
    await conversation.upkeep.present_in("test", ["stays"])
    clock.move_on(days=29)
    await conversation.upkeep.removed_from("test", ["school"])
    await conversation.upkeep.tidy()
    assert "answers" in rows_by_table(database_path)
    clock.move_on(days=1, minutes=1)
    await conversation.upkeep.tidy()
    assert rows_by_table(database_path) == {"members": 1, "tests": 1, "quizzes": 1}
    assert MARK.encode() not in stored_bytes(database_path) and b"Tomas" not in stored_bytes(database_path)


async def test_the_judge_caches_by_member_and_its_votes_expire(conversation, tess, generator, store):
    folder = generator.asked["cache"]
    assert folder == store.verdicts.folder_of(tess.member) != store.verdicts.folder_of(User(conversation).member)
    folder.mkdir(parents=True)
    for name in ("old.json", "new.json"):
        (folder / name).touch()
    os.utime(folder / "old.json", (0, 0))
    await conversation.upkeep.tidy()
    assert [path.name for path in folder.iterdir()] == ["new.json"]


async def test_what_is_kept_for_a_week_goes_even_if_nobody_uses_the_bot(conversation, leaver, database_path):
    brief = {"orders", "checks", "exchanges", "mentions"}
    with closing(sqlite3.connect(database_path)) as connection, connection:
        for table in brief:
            assert connection.execute(f"UPDATE {table} SET created_at = date('now', '-8 days')").rowcount
    await conversation.upkeep.tidy()
    assert brief.isdisjoint(rows_by_table(database_path)) and "answers" in rows_by_table(database_path)
