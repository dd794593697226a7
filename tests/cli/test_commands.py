"""The installed command, in a process of its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from clozebot.bot.cli.main import main
from clozebot.bot.library import demo_passage, starter_tests
from clozebot.tools import ClozeTest, generate
from samples import PASSAGE, make_test

CLOZEBOT = str(Path(sys.executable).with_name("clozebot"))
SPANISH = "El tren salió muy temprano y nadie esperaba en la estación cuando ella llegó con su maleta. " * 5


def run(*arguments, typed="", **env):
    command = [CLOZEBOT, *arguments]
    return subprocess.run(
        command, input=typed, env=os.environ | env, capture_output=True, encoding="utf-8", check=False
    )


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    """Makes importing a model library an error."""
    for name in ("torch", "spacy", "transformers"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('a model library was imported')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        (b"", [], "empty"),
        (bytes(range(256)) * 20, [], "binary"),
        (SPANISH.encode(), [], "English"),
        (b"Too short.", [], "too short"),
        (PASSAGE.encode() * 200, [], "too long"),
        (None, [], "no such file"),
        (PASSAGE.encode(), ["--count", "0"], "from 1 to"),
        (PASSAGE.encode(), ["--format", "xml"], "invalid choice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_before_any_model_loads(no_models, content, options, reason):
    if content is not None:
        Path("passage.txt").write_bytes(content)
    done = run("generate", "passage.txt", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr and done.stderr.count("\n") == 1


def test_a_passage_seen_before_needs_no_model_library(no_models, monkeypatch):
    monkeypatch.setattr(generate, "_make", lambda *_: make_test())
    monkeypatch.setattr("clozebot.bot.cli.generate.hard_words", lambda text, level: [("harvest", "B2")])
    for name in ("first.txt", "second.txt"):
        Path(name).write_text(PASSAGE)
    assert main(["generate", "first.txt", "--level", "A2"]) == 0
    done = run("generate", "second.txt", "--level", "A2", "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    assert ClozeTest.model_validate_json(done.stdout) == make_test(id="second") and "harvest (B2)" in done.stderr


def test_a_bad_setting_is_named(no_models):
    done = run("generate", "-", typed=PASSAGE, CLOZEBOT_DEVICE="abacus")
    assert done.returncode == 2 and "CLOZEBOT_DEVICE" in done.stderr


def test_a_piped_practice_quiz_needs_no_model_and_keeps_users_apart(no_models):
    test = next(test for test in starter_tests() if test.level == "B1")
    answers = "".join(f"{'abcd'[item.answer]}\n\n" for item in test.gaps)
    done = run("chat", "--as", "Ana", typed=f"/practice B1\nx\n{answers}/stats\n", LC_ALL="C", PYTHONUTF8="0")
    assert done.returncode == 0, done.stderr
    assert f"{len(test.gaps)} of {len(test.gaps)} right · {test.title}" in done.stdout
    assert "Quizzes finished: 1" in run("chat", "--as", "ana", typed="stats\n").stdout
    assert "not answered" in run("chat", "--as", "ben", typed="/stats\n").stdout


def test_a_quiz_resumes_after_the_process_is_killed(no_models):
    with pexpect.spawn(CLOZEBOT, ["chat"], encoding="utf-8") as chat:
        for seen, typed in [("My stats", "/practice A2"), ("Which word fits", "a")]:
            chat.expect(seen)
            chat.sendline(typed)
        chat.expect("right so far")
        chat.kill(signal.SIGKILL)
    assert "Question 2 of" in run("chat", typed="\n").stdout


def test_a_paste_of_several_lines_is_one_passage(no_models):
    with pexpect.spawn(CLOZEBOT, ["chat"], encoding="utf-8") as chat:
        chat.expect_exact("\x1b[?2004h")  # the prompt asks the terminal to mark pastes
        chat.send(f"\x1b[200~Roof Bees\n\n{PASSAGE}\x1b[201~\r")
        chat.expect(f"{len(PASSAGE.split())} words")


@pytest.mark.models
def test_generate_writes_one_json_line_per_passage():
    typed = "".join(json.dumps({"id": name, "text": PASSAGE}) + "\n" for name in ("one", "two"))
    done = run("generate", "-", "--count", "2", "--format", "jsonl", typed=typed)
    tests = [ClozeTest.model_validate_json(line) for line in done.stdout.splitlines()]
    assert [(test.id, test.passage) for test in tests] == [("one", PASSAGE), ("two", PASSAGE)]
    assert "Long inference" in done.stderr


@pytest.mark.models
def test_the_demo_prints_its_test_when_input_is_not_a_terminal():
    done = run("demo")
    assert done.returncode == 0, done.stderr
    assert demo_passage().splitlines()[0] in done.stdout and "(1) _____" in done.stdout and "Answer key" in done.stdout


@pytest.mark.models
def test_a_file_becomes_a_quiz_in_chat():
    Path("my bees.txt").write_text(PASSAGE)
    done = run("chat", typed="/make 2 my bees.txt\n\na\n")
    assert "Question 1 of" in done.stdout and "right so far" in done.stdout
