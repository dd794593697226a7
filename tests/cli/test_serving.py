"""`clozebot serve` and `clozebot doctor` as processes of their own, against both fake platforms."""

import asyncio
import os
import re
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import aiohttp
import pytest

import discord_fake
import slack_fake
from discord_world import DiscordWorld
from samples import PASSAGE
from slack_world import SlackWorld, clear_proxies
from talking import until

# A generator that never finishes, and that crashes on request with the passage in its message.
MAIN = """
import sys, time, clozebot.tools
def generate(passage, count, *, progress, **_):
    while count != 13:
        progress("Reading the passage", 0.5)
        time.sleep(0.05)
    raise ValueError(passage.text)
clozebot.tools.generate_cloze = generate
from clozebot.bot.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


class Platforms:
    def __init__(self, discord, slack):
        self.discord, self.slack = discord, slack
        self.env = {"CLOZEBOT_DISCORD_TOKEN": discord.token, **slack.env}
        self.env |= {"CLOZEBOT_PRELOAD": "false", "CLOZEBOT_MONITORING": "127.0.0.1:0"}
        self.on_discord = DiscordWorld(None, None, discord).person("ana")
        self.on_slack = SlackWorld(None, None, slack).person("ana")

    @asynccontextmanager
    async def running(self, *arguments, **env):
        with Path(f"{arguments[0]}.log").open("wb") as log:  # noqa: ASYNC230
            command = [sys.executable, "-c", self.discord.prelude + MAIN, *arguments]
            process = await asyncio.create_subprocess_exec(
                *command, env=os.environ | self.env | env, stdout=log, stderr=log
            )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()

    async def run(self, *arguments, **env):
        async with self.running(*arguments, **env) as process, asyncio.timeout(90):
            return await process.wait(), output(arguments[0])

    async def both_connected(self):
        await until(lambda: self.discord.gateway.is_connected and self.slack.socket.connections, 60)


def output(command):
    return Path(f"{command}.log").read_text(encoding="utf-8")


@pytest.fixture
async def platforms(monkeypatch):
    clear_proxies(monkeypatch)
    async with AsyncExitStack() as stack:
        yield Platforms(*[await stack.enter_async_context(fake.open_fake()) for fake in (discord_fake, slack_fake)])


async def test_sigterm_stops_discord_and_slack_cleanly_and_the_next_start_reports_their_jobs(platforms):
    people = [platforms.on_discord, platforms.on_slack]
    async with platforms.running("serve") as server:
        await platforms.both_connected()
        for person in people:
            await person.make(wait=False)
            await until(lambda person=person: "Cancel" in person.screen.buttons)
        await until(Path("data/heartbeat").exists)
        assert (await platforms.run("doctor", "--health"))[0] == 0
        async with aiohttp.ClientSession(re.search(r"(http://\S+)/health", output("serve"))[1]) as client:
            assert (await (await client.get("/health")).json())["platforms"] == {"discord": True, "slack": True}
            metrics = await (await client.get("/metrics")).text()
        assert 'clozebot_jobs{kind="make",state="waiting"} 1.0' in metrics and 'platform="slack"' in metrics
        assert "clozebot_request_seconds_count" in metrics
        assert sys.platform != "linux" or "process_resident_memory_bytes" in metrics
        server.terminate()
        assert await asyncio.wait_for(server.wait(), 10) == 0
    assert "Stopped" in output("serve") and "Traceback" not in output("serve") and "ERROR" not in output("serve")
    assert not Path("data/clozebot.sqlite3-wal").exists(), "the database was not closed"  # noqa: ASYNC240
    assert (await platforms.run("doctor", "--health"))[0] == 1

    async with platforms.running("serve", CLOZEBOT_MONITORING="off"):
        await until(lambda: all("I was restarted" in person.screen.text for person in people), 60)
    assert "/health" not in output("serve")


async def test_slack_goes_on_when_discord_revokes_its_token_and_the_log_holds_no_secret(platforms):
    async with platforms.running("serve"):
        await platforms.both_connected()
        await platforms.discord.revoke_token()
        await until(lambda: "CLOZEBOT_DISCORD_TOKEN" in output("serve"))
        assert "went wrong" in await platforms.on_slack.make(count="13")
        assert "Question 1" in await platforms.on_slack.command("practice", "A2")
    log = output("serve")
    secrets = [platforms.discord.token, platforms.slack.bot_token, platforms.slack.app_token, PASSAGE[:15]]
    assert "ValueError" in log and not any(secret in log for secret in secrets)


async def test_discord_goes_on_when_slack_refuses_its_token_and_a_second_server_is_refused(platforms):
    async with platforms.running("serve", CLOZEBOT_SLACK_BOT_TOKEN="xoxb-wrong"):
        await until(lambda: platforms.discord.gateway.is_connected and "CLOZEBOT_SLACK_BOT" in output("serve"), 60)
        assert "Question 1" in await platforms.on_discord.command("practice", "A2")
        status, log = await platforms.run("serve")
        assert status == 1 and "Another `clozebot serve`" in log


async def test_serve_ends_when_it_has_no_token_or_discord_and_slack_both_refuse(platforms):
    status, log = await platforms.run("serve", **dict.fromkeys(platforms.env, ""))
    assert status == 2 and "No platform has a token" in log
    status, log = await platforms.run("serve", CLOZEBOT_DISCORD_TOKEN="wrong", CLOZEBOT_SLACK_APP_TOKEN="")
    assert status == 1 and all(name in log.splitlines()[-1] for name in ("DISCORD_TOKEN", "SLACK_APP_TOKEN"))


async def test_doctor_passes_good_discord_and_slack_tokens_and_names_each_fault(platforms, tmp_path):
    no_models = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    status, report = await platforms.run("doctor", **no_models)
    assert status == 0 and "oauth2/authorize" in report and "roberta-large" in report and "FAIL" not in report

    (tmp_path / "file").touch()
    faults = {
        "CLOZEBOT_DATA_DIR": str(tmp_path / "file"),
        "CLOZEBOT_DEVICE": "cuda:99",
        "CLOZEBOT_DISCORD_TOKEN": "wrong",
        "CLOZEBOT_SLACK_APP_TOKEN": "xapp-wrong",
    }
    status, report = await platforms.run("doctor", **faults, **no_models)
    failures = [line for line in report.splitlines() if line.startswith("FAIL")]
    assert status == 1 and all(name in line for name, line in zip(faults, failures, strict=True))
