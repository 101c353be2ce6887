"""Explain to a model why its text is not valid JSON."""

import json
import re

_INCOMPLETE_TOKEN = re.compile(r'(?:"(?:[^"\\]|\\.)*+\\?|[\w.+-]*+)\s*+(?:```\s*+)?')


def describe_json_error(error: ValueError | RecursionError) -> str:
    """Return the line, column and cause of `error` as a predicate, such as "is not valid JSON at line 1, ..."."""
    if not isinstance(error, json.JSONDecodeError):
        return "is nested too deeply" if isinstance(error, RecursionError) else "holds a number with too many digits"
    location = f"line {error.lineno}, column {error.colno}"
    if error.pos and error.msg != "Extra data" and _INCOMPLETE_TOKEN.fullmatch(error.doc, error.pos):
        return f"is truncated at {location}: the text ends before the JSON is complete"
    return f"is not valid JSON at {location}: {error.msg.removesuffix(' at').removesuffix(' starting')}"
