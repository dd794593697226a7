"""How many replicas run, and what each gets."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from clozebot.tools.errors import InputError

_RAY_UNITS = 10_000  # Ray counts a GPU in these parts


class Machine(NamedTuple):
    cpus: int
    gpus: int


class Wishes(NamedTuple):
    """None means: detect it."""

    replicas: int | None = None
    gpu_share: float | None = None
    threads: int | None = None
    device: str | None = None


class Placement(NamedTuple):
    replicas: int
    gpu_share: float
    threads: int
    device: str | None


def place(wishes: Wishes, machines: Sequence[Machine]) -> Placement:
    """Raises InputError where Ray would wait for ever for room."""
    gpus = sum(machine.gpus for machine in machines)
    device = wishes.device
    if wishes.gpu_share and device in ("cpu", "mps"):
        raise InputError(f"--gpu-share is for CUDA, and CLOZEBOT_DEVICE is {device}. Drop one of them.")
    if wishes.gpu_share == 0:
        device = "mps" if device == "mps" else "cpu"
    elif wishes.gpu_share or (gpus and not device):
        device = "cuda"

    if device == "cuda":
        if not gpus:
            raise InputError("Ray finds no GPU. Check the driver, or drop --gpu-share and CLOZEBOT_DEVICE.")
        replicas, hosts = wishes.replicas or gpus, [machine for machine in machines if machine.gpus]
        sharing = math.ceil(replicas / gpus)
        share = wishes.gpu_share or _RAY_UNITS // sharing / _RAY_UNITS
        if share * sharing > 1:
            raise InputError(f"{replicas} replicas at --gpu-share {share:g} do not fit on {gpus} GPU(s). Lower one.")
    else:
        if not (hosts := [machine for machine in machines if machine.cpus]):
            raise InputError("No machine of the Ray cluster offers a CPU. Add a worker.")
        replicas, share = wishes.replicas or len(hosts), 0
    threads = min(machine.cpus for machine in hosts) // math.ceil(replicas / len(hosts))
    return Placement(replicas, share, wishes.threads or max(threads, 1), device)
