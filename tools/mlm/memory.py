"""Process-wide settings that keep passes on a CPU quick, and their memory level."""

import ctypes
import os
import platform

# mallopt's parameters, from glibc's malloc.h.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 2**20
# One batch needs about a dozen, and the next has another shape. At the default of 1,024 they grow past 1 GB.
_KEPT_KERNELS = 48


def prepare_for_cpu() -> None:
    """The kernel caches read their sizes at the first pass in the process."""
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, str(_KEPT_KERNELS))
    if _has_glibc():
        # It would hand each large tensor back to the system, and faulting them in again takes up to 40% of a pass.
        for parameter, megabytes in {_MMAP_THRESHOLD: 32, _TRIM_THRESHOLD: 128, _TOP_PAD: 64}.items():
            ctypes.CDLL(None).mallopt(parameter, megabytes * _MEGABYTE)


def release_freed_memory() -> None:
    """Loading leaves holes that are too small for a pass to use."""
    if _has_glibc():
        ctypes.CDLL(None).malloc_trim(0)


def _has_glibc() -> bool:
    return platform.libc_ver()[0] == "glibc"
