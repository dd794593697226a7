"""The machine that the figures are of."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil
from benchmarks.speed.measuring import device

_CPU_INFO = Path("/proc/cpuinfo")
_EXTENSIONS = ("avx2", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8")


def hardware() -> str:
    info = _CPU_INFO.read_text() if _CPU_INFO.exists() else ""
    name = found[1] if (found := re.search(r"model name\s*: (.+)", info)) else platform.machine()
    extensions = ", ".join(extension for extension in _EXTENSIONS if extension in info.split())
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (
        f"{cores} cores of {name}{f' ({extensions})' if extensions else ''}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, Python {platform.python_version()}, "
        f"torch {version('torch')}. The models run on `{device()}`, and the plain pass on the CPU."
    )
