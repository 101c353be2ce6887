"""The errors that users see. Each message is complete without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class RotaError(Exception):
    """An operation failed or gave a negative result. Commands exit with status 1."""


class InputError(RotaError, ValueError):
    """A file, pin or argument is invalid. Commands exit with status 2."""


def quote_value(value: object) -> str:
    """Return a short, printable form of `value`, which a user or an agent wrote."""
    if isinstance(value, str):
        return repr(value[:60] + "…" * (len(value) > 60))
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return "a huge number" if abs(value) > 10**18 else repr(value)
    return "a list" if isinstance(value, list | tuple) else "an object"


def describe_unknown(category: str, name: str, known_names: Iterable[str]) -> str:
    """Return a sentence that `name` is not a known `category`, with the closest match among `known_names`."""
    choices = list(known_names)
    sentence = f"unknown {category} {quote_value(name)}"
    if matches := get_close_matches(name[:100], choices, n=1):
        return f"{sentence}; did you mean {matches[0]!r}?"
    if not choices:
        return f"{sentence}; there are none"
    return f"{sentence}; choose from {', '.join(choices[:12])}{', …' * (len(choices) > 12)}"
