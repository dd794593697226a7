"""The speed benchmark's model-free part, and its refusal to time a step that did no work."""

import json
from pathlib import Path

import pytest
from benchmarks.school import ReportFigures
from benchmarks.speed.__main__ import main
from benchmarks.speed.feature_table import feature_table
from benchmarks.speed.inputs import read_workloads
from benchmarks.speed.measuring import Failure, Timing, time_features
from benchmarks.speed.results import Results
from benchmarks.speed.target_table import target_table

from clozebot import tools
from clozebot.bot.library import starter_tests
from clozebot.tools import ClozeTest, InputError, Item

PASSAGES, TESTS = Path("passages.jsonl"), Path("tests.jsonl")


@pytest.fixture
def workloads():
    PASSAGES.write_text("".join(f"{json.dumps({'text': test.passage})}\n" for test in starter_tests()[:8]))
    gaps = [Item(options=("pay", "spend", "make"), answer=n % 3) for n in range(15)]
    tests = [ClozeTest(id=str(n), text=f"In room {n} we ___ attention. " * 15, gaps=gaps) for n in range(12)]
    TESTS.write_text("".join(f"{test.model_dump_json()}\n" for test in tests))
    return read_workloads(PASSAGES, TESTS, scale=0.2)


def cells(table, label):
    return next(line for line in table.splitlines() if line.startswith(f"| {label}")).strip("| ").split(" | ")


def test_no_text_serves_twice(workloads):
    samples = [workloads["small"].warm_up, *workloads["small"].samples, *workloads["large"].samples]
    texts = [text for s in samples for text in (s.passage, *(test.text for test in s.tests + s.to_judge))]
    assert len(set(texts)) == len(texts) == 17
    assert 600 <= len(workloads["large"].samples[0].passage.split()) < 650


def test_the_command_prints_a_time_for_what_ran_and_a_dash_for_what_is_not_offered(workloads, capsys):
    assert main([str(PASSAGES), str(TESTS), "--scale", "0.2", "--only", "quiz", "export-moodle", "chat", "small"]) == 0
    _, size, cli, python, mcp, chat, _ = cells(capsys.readouterr().out, "Export, moodle")
    assert (size, cli, python, mcp) == ("15 / 30 items", "not run / not run", "not run / not run", "–")
    assert chat.endswith("s / not run")


def refuse(*arguments, **options):
    raise InputError("No.")


@pytest.mark.parametrize("broken", [refuse, lambda tests, **options: tests], ids=["refused", "skipped"])
def test_a_step_that_did_no_work_has_no_time(workloads, monkeypatch, broken):
    monkeypatch.setattr(tools, "solve_tests", broken)
    timings = time_features("python", ["solve-ngram", "build"], workloads["small"])
    assert isinstance(timings["solve-ngram"], Failure) and len(timings["build"].seconds) == 3
    results = Results(workloads, {(name, "python", "small"): timing for name, timing in timings.items()})
    assert results.has_failure and cells(feature_table(results), "Solve")[3] == "FAILED / not run"


def test_targets_compare_each_passage_with_its_own_plain_pass(workloads):
    timings = {
        ("generate", "python", "small"): Timing([4, 12], peak_megabytes=1_000),
        ("generate", "plain", "small"): Timing([1, 2, 50]),
        ("generate", "python", "large"): Timing([80], peak_megabytes=1_300),
    }
    report = ReportFigures(answers=9, students=2, items=1, megabytes=1, seconds={"overview": 1.5})
    table = target_table(Results(workloads, timings, {"large": report}))
    assert cells(table, "Generation")[2:] == ["5.0 (8.0 s)", "yes"]
    assert cells(table, "600 words against 80: time")[2:] == ["10.0 times (80 s)", "yes"]
    assert cells(table, "600 words against 80: peak")[2:] == ["+30% (1,300 MB against 1,000)", "**no**"]
    assert cells(table, "Report")[2:] == ["1.5 s", "**no**"]
