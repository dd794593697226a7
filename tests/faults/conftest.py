from importlib import import_module
from pathlib import Path

import pytest

from clozebot.bot.store import database


@pytest.fixture
def impatient(monkeypatch):
    """So that a lock is given up on at once."""
    monkeypatch.setattr(database, "_LOCK_WAIT_SECONDS", 0.05)


@pytest.fixture
def school(monkeypatch):
    """Gives a module of the benchmark, whose bot is a real `clozebot serve`."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return lambda name: import_module(f"benchmarks.school.{name}")
