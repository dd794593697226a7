"""Until version 5 of the database, a post told students that only they would see their answers."""

import json
import sqlite3
from contextlib import closing

import pytest

from clozebot.bot.store.database import migrate, migrations
from samples import make_test
from talking import User

NOTICE = "Your teachers will see your name, your answers and your score."


@pytest.fixture
def database_path(database_path):
    """Quinn has finished the posted test, and Yusuf has answered one question."""
    migrate(database_path, migrations()[:4])
    with closing(sqlite3.connect(database_path)) as old, old:
        old.executemany("INSERT INTO members VALUES (?, 'test', 'school', ?)", enumerate(["tess", "quinn", "yusuf"], 1))
        old.execute("INSERT INTO tests (id, author, content) VALUES ('t', 1, ?)", [make_test().model_dump_json()])
        old.executescript("""
            INSERT INTO posts (test, channel) VALUES ('t', 'class');
            INSERT INTO quizzes (id, member, test, asked) VALUES
                ('done', 2, 't', '[0,1,2]'), ('half', 3, 't', '[0,1,2]');
            INSERT INTO answers (quiz, gap, choice, is_right) VALUES
                ('done', 0, 3, 0), ('done', 1, 1, 1), ('done', 2, 2, 1), ('half', 0, 3, 0);
        """)
    return database_path


@pytest.fixture
def tess(conversation):
    return User(conversation, "tess", is_admin=True)


async def all_results(teacher):
    seen = len(teacher.screens)
    for action in "report:t scores:t:0 items:t:0 result:t:0 csv:t void:t:1:1 void:t:1:0 delete:t".split():
        await teacher.force(action)
    return "\n".join(
        screen.text + "".join(file.content.decode() for file in screen.files) for screen in teacher.screens[seen:]
    )


async def test_an_old_attempt_shows_in_no_list_or_figure_even_if_it_is_finished_later(conversation, tess):
    before = await all_results(tess)
    yusuf = User(conversation, "yusuf")
    await yusuf.force("start:t")
    assert "2 of 3 right" in await yusuf.press("B", "Next question", "C", "See my score")
    assert await all_results(tess) == before and "promised to be private" in before and "Nobody has" not in before
    assert "quinn" not in before and "yusuf" not in before and "D comet: 0" in before
    assert "Nobody yet" in await tess.command("students") and "private" in await tess.command("report", "chart")


async def test_joining_the_class_later_does_not_tell_who_made_an_old_attempt(conversation, tess):
    before = await all_results(tess)
    await tess.force("copy:t")
    await tess.press("Post to this channel")
    for name in ("quinn", "ana"):
        student = User(conversation, name)
        assert NOTICE in await student.force(tess.posts[0].buttons[0].action)
        await student.press("A")
    assert "Not finished (2): ana, quinn" in await tess.command("report")
    assert await all_results(tess) == before


async def test_whoever_starts_an_old_post_is_told_until_their_first_answer_and_is_reported(conversation, tess):
    ana = User(conversation)
    for text in (await ana.force("start:t"), await ana.force("start:t"), await ana.command("resume")):
        assert text.startswith(NOTICE)
    assert NOTICE not in await ana.press("B", "Next question") + await tess.force("start:t")
    assert "ana: 0 of 3" in await tess.command("report", "students") and "promised to be private" in tess.text


async def test_a_report_of_an_item_from_an_old_attempt_or_its_retry_is_nameless(conversation, tess):
    quinn = User(conversation, "quinn")
    await quinn.force("retry:done")
    await quinn.press("A")
    assert "without your name" in await quinn.fill_in("Report this item", comment="Too hard")
    text = await all_results(tess)
    assert "Reported by a student: Too hard" in text and "quinn" not in text


async def test_the_student_keeps_their_results_and_gains_from_a_regrade(conversation, tess):
    quinn = User(conversation, "quinn")
    assert "2 of 3 right" in await quinn.force("start:t")
    assert "0 scores changed" in await tess.force("accept:t:0:3:1")
    assert "3 of 3 (100%)" in await quinn.command("stats")
    await quinn.force("download")
    [quiz] = json.loads(quinn.screens[-1].files[0].content)["quizzes"]
    assert (len(quiz["answers"]), quiz["shown to teachers"]) == (3, False)
