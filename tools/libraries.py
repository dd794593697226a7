"""Importing large libraries: from several threads, and with the settings that they read only then."""

import os
import threading
from importlib import import_module

# By default an idle thread of torch's spins for milliseconds, on the core that its partner is waiting for. Beside one
# busy program, that makes a test take over ten times as long. spaCy imports torch too, so this cannot wait.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")

importing = threading.RLock()
"""Held while torch, transformers or spaCy may be imported. Two threads that enter them at once get an ImportError."""


def import_alone(module: str) -> None:
    with importing:
        import_module(module)
