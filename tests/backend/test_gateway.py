"""The real client against the real gateway, with stand-ins for the replicas."""

import asyncio
import logging
import socket
import subprocess
import sys
from contextlib import AsyncExitStack

import aiohttp
import numpy as np
import pytest
from aiohttp import web
from msgspec import msgpack

from clozebot.bot.backend import gateway
from clozebot.bot.backend.gateway import ReplicaLostError, open_gateway
from clozebot.bot.cli import doctor
from clozebot.bot.cli.main import main
from clozebot.tools.devices import Backend
from clozebot.tools.errors import ModelError
from clozebot.tools.mlm import remote, wire
from clozebot.tools.mlm.remote import RemoteNetwork
from clozebot.tools.mlm.rows import Row
from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER

TOKEN = "a-secret-of-enough-length"
HEADERS = {"Authorization": f"Bearer {TOKEN}", wire.PROTOCOL_HEADER: wire.PROTOCOL}
MASKED = wire.ServedModel(frozenset({"predict", "attend", "embed"}), vocabulary_size=50_000, batch_tokens=700)
CLASSIFIER = wire.ServedModel(frozenset({"classify"}), vocabulary_size=100, batch_tokens=700)
ROW = Row("embed", (31337, 7), (1,), layer=3)


def ids(*values):
    return np.array(values, np.int32)


def echo(row):
    return np.concatenate([[len(row.task), row.layer or 0], row.tokens, row.positions, *row.choices]).astype(np.float32)


class Echoes:
    ready = wanted = 2

    def __init__(self):
        self.catalogue = {"masked": MASKED, "classifier": CLASSIFIER}
        self.calls, self.faults = [], []
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    async def run(self, model, rows):
        self.calls.append(rows)
        await self.may_answer.wait()
        if self.faults:
            raise self.faults.pop()
        return [echo(row) for row in rows]


class CountingSocket(socket.socket):
    accepted = 0

    def accept(self):
        connection = super().accept()
        self.accepted += 1
        return connection


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(remote, "sleep", taken.append)
    return taken


@pytest.fixture
def listener():
    """Bound, so that the port is ours, but refusing connections until a server takes it."""
    with CountingSocket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


@pytest.fixture
def url(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
async def replicas(listener):
    async with open_gateway(listener, echoes := Echoes(), TOKEN):
        yield echoes


@pytest.fixture
async def stranger(listener):
    """Starts a server that is not ours on the port."""
    async with AsyncExitStack() as stack:

        async def start(handler):
            runner = web.ServerRunner(web.Server(handler))
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.SockSite(runner, listener).start()

        yield start


def run(url, rows, name="masked", token=TOKEN):
    return asyncio.to_thread(RemoteNetwork(Backend(url, token), name).run, rows)


async def ask(url, body=None, headers=HEADERS):
    async with aiohttp.request("GET" if body is None else "POST", url, data=body, headers=headers) as response:
        return response.status, await response.text()


async def status_before_the_body(listener, headers):
    reader, writer = await asyncio.open_connection(*listener.getsockname())
    writer.write("\r\n".join(["POST /run HTTP/1.1", "Host: x", *map(": ".join, headers.items()), "", ""]).encode())
    try:
        return int((await asyncio.wait_for(reader.readline(), 5)).split()[1])
    finally:
        writer.close()


async def test_rows_and_scores_arrive_unchanged_over_one_connection(url, replicas, listener):
    words = ids(5, 49_999, 0)
    rows = [Row("predict", (1, 2, 3), (2, np.int64(0), 1), (words, ids(), words)), Row("attend", (4,), (0,)), ROW]
    network = RemoteNetwork(Backend(url + "/", TOKEN), "masked")
    assert await asyncio.to_thread(lambda: network.batch_tokens) == 700
    for _ in range(3):
        results = await asyncio.to_thread(network.run, rows)
        assert [list(scores) for scores in results] == [list(echo(row)) for row in rows]
    assert all(scores.dtype == np.float32 and scores.flags.writeable for scores in results)
    assert listener.accepted == 1


def test_a_list_of_choices_that_many_rows_share_is_sent_once():
    rows = [Row("predict", (1,), (0,), (np.arange(10_000, dtype=np.int32),)) for _ in range(50)]
    assert len(wire.encode_request("masked", rows)) < 42_000


OVER_A_LIMIT = {
    "rows": [ROW] * 4097,
    "tokens": [Row("embed", (1,) * 512, (0,))] * 129,
    "positions": [Row("embed", (1,), (0,) * 512)] * 129,
    "scores": [Row("predict", (1,), (0,), (np.arange(50_000, dtype=np.int32),))] * 84,
}


@pytest.mark.parametrize("limit", OVER_A_LIMIT)
async def test_a_request_over_a_limit_is_refused_so_the_client_splits_it(url, replicas, limit):
    rows = OVER_A_LIMIT[limit]
    status, text = await ask(f"{url}/run", wire.encode_request("masked", rows))
    assert status == 400 and limit in text and not replicas.calls
    assert len(await run(url, rows)) == len(rows)
    assert [len(call) for call in replicas.calls] == [len(rows) - 1, 1]


def test_the_largest_request_within_the_limits_fits_the_body_limit():
    words = np.arange(wire.LIMITS.scores, dtype=np.int32).reshape(wire.LIMITS.rows, 16, -1)
    rows = [Row("predict", (2**30,) * 16, (511,) * 16, tuple(choices)) for choices in words]
    assert len(wire.encode_request("masked", rows)) <= wire.MAX_BODY_BYTES


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (Row("embed", (), ()), "no tokens"),
        (Row("embed", (1,) * 513, (0,)), "length <= 512"),
        (Row("embed", (50_000,), (0,)), "token outside"),
        (Row("embed", (2**63,), (0,)), "token outside"),
        (Row("embed", (-1,), (0,)), ">= 0"),
        (Row("embed", (1.5,), (0,)), "Expected `int`"),
        (Row("embed", (1,), ()), "must have positions"),
        (Row("attend", (1, 2), (2,)), "past its end"),
        (Row("attend", (1, 2), (-1,)), ">= 0"),
        (Row("attend", (1, 2), (0,), (ids(1),)), "set of choices"),
        (Row("predict", (1, 2), (0, 1), (ids(1),)), "set of choices"),
        (Row("predict", (1, 2), (0,), (ids(50_000),)), "choice is outside"),
        (Row("predict", (1, 2), (0,), (ids(-1),)), "choice is outside"),
        (Row("classify", (1, 2)), "cannot do"),
        (Row("train", (1, 2)), "Invalid enum"),
    ],
)
async def test_a_bad_row_is_named_and_never_reaches_a_replica(url, replicas, pauses, row, reason):
    with pytest.raises(ModelError, match=reason):
        await run(url, [ROW, row])
    assert not replicas.calls and not any(pauses)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"plain words",
        wire.encode_request("masked", [ROW])[:-1],
        wire.encode_request("masked", [ROW]).replace(b"masked", b"\xffasked"),
        b"\x81\xa1x" + b"\x91" * 100_000,
        msgpack.encode({"model": "masked", "choice_sets": [b"abc"], "rows": []}),
        msgpack.encode({"model": "masked", "choice_sets": [], "rows": [["predict", [1], [0], [0]]]}),
        wire.encode_request("classifier", [Row("classify", (1,), (0,))]),
    ],
    ids=["empty", "text", "cut", "not UTF-8", "deep", "part of an id", "absent choices", "positions to classify"],
)
async def test_a_malformed_body_gets_400(url, replicas, body):
    assert (await ask(f"{url}/run", body))[0] == 400 and not replicas.calls


async def test_the_token_and_the_size_are_checked_before_the_body_is_sent(listener, replicas):
    for given in ({}, {"Authorization": "Bearer é"}, {"Authorization": f"Bearer {TOKEN[:-1]}"}):
        assert await status_before_the_body(listener, {"Content-Length": "100", **given}) == 401
    assert await status_before_the_body(listener, HEADERS | {"Content-Length": str(wire.MAX_BODY_BYTES + 1)}) == 413


async def test_a_body_of_unstated_length_is_cut_off_at_the_limit(url, replicas):
    async def chunks():
        for _ in range(22):
            yield bytes(2**20)

    assert (await ask(f"{url}/run", chunks()))[0] == 413


async def test_only_the_health_route_is_open_and_it_follows_the_replicas(url, replicas):
    assert await ask(f"{url}/health", headers={}) == (200, '{"ready": 2, "replicas": 2}')
    assert (await ask(f"{url}/models", headers={}))[0] == 401
    assert (await ask(f"{url}/models", headers={"Authorization": f"Bearer {TOKEN}"}))[0] == 400
    replicas.ready, replicas.catalogue = 0, {}
    assert (await ask(f"{url}/health", headers={}))[0] == 503
    with pytest.raises(ModelError, match="still loading"):
        await run(url, [ROW])


@pytest.mark.parametrize("token", ["", "wrong-secret", "wrong-secret\nX: y", "wrong-secret-é"])
async def test_a_wrong_token_is_named_but_not_shown(url, replicas, pauses, token):
    with pytest.raises(ModelError, match="CLOZEBOT_BACKEND_TOKEN") as raised:
        await run(url, [ROW], token=token)
    assert "secret" not in str(raised.value) and not replicas.calls and not any(pauses)


async def test_only_a_served_model_can_be_asked_for(url, replicas):
    with pytest.raises(ModelError, match="does not serve other/model"):
        await asyncio.to_thread(lambda: RemoteNetwork(Backend(url, TOKEN), "other/model").batch_tokens)
    with pytest.raises(ModelError, match="not served"):
        await run(url, [ROW], "other/model")
    assert not replicas.calls


async def test_rows_are_sent_again_after_a_lost_replica_but_not_after_a_failed_model(url, replicas, caplog):
    caplog.set_level(logging.DEBUG)
    replicas.faults = [ReplicaLostError(), ReplicaLostError()]
    [scores] = await run(url, [ROW])
    assert list(scores) == list(echo(ROW)) and len(replicas.calls) == 3

    replicas.faults = [ModelError("Out of memory.")]
    with pytest.raises(ModelError, match="Out of memory"):
        await run(url, [ROW])
    assert len(replicas.calls) == 4
    logged = "\n".join(record.getMessage() for record in caplog.records if not record.name.startswith("urllib3"))
    assert "replica was lost" in logged and "31337" not in logged and TOKEN not in caplog.text


async def test_a_full_server_turns_requests_away_and_a_stuck_one_gives_up(url, listener, monkeypatch):
    monkeypatch.setattr(gateway, "MAX_OPEN_REQUESTS", 1)
    monkeypatch.setattr(wire, "ANSWER_SECONDS", 0.3)
    async with open_gateway(listener, replicas := Echoes(), TOKEN):
        replicas.may_answer.clear()
        body = wire.encode_request("masked", [ROW])
        answers = await asyncio.gather(ask(f"{url}/run", body), ask(f"{url}/run", body))
        assert sorted(status for status, _ in answers) == [503, 504]
        replicas.may_answer.set()
        assert len(await run(url, [ROW])) == 1


async def test_a_server_that_is_down_is_tried_for_a_bounded_time(url, pauses):
    with pytest.raises(ModelError, match="is down"):
        await run(url, [ROW])
    assert pauses == sorted(pauses) and 20 < sum(pauses) < 40
    pauses.clear()
    with pytest.raises(ModelError, match="is down"):
        _ = RemoteNetwork(Backend(url), "masked").batch_tokens
    assert sum(pauses) < 1


async def test_a_dropped_connection_is_tried_again(url, stranger):
    seen = []

    async def drop_once(request):
        seen.append(await request.read())
        if len(seen) == 1:
            request.transport.abort()
        return web.Response(body=wire.encode_scores([ids(4)]), headers={wire.PROTOCOL_HEADER: wire.PROTOCOL})

    await stranger(drop_once)
    assert await run(url, [ROW]) == [4] and seen == [seen[0]] * 2


@pytest.mark.parametrize(
    ("status", "headers", "body", "reason"),
    [
        (307, {"Location": "/elsewhere"}, b"", "redirects"),
        (200, {}, b"<html>", "does not lead to"),
        (502, {}, b"<html>", "behind its proxy"),
        (400, {wire.PROTOCOL_HEADER: "99"}, b"", "protocol 99.*same release"),
        (200, {wire.PROTOCOL_HEADER: wire.PROTOCOL}, b"junk", "malformed"),
        (200, {wire.PROTOCOL_HEADER: wire.PROTOCOL}, wire.encode_scores([]), "malformed"),
    ],
)
async def test_the_wrong_kind_of_server_is_named_and_no_redirect_is_followed(
    url, stranger, status, headers, body, reason
):
    paths = set()

    async def answer(request):
        paths.add(request.path)
        return web.Response(status=status, headers=headers, body=body)

    await stranger(answer)
    with pytest.raises(ModelError, match=reason):
        await run(url, [ROW])
    assert paths == {"/run"}


async def test_https_to_a_plain_server_fails_at_once(url, replicas, pauses):
    with pytest.raises(ModelError, match="TLS"):
        await run(url.replace("http:", "https:"), [ROW])
    assert not any(pauses)


async def test_doctor_runs_a_row_on_each_of_the_bots_models(url, replicas):
    replicas.catalogue = {PROPOSER: MASKED, CHECKER: MASKED}
    with pytest.raises(ModelError, match=ENTAILMENT):
        await asyncio.to_thread(doctor.check_backend, Backend(url, TOKEN))
    replicas.catalogue[ENTAILMENT], replicas.calls = CLASSIFIER, []
    assert url in await asyncio.to_thread(doctor.check_backend, Backend(url, TOKEN))
    assert [row.task for [row] in replicas.calls] == ["embed", "embed", "classify"]


def test_doctor_checks_the_server_in_place_of_the_device(url, monkeypatch, capsys):
    monkeypatch.setenv("CLOZEBOT_BACKEND_URL", url)
    monkeypatch.setattr("clozebot.bot.logs.start_logging", lambda: None)
    monkeypatch.setattr(doctor, "_models", lambda device, download: device.url)
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert "FAIL  Model server: The model server is down" in report and "Device" not in report
    assert f"Models: {url}" in report


def test_the_client_imports_without_torch_or_ray():
    code = "import sys, clozebot.tools.mlm.remote; sys.exit(bool({'torch', 'ray'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
