"""Short text that one user types and another reads."""


def printable(line: str) -> str:
    """With a space for each control character, since dropping one could join underscores into a gap."""
    return "".join(character if character.isprintable() else " " for character in line)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
