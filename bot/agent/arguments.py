"""Types for the tools' arguments.

Small models fill in whatever they can, and misread unions, so each argument has one type and a way to say "none".
"""

from pydantic import WithJsonSchema


def text(description: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "description": f"{description}, or none"})


def whole_number(description: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "integer", "description": description})


def given(value: str | None) -> str:
    return "" if value is None or value.strip().lower() in ("none", "any") else value.strip()
