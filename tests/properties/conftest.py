"""The same few examples on every run. `--hypothesis-profile thorough --hypothesis-seed N` tries many others."""

import tempfile
from pathlib import Path

from hypothesis import HealthCheck, configuration, settings

configuration.set_hypothesis_home_dir(Path(tempfile.gettempdir()) / "clozebot-hypothesis")
settings.register_profile(
    "seeded", max_examples=80, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000, derandomize=False)
settings.load_profile("seeded")
