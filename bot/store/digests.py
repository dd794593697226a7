"""Telling that two tests are on one passage."""

import hashlib
import re

from clozebot.tools.cloze import ClozeTest


def passage_digest(content: str) -> str:
    """Of a test as JSON. Digests are stored, so a change here needs a migration."""
    words = re.findall(r"\w+", ClozeTest.model_validate_json(content).passage.casefold())
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:16]
