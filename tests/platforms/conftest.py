from importlib import import_module

import pytest


@pytest.fixture(params=["terminal", "discord", "slack"])
async def world(request, database_path, generator, monkeypatch):
    async with import_module(f"{request.param}_world").open_world(database_path, generator, monkeypatch) as opened:
        yield opened


@pytest.fixture
def teacher(world):
    return world.person("tess", is_admin=True)


@pytest.fixture
async def ana(world, teacher):
    """A student at the first question of a posted test. The keys are A poor, B carry and C full."""
    await teacher.make()
    await teacher.press("Post to this channel")
    student = world.person("ana")
    await student.start_posted()
    return student
