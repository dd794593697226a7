"""Refusals that several commands share."""

from clozebot.tools.errors import InputError


def not_yours() -> InputError:
    """One answer for what is gone and what is someone else's, so that a guess learns nothing."""
    return InputError("That button is not yours, or it is out of date.")


def found[T](thing: T | None) -> T:
    if thing is None:
        raise not_yours()
    return thing
