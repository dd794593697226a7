import os

import pytest

from clocks import Clock
from clozebot.bot.conversation import quizzing
from clozebot.bot.conversation.core import Conversation
from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.store import open_store
from samples import StandInGenerator


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker loads the real models, and starts on them first, while the other takes the rest."""
    for item in items:
        if item.get_closest_marker("models"):
            item.add_marker(pytest.mark.xdist_group("models"))
    items.sort(key=lambda item: not item.get_closest_marker("models"))


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """No test may read the developer's settings or touch their database."""
    for name in os.environ:
        if name.startswith(("CLOZEBOT_", "OPENAI_")) and name != "CLOZEBOT_TEST_DATA":
            monkeypatch.delenv(name)
    monkeypatch.setenv("CLOZEBOT_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def options_in_order(request, monkeypatch):
    """So that a dialogue can name a letter. A test that asks for `shuffled` gets each student's real order."""
    if "shuffled" not in request.fixturenames:
        monkeypatch.setattr(quizzing, "shuffled_orders", lambda test: None)


@pytest.fixture
def shuffled():
    """See `options_in_order`."""


@pytest.fixture
def database_path(tmp_path):
    return tmp_path / "data" / "clozebot.sqlite3"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def store(database_path, clock):
    async with open_store(database_path, clock) as opened:
        yield opened


@pytest.fixture
def generator():
    stand_in = StandInGenerator()
    yield stand_in
    stand_in.may_finish.set()


@pytest.fixture
def conversation(store, generator):
    return Conversation(store, generator.toolbox, JobQueue(places=4, report_seconds=0.02))
