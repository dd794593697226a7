import os
import subprocess
import sys

import pytest

from clozebot.bot.threads import in_daemon_thread

# In a process of its own, since freezing cannot be undone in part.
FREEZING = """
import asyncio, gc, weakref
from clozebot.bot.threads import in_daemon_thread

class Cycle:
    def __init__(self):
        self.me = self

async def main():
    await in_daemon_thread(lambda: __import__("decimal"))
    gc.collect()
    assert gc.get_freeze_count() > 1_000 > len(gc.get_objects())
    request = Cycle()
    gc.collect()
    request = weakref.ref(request)
    gc.collect()
    assert request() is None

asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform != "linux" or os.nice(0) == 19, reason="a thread has no lower priority to take")
async def test_work_gives_way_to_the_event_loop():
    before = os.nice(0)
    assert await in_daemon_thread(lambda: os.nice(0)) > before == os.nice(0)


def test_libraries_are_spared_by_full_collections_and_later_garbage_is_not():
    ended = subprocess.run([sys.executable, "-c", FREEZING], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize(
    ("given", "spins"), [({}, "1000"), ({"GOMP_SPINCOUNT": "7"}, "7"), ({"OMP_WAIT_POLICY": "active"}, "None")]
)
def test_spinning_is_limited_before_torch_loads_unless_the_user_chose(given, spins):
    script = "import os, sys, clozebot.tools; print('torch' in sys.modules, os.environ.get('GOMP_SPINCOUNT'))"
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name} | given
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert ended.stdout.split() == ["False", spins], ended.stderr
