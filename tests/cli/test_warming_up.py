import asyncio
import threading
from types import SimpleNamespace

import pytest

from clozebot.bot.cli import warming_up
from clozebot.bot.settings import Settings
from clozebot.tools import ModelError


async def warm_up(monkeypatch, *, gpu=False, load=lambda device: True, front=None, **settings):
    """How many long jobs may run at once afterwards."""

    def has_gpu():
        assert threading.current_thread() is not threading.main_thread()
        return gpu

    monkeypatch.setattr(warming_up, "has_gpu", has_gpu)
    monkeypatch.setattr(warming_up, "load_if_downloaded", load)
    widths = []
    front = front or SimpleNamespace(is_connected=True)
    await warming_up.warm_up(Settings(**settings), SimpleNamespace(run_at_once=widths.append), [front])
    return widths[-1]


@pytest.mark.parametrize(
    ("machine", "jobs"),
    [
        ({}, 1),
        ({"gpu": True}, 8),
        ({"gpu": True, "device": "cpu"}, 1),
        ({"gpu": True, "jobs": 2}, 2),
        ({"device": "cuda", "preload": False}, 8),
        ({"backend_url": "http://models.invalid", "device": "cpu"}, 8),
    ],
)
async def test_long_jobs_run_together_only_off_the_cpu(monkeypatch, machine, jobs):
    assert await warm_up(monkeypatch, **machine) == jobs


async def test_the_models_load_once_a_platform_is_connected_unless_that_is_off(monkeypatch):
    loaded, front = [], SimpleNamespace(is_connected=False)
    await warm_up(monkeypatch, load=loaded.append, preload=False)
    warming = asyncio.create_task(warm_up(monkeypatch, load=loaded.append, front=front, device="cpu"))
    await asyncio.sleep(0.1)
    assert loaded == []
    front.is_connected = True
    await warming
    assert loaded == ["cpu"]


async def test_a_model_that_does_not_load_is_only_logged(monkeypatch, caplog):
    def load(device):
        raise ModelError("Check the free memory.")

    await warm_up(monkeypatch, load=load)
    assert "Check the free memory." in caplog.text


def test_nothing_is_downloaded_unasked(monkeypatch):
    from clozebot.tools.generate import models

    loaded = []
    monkeypatch.setattr(models, "load_models", loaded.append)
    for missing in (["a model"], []):
        monkeypatch.setattr(models, "missing_models", lambda device, missing=missing: missing)
        assert warming_up.load_if_downloaded("cpu") == (not missing) == bool(loaded)
