"""A generation with no model, for quick runs. It keeps a core busy, and holds the GIL for a fifth of the time."""

import hashlib
import time
from dataclasses import replace
from unittest.mock import patch

from clozebot.bot.conversation.toolbox import Toolbox
from clozebot.bot.library import starter_tests
from clozebot.tools import ClozeTest, Progress

_STEPS, _PYTHON_SECONDS, _NATIVE_SECONDS = 10, 0.02, 0.08


def _generate(*_: object, progress: Progress, **__: object) -> ClozeTest:
    data = bytes(2**22)
    for step in range(_STEPS):
        progress("Standing in", step / _STEPS)
        start = time.perf_counter()
        while time.perf_counter() < start + _PYTHON_SECONDS:
            pass
        while time.perf_counter() < start + _PYTHON_SECONDS + _NATIVE_SECONDS:
            hashlib.sha256(data)  # which releases the GIL, as torch does
    return starter_tests()[0]


def install() -> None:
    real = Toolbox.from_settings
    patch.object(Toolbox, "from_settings", lambda settings: replace(real(settings), generate=_generate)).start()
