"""Where the neural models run."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Backend:
    """A `clozebot backend` server."""

    url: str
    token: str = field(default="", repr=False)


Device = str | Backend | None
"""A torch device's name, a server, or None for the best device of this machine."""
