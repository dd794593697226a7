"""What `clozebot backend` refuses, and how it shares out the hardware. None of this starts Ray."""

import socket

import pytest

from clozebot.bot.backend import service
from clozebot.bot.backend.placement import Machine, Placement, Wishes, place
from clozebot.bot.cli import backend
from clozebot.bot.cli.main import main
from clozebot.tools.errors import InputError
from clozebot.tools.models import CHECKER, ENTAILMENT, PROPOSER


@pytest.fixture
def started(monkeypatch):
    calls = []
    monkeypatch.setattr(backend, "find_spec", lambda name: True)
    monkeypatch.setattr("clozebot.bot.logs.start_logging", lambda: None)
    monkeypatch.setattr(
        service, "serve_models", lambda listener, *rest: calls.append((listener.getsockname()[0], *rest))
    )
    return calls


def test_by_default_it_serves_the_bots_models_on_loopback(started):
    assert main(["backend", "--port", "0"]) == 0
    assert started == [("127.0.0.1", "", [PROPOSER, CHECKER, ENTAILMENT], Wishes(), None)]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0"])
@pytest.mark.parametrize("token", ["", "short", " " * 20])
def test_it_listens_beyond_loopback_only_with_a_long_token(started, monkeypatch, capsys, host, token):
    monkeypatch.setenv("CLOZEBOT_BACKEND_TOKEN", token)
    assert main(["backend", "--host", host, "--port", "0"]) == 2
    assert "CLOZEBOT_BACKEND_TOKEN" in capsys.readouterr().err and not started


def test_with_a_token_it_listens_where_it_is_told(started, monkeypatch):
    asked, create_server = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda at, family: asked.append(at) or create_server(("127.0.0.1", 0)))
    monkeypatch.setenv("CLOZEBOT_BACKEND_TOKEN", "x" * 16)
    assert main(["backend", "--host", "0.0.0.0"]) == 0
    assert asked == [("0.0.0.0", 8470)] and started[0][1] == "x" * 16


@pytest.mark.parametrize(
    "option",
    ["--port=70000", "--replicas=0", "--threads=x", "--gpu-share=1.5", "--gpu-share=nan", "--cluster=auto"],
)
def test_a_bad_option_is_named(started, capsys, option):
    assert main(["backend", option]) == 2
    assert option.split("=")[0] in capsys.readouterr().err and not started


@pytest.mark.parametrize(("name", "value"), [("CLOZEBOT_DEVICE", "cuda:1"), ("CLOZEBOT_BACKEND_TOKEN", "sécret")])
def test_an_unusable_setting_is_named(started, monkeypatch, capsys, name, value):
    monkeypatch.setenv(name, value)
    assert main(["backend", "--port", "0"]) == 2
    assert name in capsys.readouterr().err and not started


def test_a_port_in_use_is_named(started, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["backend", "--port", str(taken.getsockname()[1])]) == 1
    assert "in use" in capsys.readouterr().err and not started


def test_without_ray_the_error_names_the_extra(started, monkeypatch, capsys):
    monkeypatch.setattr(backend, "find_spec", lambda name: None)
    assert main(["backend"]) == 1
    assert "clozebot[backend]" in capsys.readouterr().err and not started


@pytest.mark.parametrize(
    ("wishes", "machines", "expected"),
    [
        (Wishes(), [Machine(8, 0)], Placement(1, 0, 8, None)),
        (Wishes(replicas=3), [Machine(2, 0)], Placement(3, 0, 1, None)),
        (Wishes(), [Machine(0, 0), Machine(8, 0), Machine(4, 0)], Placement(2, 0, 4, None)),
        (Wishes(), [Machine(2, 0), Machine(16, 2), Machine(16, 2)], Placement(4, 1, 8, "cuda")),
        (Wishes(replicas=3), [Machine(12, 1)], Placement(3, 0.3333, 4, "cuda")),
        (Wishes(replicas=3), [Machine(12, 2)], Placement(3, 0.5, 4, "cuda")),
        (Wishes(gpu_share=0.25, threads=3), [Machine(12, 1)], Placement(1, 0.25, 3, "cuda")),
        (Wishes(gpu_share=0), [Machine(12, 2)], Placement(1, 0, 12, "cpu")),
        (Wishes(device="cpu"), [Machine(12, 2)], Placement(1, 0, 12, "cpu")),
    ],
)
def test_the_hardware_is_shared_out(wishes, machines, expected):
    assert place(wishes, machines) == expected


@pytest.mark.parametrize(
    ("wishes", "machine", "reason"),
    [
        (Wishes(gpu_share=0.5), Machine(8, 0), "no GPU"),
        (Wishes(device="cuda"), Machine(8, 0), "no GPU"),
        (Wishes(replicas=3, gpu_share=0.6), Machine(8, 2), "do not fit"),
        (Wishes(gpu_share=1, device="cpu"), Machine(8, 1), "Drop one"),
        (Wishes(), Machine(0, 0), "offers a CPU"),
    ],
)
def test_what_could_never_be_placed_is_refused(wishes, machine, reason):
    with pytest.raises(InputError, match=reason):
        place(wishes, [machine])
