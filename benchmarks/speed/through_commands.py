"""The `clozebot` command. Each time runs from the start of a new process to its end, loading included."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.inputs import as_json_lines
from benchmarks.speed.interface import Interface, require

from clozebot.tools import ClozeTest, parse_tests

CLOZEBOT = str(Path(sys.executable).with_name("clozebot"))
_LOAD_MODELS = """import sys
from clozebot.bot.settings import load_settings
from clozebot.tools.generate.models import load_models
load_models(load_settings().models_device)
print("Loaded", file=sys.stderr)"""


class Commands(Interface):
    is_warm = False

    def run(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        with self.timing():
            ended = subprocess.run([CLOZEBOT, *arguments], capture_output=True, encoding="utf-8")
        require(ended.returncode == status, f"Exit code {ended.returncode}: {ended.stderr[-500:]}")
        return ended

    def first_progress(self, passage: str) -> str:
        return self._first_note(CLOZEBOT, "generate", saved("passage.txt", passage))

    def load_models(self) -> str:
        return self._first_note(sys.executable, "-W", "ignore", "-c", _LOAD_MODELS)

    async def generate(self, passage: str) -> ClozeTest:
        return parse_tests(self.run("generate", saved("passage.txt", passage), "--format", "jsonl").stdout)[0]

    async def judge(self, tests: list[ClozeTest]) -> list[ClozeTest]:
        return parse_tests(self.run("judge", _saved_tests(tests), "--format", "jsonl").stdout)

    async def solve(self, tests: list[ClozeTest], solver: str) -> list[ClozeTest]:
        return parse_tests(self.run("solve", _saved_tests(tests), "--solver", solver, "--format", "jsonl").stdout)

    async def build_ngrams(self, corpus: Path, out: Path) -> None:
        self.run("ngrams", "build", str(corpus), "--out", str(out))

    async def export(self, tests: list[ClozeTest], to: str) -> list[bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.run("export", _saved_tests(tests), "--to", to, "--out", folder)
            return [path.read_bytes() for path in Path(folder).iterdir()]  # noqa: ASYNC240

    def _first_note(self, *command: str) -> str:
        """The first line on standard error. The process is then stopped."""
        with self.timing():
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8")
            line: str = process.stderr.readline() if process.stderr else ""
        with process:
            process.kill()
        return line.strip()


def saved(name: str, text: str) -> str:
    Path(name).write_text(text, encoding="utf-8")
    return name


def _saved_tests(tests: list[ClozeTest]) -> str:
    return saved("tests.jsonl", as_json_lines(tests))
