"""Load the version, the task ids and the prompts that an adapter gives to its framework."""

import os

from ..core.errors import InputError
from ..environment import Environment, load

type PinOrEnvironment = str | Environment
type StoreLocation = str | os.PathLike[str] | None


def resolve_environment(
    pin: PinOrEnvironment, store: StoreLocation = None, *, allow_withdrawn: bool = False
) -> Environment:
    """Return `pin` if it is already an environment, and otherwise call `load` with `store` and `allow_withdrawn`."""
    return load(pin, store, allow_withdrawn=allow_withdrawn) if isinstance(pin, str) else pin


def get_store_location(env: Environment) -> str:
    """Return the store of `env` as a URL or an absolute path, which is valid in any working directory."""
    location = env.version.store.storage.get_location()
    return location if "://" in location else os.path.abspath(location)  # noqa: PTH100


def require_task_ids(env: Environment, split: str, levels: list[int] | None = None) -> list[str]:
    """Return the sorted task ids in `split` of `env`, of `levels` or of any. Raise InputError if one has no task."""
    task_ids: set[str] = set()
    for level in levels or (None,):
        if not (level_ids := env.task_ids(split, level=level)):
            subject = "tasks" if level is None else f"tasks of level {level}"
            raise InputError(f"{env.name}@{env.number} has no {subject} in its split {split!r}")
        task_ids.update(level_ids)
    return sorted(task_ids)


def build_initial_prompt(env: Environment, task_id: str, single_turn: bool) -> str:
    """Return the first message for `task_id` in `env`: the whole task if `single_turn`, or else the instructions."""
    return env.prompt(task_id) if single_turn else env.start(task_id).instructions
