"""Cached results, with stand-ins for the models."""

import errno
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from clozebot.tools import Passage, generate, generate_cloze, judge, judge_tests, solve, solve_tests
from clozebot.tools.cache import CachedResult, results
from clozebot.tools.cache.version import code_version, version_of
from clozebot.tools.cloze import Evidence
from clozebot.tools.devices import Backend
from clozebot.tools.judge.llm import judge_with_llm, poll
from clozebot.tools.llm import LLM, LLMError
from clozebot.tools.plugin import Plugin
from llm_answers import HARVEST, steady, three_steps
from openai_fake import Failure, OpenAIFake
from samples import PASSAGE, TYPED, make_test

CACHE = Path("data", "verdicts")
TEXT = TypeAdapter(str)


def entries():
    return sorted((CACHE / results.FOLDER).iterdir())


@pytest.fixture
def runs(monkeypatch):
    """One entry for each time that the models would have run."""
    runs = []

    def make(passage, *_):
        runs.append("make")
        return make_test(id=passage.id, title=passage.title)

    def weigh(tests, *_):
        runs.append("solve")
        return [Evidence(solver="mlm", scores=(0.1, 0.7, 0.2)) for test in tests for _ in test.gaps]

    monkeypatch.setattr(generate, "_make", make)
    monkeypatch.setattr(solve, "_weigh_options", weigh)
    monkeypatch.setattr(judge, "_judge_locally", lambda tests, *_: runs.append("judge") or tests)
    return runs


def test_a_passage_seen_before_comes_back_under_the_callers_id(runs):
    first = generate_cloze(Passage(id="one", text=PASSAGE), cache=CACHE)
    second = generate_cloze(Passage(id="two", text=f" {PASSAGE}\n"), cache=CACHE)
    assert second == first.model_copy(update={"id": "two"})
    assert Plugin(cache=CACHE).generate_cloze(PASSAGE).test.gaps == first.gaps
    assert runs == ["make"]


def test_whatever_could_change_a_test_misses_the_cache(runs, monkeypatch):
    requests = [
        {},
        {"passage": f"{PASSAGE} The end came."},
        {"passage": f"Roof Bees\n\n{PASSAGE}"},
        {"count": 5},
        {"method": "ratio"},
        {"method": "ratio", "alpha": 0.3},
        {"method": "filter"},
        {"words": ["poor"]},
        {"words": ["poor"], "count": 1},
        {"level": "B1"},
        {"options": 3},
        {"mix": "exam"},
        {"seed": 1},
        {"llm": LLM("one")},
        {"llm": LLM("two")},
        {"llm": LLM("two", base_url="http://llm.invalid/v1")},
        {"device": "cuda"},
        {"device": Backend("http://models.invalid")},
    ]
    for request in requests * 2:
        generate_cloze(**{"passage": PASSAGE, **request}, cache=CACHE)
    assert len(runs) == len(requests)
    monkeypatch.setattr(results, "code_version", lambda: "the next release")
    generate_cloze(PASSAGE, cache=CACHE)
    assert len(runs) == len(requests) + 1


def test_the_version_ignores_folders_that_an_import_adds_to_the_path(tmp_path, monkeypatch):
    before = code_version.__wrapped__()
    (tmp_path / "vendored-1.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert code_version.__wrapped__() == before


def test_the_version_follows_code_weights_and_libraries_but_not_bytecode(tmp_path):
    package, libraries = tmp_path / "package", tmp_path / "libraries"

    def version_with(path, content=""):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return version_of([package], [libraries, tmp_path / "absent"])

    versions = [
        version_with(package / "ranker.py"),
        version_with(package / "data" / "weights.json", "1"),
        version_with(package / "data" / "weights.json", "2"),
        version_with(libraries / "torch-9.dist-info" / "METADATA"),
    ]
    assert len(set(versions)) == 4 and version_with(package / "__pycache__" / "ranker.pyc") == versions[-1]


def test_the_judge_and_the_solver_work_once_for_each_test(runs):
    for tool in (judge_tests, solve_tests):
        assert tool(TYPED, cache=CACHE) == tool(TYPED, cache=CACHE)
        tool(TYPED.replace("late", "early"), cache=CACHE)
    assert runs == ["judge", "judge", "solve", "solve"]


def test_no_result_is_kept_unless_that_is_asked_for(runs, tmp_path):
    for options in ({}, {"cache": CACHE, "votes_only": True}):
        generate_cloze(PASSAGE, **options)
        judge_tests(TYPED, **options)
    assert len(runs) == 4 and not any(tmp_path.iterdir())


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_check_that_the_llm_cut_short_is_not_kept(monkeypatch, is_kept):
    def make(*_):
        try:
            return judge_with_llm(HARVEST, llm)
        except LLMError:
            return HARVEST

    monkeypatch.setattr(generate, "_make", make)
    with OpenAIFake(steady if is_kept else lambda request: Failure(401)) as fake:
        llm = fake.llm(concurrency=1)
        generate_cloze(PASSAGE, llm=llm, cache=CACHE)
    assert CACHE.exists() is is_kept


def test_a_verdict_that_made_do_with_fewer_votes_is_a_setback(monkeypatch):
    monkeypatch.setattr(poll, "SPARE_CALLS", 0)
    with OpenAIFake(lambda request: Failure(500)) as fake:
        fake.queue(three_steps(), three_steps(), three_steps(grammar=True))
        llm = fake.llm(concurrency=1)
        assert judge_with_llm(HARVEST, llm, prompt="v1").gaps[0].is_long
    assert llm.meter.setbacks == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: b"",
        lambda saved: saved[:200],
        lambda saved: b"\xff\x00",
        lambda saved: b"[1, 2]",
        lambda saved: saved.replace(b'answer\\":0', b'answer\\":1'),
    ],
)
def test_a_damaged_entry_is_made_again(runs, damage):
    first = generate_cloze(PASSAGE, cache=CACHE)
    [path] = entries()
    path.write_bytes(damage(path.read_bytes()))
    assert generate_cloze(PASSAGE, cache=CACHE) == generate_cloze(PASSAGE, cache=CACHE) == first
    assert len(runs) == 2


def test_a_full_disk_costs_no_test_and_leaves_no_part(runs, monkeypatch, caplog):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile._TemporaryFileWrapper, "write", write, raising=False)
    assert generate_cloze(PASSAGE, cache=CACHE).gaps
    assert "No space left" in caplog.text and entries() == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_entry_and_every_folder_made_for_it_are_private(runs):
    generate_cloze(PASSAGE, cache=CACHE)
    [path] = entries()
    assert [each.stat().st_mode & 0o777 for each in (path, *path.parents[:3])] == [0o600, 0o700, 0o700, 0o700]


def test_the_oldest_and_the_expired_go_and_other_files_stay(monkeypatch):
    monkeypatch.setattr(results, "MAX_BYTES", 3 * 4096)
    kept = [CachedResult(CACHE, TEXT, number) for number in range(5)]

    def age(seconds):
        for path in entries():
            os.utime(path, (0, path.stat().st_mtime - seconds))

    for entry in kept:
        entry.save("result")
        age(1)
    assert [entry.load() for entry in kept] == [None, None, "result", "result", "result"]
    (CACHE / results.FOLDER / "marks.json").touch()
    age(results.KEPT_SECONDS)
    assert kept[4].load() is None
    kept[0].save("result")
    assert len(entries()) == 2 and entries()[-1].name == "marks.json"


def test_writers_at_once_leave_a_reader_a_whole_entry(caplog):
    def write_and_read(number):
        entry = CachedResult(CACHE, TEXT, "one key")
        entry.save(str(number % 10) * 50_000)
        return entry.load()

    with ThreadPoolExecutor(8) as threads:
        assert all(len(set(found)) == 1 for found in threads.map(write_and_read, range(64)))
    assert len(entries()) == 1 and not caplog.text
