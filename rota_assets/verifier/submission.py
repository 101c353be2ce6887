"""Convert a submission of any type to plain JSON values."""

import gc
import json
from typing import Any

import msgspec

from ..core.errors import quote_value
from ..core.limits import MAX_EPISODE_BYTES, MAX_EPISODE_DEPTH
from ..world.score import Finding
from .findings import build_gate_finding

_CONTAINER_TYPES = frozenset((dict, list, tuple))
_TOO_DEEP = build_gate_finding(
    "too_large", f"The episode is nested deeper than the limit of {MAX_EPISODE_DEPTH} levels."
)


def read_submission(submitted: object) -> dict[str, Any] | Finding:
    """Return `submitted` (JSON text or a Python object) as a dict, or a finding that says why it is unreadable."""
    try:
        if not isinstance(submitted, (bytes, str, bytearray)):
            episode = msgspec.to_builtins(submitted, str_keys=True, enc_hook=_convert_unknown_type)
        elif len(submitted) > MAX_EPISODE_BYTES:
            return build_gate_finding(
                "too_large", f"The episode is larger than the limit of {MAX_EPISODE_BYTES // 2**20} MiB."
            )
        else:
            episode = json.loads(submitted.removeprefix("\ufeff") if isinstance(submitted, str) else submitted)
    except RecursionError:
        return _TOO_DEEP
    except (ValueError, TypeError) as error:
        return build_gate_finding("unreadable", f"The episode is not JSON: {ascii(str(error)[:200])[1:-1]}.")
    if not isinstance(episode, dict):
        return build_gate_finding(
            "unreadable", f"The episode is {quote_value(episode)}, not an object with a task and a roster."
        )
    # The depth at which parsing fails differs between Python versions, so a fixed limit applies.
    # The validity check already bounds the roster's depth.
    return _TOO_DEEP if _exceeds_max_depth([part for key, part in episode.items() if key != "roster"]) else episode


def _convert_unknown_type(value: object) -> object:
    """Convert a NumPy array or scalar to its contents, and any other `value` to an empty object."""
    to_list = getattr(value, "tolist", None)
    return to_list() if callable(to_list) else {}


def _exceeds_max_depth(level: list[Any]) -> bool:
    for _ in range(MAX_EPISODE_DEPTH):
        containers = [value for value in level if type(value) in _CONTAINER_TYPES]
        if not containers:
            return False
        level = gc.get_referents(*containers)  # their items, collected in C
    return True
