"""`clozebot serve` as a process of its own, which can reach only the fake platforms."""

import asyncio
import os
import re
import sys
from pathlib import Path

from benchmarks.school.seats import ROOT, Discord, Slack

_STAND_IN = "from benchmarks.school import stand_in; stand_in.install()\n"
# Its input closes when the benchmark ends, however that happens.
_NO_ORPHAN = "import os, threading as t; t.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()\n"
_SERVE = "from clozebot.bot.cli.main import main; raise SystemExit(main(['serve']))"
_START_SECONDS = 120


class BotProcess:
    def __init__(self, folder: Path, discord: Discord, slack: Slack, *, has_models: bool) -> None:
        self.database, self._log = folder / "clozebot.sqlite3", folder / "serve.log"
        self._folder, self._platforms = folder, (discord, slack)
        self._program = discord.fake.prelude + _STAND_IN * (not has_models) + _NO_ORPHAN + _SERVE
        # Slack's SDK would send even loopback traffic to a proxy.
        foreign = re.compile(r"(CLOZEBOT_(?!DEVICE)|OPENAI_).*|.*_proxy", re.IGNORECASE)
        self._environment = {name: value for name, value in os.environ.items() if not foreign.fullmatch(name)} | {
            "CLOZEBOT_DATA_DIR": str(folder),
            "CLOZEBOT_MONITORING": "127.0.0.1:0",
            "CLOZEBOT_PRELOAD": str(has_models),
            "CLOZEBOT_DISCORD_TOKEN": discord.fake.token,
            "PYTHONPATH": os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)])),
            **slack.fake.env,
        }
        self._process: asyncio.subprocess.Process | None = None

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def peak_megabytes(self) -> int:
        """Resident, since its start. Linux only."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 // 10**6

    async def start(self) -> None:
        """Returns once it is on both platforms."""
        with self._log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-c", self._program),
                cwd=self._folder,  # where there is no .env with real tokens
                env=self._environment,
                stdin=asyncio.subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # as a service is, so that Linux does not schedule it with the fakes
            )
        async with asyncio.timeout(_START_SECONDS):
            while not all(platform.is_connected for platform in self._platforms):
                if self._process.returncode is not None:
                    raise RuntimeError(f"The bot did not start:\n{self.log}")
                await asyncio.sleep(0.02)

    def kill(self) -> None:
        """With SIGKILL."""
        if self._process and self._process.returncode is None:
            self._process.kill()

    async def ended(self) -> None:
        """Returns once the platforms have noticed too."""
        if self._process:
            await self._process.wait()
        while any(platform.is_connected for platform in self._platforms):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
