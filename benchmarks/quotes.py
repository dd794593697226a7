"""Whether a clue holds what a blind reader quoted."""

import re

_MIN_SHARE_OF_A_PARAPHRASE = 0.75


def holds_quote(clue: str, quote: str, passage: str) -> bool:
    """Readers join pieces with dots or semicolons, and one whole piece is enough. Some reword what they quote."""
    pieces = [_words(piece) for piece in re.split(r"\.\.\.|…|;", quote)]
    verbatim = [
        piece for piece in pieces if len(piece.split()) >= min(2, len(quote.split())) and piece in _words(passage)
    ]
    if verbatim:
        return any(piece in _words(clue) for piece in verbatim)
    quoted = set(_words(quote).split())
    return bool(quoted) and len(quoted & set(_words(clue).split())) >= _MIN_SHARE_OF_A_PARAPHRASE * len(quoted)


def _words(text: str) -> str:
    return f" {' '.join(re.findall('[a-z0-9]+', text.lower()))} "
