"""Importing large libraries from several threads."""

import threading
from importlib import import_module

importing = threading.RLock()
"""Held while torch, transformers or spaCy may be imported. Two threads that enter them at once get an ImportError."""


def import_alone(module: str) -> None:
    with importing:
        import_module(module)
