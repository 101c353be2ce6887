"""Generate the tasks of one shard from an author's own ward."""

from typing import Any

from ...families.base_ward import create_base_family
from ...world.task import decode_task
from .generate import generate_rows


def compute_rows(ward_json: str, settings: dict[str, Any], salt: str, split: str, seeds: range) -> list[dict[str, Any]]:
    """Return a task for each of the `seeds` of `split`, from the prepared `ward_json` with `settings` and `salt`."""
    return generate_rows(create_base_family(decode_task(ward_json)), settings, salt, split, seeds)
