"""Read a tool call's arguments in the forms that model servers deliver."""

import json
from functools import cache
from typing import Any, get_args, get_origin

import msgspec
from msgspec import Struct

from ..core.errors import quote_value
from ..core.limits import MAX_EPISODE_BYTES
from .json_errors import describe_json_error
from .tools import RefusalError

# Servers that parse XML-style calls give each value as text, and models also write Python's None.
_NULL_TEXTS = frozenset(("null", "none", ""))


def is_null_text(value: object) -> bool:
    """Return whether `value` is a string that denotes null."""
    return isinstance(value, str) and value.strip().lower() in _NULL_TEXTS


def copy_for_log(arguments: object, revision: int) -> Any:
    """Return a copy of `arguments` in plain JSON values, on which a replay acts as the call did.

    Arguments that have no such copy become text that every tool refuses. `revision` is `Play.revision`.
    """
    if isinstance(arguments, str | bytes) and len(arguments) > MAX_EPISODE_BYTES:
        return "arguments past the size limit"
    try:
        if isinstance(arguments, str | bytes):
            arguments = json.loads(arguments or "{}")
        while revision > 1 and isinstance(arguments, str):  # some servers encode the JSON text a second time
            arguments = json.loads(arguments)
        return msgspec.json.decode(msgspec.json.encode({} if arguments is None else arguments))
    except ValueError, TypeError, RecursionError, msgspec.MsgspecError:
        if revision == 1 or not isinstance(arguments, str | bytes):
            return "arguments that are not JSON"
    # The text is kept for the refusal to locate its error. The log must encode as UTF-8.
    encoded = arguments if isinstance(arguments, bytes) else arguments.encode(errors="backslashreplace")
    return encoded.decode(errors="replace")


def parse_arguments(arguments: Any, argument_type: type[Struct], revision: int) -> dict[str, Any]:
    """Return a value for each field of `argument_type`, or raise RefusalError with the cause.

    Play `revision` 1 reads no JSON text inside `arguments`, since that would change the replays of stored versions.
    """
    if revision > 1:
        arguments = _decode_texts(arguments, argument_type)
    if isinstance(arguments, dict):  # strict mode makes a model send null for each argument that it leaves out
        arguments = {key: value for key, value in arguments.items() if value is not None}
    try:
        return msgspec.structs.asdict(msgspec.convert(arguments, argument_type, strict=False))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RefusalError(ascii(str(error)[:300])[1:-1]) from None


def _decode_texts(arguments: Any, argument_type: type[Struct]) -> dict[str, Any]:
    arguments = {} if is_null_text(arguments) else _decode_container(arguments, "the text of the arguments")
    if not isinstance(arguments, dict):
        raise RefusalError(f"the arguments must be a JSON object, not {quote_value(arguments)}.")
    decoded = {key: None if is_null_text(value) else value for key, value in arguments.items()}
    for name, has_object_items in _get_list_fields(argument_type).items():
        value = decoded[name] = _decode_container(decoded.get(name), f"the text of `{name}`")
        if has_object_items and isinstance(value, list):
            decoded[name] = [
                _decode_container(item, f"entry {number} of `{name}`") for number, item in enumerate(value, 1)
            ]
    return decoded


def _decode_container(value: Any, subject: str) -> Any:
    """Decode `value` if it is the JSON text of a list or an object."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError) as error:
        raise RefusalError(f"{subject} {describe_json_error(error)}.") from None


@cache
def _get_list_fields(argument_type: type[Struct]) -> dict[str, bool]:
    """For each field that takes a list, whether its items are objects."""
    return {
        field.name: get_args(option) != (str,)
        for field in msgspec.structs.fields(argument_type)
        for option in (field.type, *get_args(field.type))
        if get_origin(option) is list
    }
