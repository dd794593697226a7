"""Text as the models know it best."""

import re

_PLAIN_PUNCTUATION = str.maketrans("‘’‚´`“”„«»", "'''''\"\"\"\"\"")
_WRAP = re.compile(r"(?<!\n)\n(?!\n)")


def plain_for_models(text: str) -> str:
    """Straight quotes and no wrapped lines. One character for one, so that offsets hold for the text as typed."""
    return _WRAP.sub(" ", text.translate(_PLAIN_PUNCTUATION))
