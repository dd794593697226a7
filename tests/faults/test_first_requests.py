import subprocess
import sys

from samples import PASSAGE

# The second thread starts once the first is inside ftfy, which is when the two imports would block each other.
RACE = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from clozebot.bot.conversation.messages import _is_foreign
from clozebot.tools import parse_passage

def delay(event, details):
    if event == "open" and "ftfy" in str(details[0]) and "chardata" in str(details[0]):
        time.sleep(1)

sys.addaudithook(delay)
with ThreadPoolExecutor() as pool:
    first = pool.submit(parse_passage, sys.argv[1])
    while "ftfy" not in sys.modules and not first.done():
        time.sleep(0.001)
    pool.submit(_is_foreign, "Bitte mach daraus einen Test.").result()
    first.result()
"""


def test_the_first_two_passages_after_a_start_can_be_read_at_once():
    ended = subprocess.run([sys.executable, "-c", RACE, PASSAGE], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
