import asyncio
import socket
from contextlib import AsyncExitStack
from types import SimpleNamespace

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from clozebot.bot.conversation.jobs import JobQueue
from clozebot.bot.monitoring.endpoint import endpoint
from clozebot.bot.monitoring.metrics import Metrics, TimedConversation
from clozebot.bot.platforms import service
from clozebot.bot.settings import load_settings
from clozebot.tools import LLM, ClozebotError, InputError, ModelError
from talking import User, until

ANY_PORT = ("127.0.0.1", 0)


@pytest.fixture
async def bot(store, generator):
    generator.llm, metrics = LLM("judge"), Metrics()
    jobs = JobQueue(report_seconds=0.02, on_end=metrics.job_ended)
    platforms = [SimpleNamespace(name=name, is_connected=name == "slack") for name in ("discord", "slack")]
    metrics.watch(jobs, platforms, generator.llm)
    conversation = TimedConversation(store, generator.toolbox, jobs, metrics)
    async with AsyncExitStack() as stack:
        url = await stack.enter_async_context(endpoint(ANY_PORT, metrics, platforms, conversation))
        client = await stack.enter_async_context(aiohttp.ClientSession(url))
        yield SimpleNamespace(client=client, platforms=platforms, conversation=conversation)


async def health(bot):
    async with bot.client.get("/health") as reply:
        return reply.status, await reply.json()


async def scrape(bot):
    """Each sample's value, by its name and its labels' values."""
    async with bot.client.get("/metrics") as reply:
        families = text_string_to_metric_families(await reply.text())
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def break_database(store, monkeypatch):
    async def fail(platform):
        raise ClozebotError("The database is not available.")

    monkeypatch.setattr(store.erasure, "workspaces", fail)


async def test_health_needs_the_database_and_one_platform(bot, store, monkeypatch):
    assert await health(bot) == (200, {"ok": True, "database": True, "platforms": {"discord": False, "slack": True}})
    bot.platforms[1].is_connected = False
    assert (await health(bot))[0] == 503
    bot.platforms[1].is_connected = True
    break_database(store, monkeypatch)
    status, found = await health(bot)
    assert status == 503 and not (found["ok"] or found["database"])


async def test_the_heartbeat_stops_with_the_database(bot, store, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "_HEARTBEAT_SECONDS", 0.005)
    beating = asyncio.create_task(service._beat(bot.platforms, bot.conversation, heartbeat := tmp_path / "heartbeat"))
    await until(heartbeat.exists)
    break_database(store, monkeypatch)
    await asyncio.sleep(0.2)
    heartbeat.unlink()
    await asyncio.sleep(0.1)
    assert not heartbeat.exists()
    beating.cancel()


async def test_metrics_follow_jobs_requests_and_tokens_and_name_nobody(bot, generator):
    generator.may_finish.clear()
    users = [User(bot.conversation, f"secret-{number}", workspace="secret-school") for number in range(3)]
    tasks = []
    for user in users:
        tasks.append(asyncio.create_task(user.make()))
        await until(lambda user=user: user.screens)
    found = await scrape(bot)
    assert (found["clozebot_jobs", "make", "running"], found["clozebot_jobs", "make", "waiting"]) == (1, 2)
    assert found["clozebot_request_seconds_count", "submit", "test"] == 3

    await users[2].press("Cancel")
    await asyncio.sleep(0.05)
    generator.may_finish.set()
    await asyncio.gather(*tasks)
    generator.error = ModelError("secret")
    await users[0].make()
    await users[0].force("secret:action")
    async with bot.conversation.budget.spending(users[0].member) as llm:
        llm.meter.add(700, 0)

    found = await scrape(bot)
    assert [found["clozebot_jobs_ended_total", "make", end] for end in ("done", "cancelled", "failed")] == [2, 1, 1]
    assert [found[f"clozebot_job_{name}_seconds_count", "make"] for name in ("wait", "run")] == [4, 3]
    assert min(found[f"clozebot_job_{name}_seconds_sum", "make"] for name in ("wait", "run")) >= 0.05
    assert found["clozebot_request_seconds_count", "submit", "test"] == 4
    assert (found["clozebot_jobs", "make", "running"], found["clozebot_llm_tokens_total",]) == (0, 700)
    assert [found["clozebot_platform_connected", name] for name in ("discord", "slack")] == [0, 1]
    assert "secret" not in str(found)


async def test_a_port_in_use_is_logged_and_stops_nothing(conversation, caplog):
    with socket.create_server(ANY_PORT) as taken:
        async with endpoint(taken.getsockname(), Metrics(), [], conversation) as url:
            assert url is None
    assert "already in use" in caplog.text and "CLOZEBOT_MONITORING" in caplog.text


@pytest.mark.parametrize(
    ("typed", "address"),
    [("", ("127.0.0.1", 9464)), ("OFF", None), ("[::1]:80", ("::1", 80)), ("localhost:0", ("localhost", 0))],
)
def test_the_address_is_on_loopback_unless_it_is_set(monkeypatch, typed, address):
    monkeypatch.setenv("CLOZEBOT_MONITORING", typed)
    assert load_settings().monitoring_address == address


@pytest.mark.parametrize("typed", ["9464", ":9464", "host:99999", "http://host:1", "a..b:1"])
def test_a_bad_address_is_named(monkeypatch, typed):
    monkeypatch.setenv("CLOZEBOT_MONITORING", typed)
    with pytest.raises(InputError, match="CLOZEBOT_MONITORING is not valid: give a host and a port"):
        load_settings()
