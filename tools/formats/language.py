"""Tells English from other languages."""

import re

# A third of ordinary English, and a few in a hundred words of any other language.
_COMMON_WORDS = frozenset(
    """the and of to that it he she they you we his her their him them was were is are be been have has had not with
    for on at by from this but said would will there what when which who can could about out up one all my your
    """.split()
)
_SURE_SHARE = 0.22
_BYTES_PER_WORD = 7


def is_english(text: str) -> bool:
    """The language model takes most of a second to load, so it is asked only where the commonest words leave doubt."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    length = max(len(words), len(text.encode()) / _BYTES_PER_WORD)  # Chinese has few words between its spaces
    if sum(word in _COMMON_WORDS for word in words) > _SURE_SHARE * length:
        return True

    import py3langid

    return bool(py3langid.classify(text)[0] == "en")
