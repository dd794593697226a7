import pytest

from talking import User


@pytest.fixture
async def tess(conversation):
    """A teacher at her draft. The keys are A poor, B carry and C full."""
    teacher = User(conversation, "tess", is_admin=True)
    await teacher.make()
    return teacher
