"""Real replicas on Ray Serve, with tiny random models. Ray is slow to start, so the tests share one server."""

import asyncio
import ipaddress
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import urllib3

from clozebot.bot.backend.merging import Job
from clozebot.tools.devices import Backend
from clozebot.tools.errors import ModelError
from clozebot.tools.mlm.remote import RemoteNetwork
from clozebot.tools.mlm.rows import Row

pytestmark = [
    pytest.mark.xdist_group("ray"),
    pytest.mark.skipif(not find_spec("ray"), reason="needs the `backend` extra"),
]

TOKEN = "a-secret-of-enough-length"
VOCABULARY = 200
PATIENCE_SECONDS = 180


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        self.url = self.wait_for_log(r"Listening on (\S+)")[1]

    def wait_for_log(self, pattern):
        def search():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text(), re.DOTALL)

        return wait_for(search)

    def network(self, name, token=TOKEN):
        return RemoteNetwork(Backend(self.url, token), name)

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def replicas(self):
        return [process for process in self.family() if "ServeReplica" in " ".join(process.cmdline()[:1])]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The folders of a masked LM and of a classifier."""
    import torch
    from transformers import RobertaConfig, RobertaForMaskedLM, RobertaForSequenceClassification

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    folders = []
    for kind in (RobertaForMaskedLM, RobertaForSequenceClassification):
        config = RobertaConfig(vocab_size=VOCABULARY, initializer_range=0.5, max_position_embeddings=100, **sizes)
        folders.append(str(tmp_path_factory.mktemp("model")))
        kind(config).save_pretrained(folders[-1])
    return folders


@pytest.fixture(scope="module")
def server(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    command = [Path(sys.executable).with_name("clozebot"), "backend", "--port=0", "--replicas=2", "--threads=1"]
    # Ray's socket paths must be short, and pytest's folders are not.
    with tempfile.TemporaryDirectory(dir="/tmp") as ray_folder, (folder / "log").open("w") as log:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("CLOZEBOT_", "RAY_"))}
        env |= {"CLOZEBOT_BACKEND_TOKEN": TOKEN, "CLOZEBOT_DEVICE": "cpu", "RAY_TMPDIR": ray_folder}
        env["XDG_CACHE_HOME"] = str(folder)
        command += [f"--model={name}" for name in models]
        process = psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)
        try:
            running = Server(process, folder / "log")
            running.wait_for_log("2 of 2 replicas")
            yield running
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            process.wait(PATIENCE_SECONDS)


@pytest.fixture(scope="module")
def local(models, tmp_path_factory):
    import torch

    from clozebot.tools.mlm.loading import load_network

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        networks = {name: load_network(name, "cpu") for name in models}
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # on cores that the server also wants, a team of threads mostly waits for itself
    yield networks
    torch.set_num_threads(threads)


def random_job(models, seed, count=6):
    random = np.random.default_rng(seed)
    is_classified = seed % 4 == 0
    rows = []
    for number in range(count):
        tokens = tuple(random.integers(3, VOCABULARY, random.integers(4, 90)).tolist())
        task = "classify" if is_classified else ("predict", "attend", "embed")[number % 3]
        positions = () if is_classified else (1, len(tokens) - 1)
        choices = tuple(random.integers(0, VOCABULARY, 9, np.int32) for _ in positions if task == "predict")
        rows.append(Row(task, tokens, positions, choices))
    return Job(models[is_classified], rows)


def assert_same(results, expected):
    assert [len(scores) for scores in results] == [len(scores) for scores in expected]
    np.testing.assert_allclose(np.concatenate(results), np.concatenate(expected), atol=1e-3)


def test_every_port_is_on_loopback_and_rays_api_server_never_starts(server):
    sockets = [found for process in server.family() for found in process.net_connections()]
    hosts = {found.laddr.ip for found in sockets} | {found.raddr.ip for found in sockets if found.raddr}
    assert sum(found.status == psutil.CONN_LISTEN for found in sockets) > 5
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts), hosts
    assert not any(part.endswith("dashboard.py") for process in server.family() for part in process.cmdline())


def test_a_request_of_many_batches_comes_back_whole_and_in_order(server, models, local):
    network = server.network(models[0])
    assert network.batch_tokens == 2 * local[models[0]].batch_tokens
    job = random_job(models, seed=1, count=network.batch_tokens // 20)
    assert_same(network.run(job.rows), local[job.model].run(job.rows))
    with pytest.raises(ModelError, match="refused the token"):
        server.network(job.model, token="").run(job.rows)


def test_a_row_that_fails_inside_the_model_fails_alone(server, models, local):
    replicas = server.replicas()
    too_long = Job(models[0], [Row("embed", (7,) * 300, (0,))])
    jobs = [too_long if seed % 3 == 0 else random_job(models, seed) for seed in range(24)]
    with ThreadPoolExecutor(12) as pool:
        futures = [pool.submit(server.network(job.model).run, job.rows) for job in jobs]
    for job, future in zip(jobs, futures, strict=True):
        if job is too_long:
            assert isinstance(future.exception(), ModelError)
        else:
            assert_same(future.result(), local[job.model].run(job.rows))
    assert server.replicas() == replicas


def test_no_job_is_lost_when_a_replica_is_killed_under_load_and_it_is_replaced(server, models, local):
    jobs = [random_job(models, seed) for seed in range(8)]
    expected = [local[job.model].run(job.rows) for job in jobs]
    finished, enough = [0] * len(jobs), threading.Event()

    def keep_asking(client):
        network = server.network(jobs[client].model)
        while not enough.is_set():
            assert_same(network.run(jobs[client].rows), expected[client])
            finished[client] += 1

    def wait_for_more():
        goal = max(finished) + 3
        wait_for(lambda: min(finished) >= goal or any(future.done() for future in futures))

    victim, survivor = server.replicas()
    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = [pool.submit(keep_asking, client) for client in range(len(jobs))]
        try:
            wait_for_more()
            victim.suspend()  # so that it is sure to die with work in hand
            time.sleep(0.3)
            victim.send_signal(signal.SIGKILL)
            wait_for_more()
        finally:
            enough.set()
    assert [future.exception() for future in futures] == [None] * len(jobs)
    assert "replica was lost" in server.log.read_text()

    server.wait_for_log("2 of 2 replicas.*1 of 2 replicas.*2 of 2 replicas")
    assert urllib3.request("GET", f"{server.url}/health").json() == {"ready": 2, "replicas": 2}
    assert survivor in server.replicas() and victim not in server.replicas()


def test_sigterm_leaves_no_process_behind(server):
    """It ends the shared server, so it is the last to use it."""
    family = server.family()
    server.process.terminate()
    assert server.process.wait(PATIENCE_SECONDS) == 0
    assert len(family) > 5
    assert [process for process in family if process.is_running() and process.status() != psutil.STATUS_ZOMBIE] == []
    assert TOKEN not in server.log.read_text() and "Traceback" not in server.log.read_text()


async def test_a_replica_merges_what_waits_and_turns_unhealthy_only_if_its_model_stays_broken(monkeypatch, models):
    import torch

    from clozebot.bot.backend import replica

    class Network:
        tasks, vocabulary_size, batch_tokens, is_broken = frozenset({"classify"}), 10, 600, False

        def run(self, rows):
            if self.is_broken:
                raise RuntimeError
            return [len(rows)] * len(rows)

    network = Network()
    context = SimpleNamespace(_deployment_config=SimpleNamespace(max_ongoing_requests=1000))
    monkeypatch.setattr("ray.serve.get_replica_context", lambda: context)
    monkeypatch.setattr(replica, "_listen_on_node_address", lambda: None)
    monkeypatch.setattr("clozebot.tools.mlm.loading.load_network", lambda *_: network)
    one = replica.Replica([models[1]], "cpu", torch.get_num_threads())
    job = Job(models[1], [Row("classify", (1,) * 200)])
    assert await asyncio.gather(*(one.run(job) for _ in range(5))) == [[3], [3], [3], [2], [2]]

    network.is_broken = True
    await one.check_health()
    assert isinstance(await one.run(job), ModelError)
    with pytest.raises(RuntimeError):
        await one.check_health()
    network.is_broken = False
    await one.check_health()
