"""Generate the tasks of one shard."""

from typing import Any

from ...core.errors import RotaError
from ...families.family import Family
from ...families.registry import load_family
from .rows import build_task_row


def compute_rows(name: str, settings: dict[str, Any], salt: str, split: str, seeds: range) -> list[dict[str, Any]]:
    """Return a task for each of the `seeds` of `split`, from the family `name` with its `settings` and `salt`."""
    return generate_rows(load_family(name), settings, salt, split, seeds)


def generate_rows(
    family: Family[Any], settings: dict[str, Any], salt: str, split: str, seeds: range
) -> list[dict[str, Any]]:
    """Return the row of each of the `seeds` of `split`, from `family` with its `settings` and `salt`."""
    parsed_settings, rows = family.parse_knobs(settings), []
    for seed in seeds:
        try:
            rows.append(build_task_row(family.generate_task(parsed_settings, split, seed, salt), split, seed))
        except ValueError as error:
            raise RotaError(
                f"the {family.name} family made an unusable task from {split} seed {seed}: {error}"
            ) from error
    return rows
