"""Figures as they stand in the docs."""

from collections.abc import Iterable, Sequence


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (head, *rows))
    return "\n".join([first, "|---" * len(head) + "|", *rest])


def duration(seconds: float) -> str:
    if seconds < 0.0995:
        return f"{1_000 * seconds:.2g} ms"
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
