"""Keeping freed memory for the next layer."""

import ctypes
import platform

# mallopt's parameters, from glibc's malloc.h.
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 2**20


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, and faulting it in again takes up to 40% of a pass."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, megabytes in {_MMAP_THRESHOLD: 32, _TRIM_THRESHOLD: 128, _TOP_PAD: 64}.items():
            ctypes.CDLL(None).mallopt(parameter, megabytes * _MEGABYTE)
