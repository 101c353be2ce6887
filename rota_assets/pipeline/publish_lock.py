"""Order a project's writes to an environment's `latest`, so that an older build never overwrites a newer one.

A build writes only while it holds the environment's lock and its plan still matches the files on disk. A build of a
later edit therefore either writes after it, or has made it fail that comparison.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from ..core.errors import RotaError
from .execution.fingerprints import LOADED_SOURCES
from .plan import SHARED_CODE, Plan

_PROGRESS_INTERVAL_SECONDS = 10


@contextmanager
def lock_current_plan(plan: Plan, log: Callable[[str], None]) -> Iterator[Plan]:
    """Hold the environment's lock and yield `plan` as read again. Raise `RotaError` if `plan` is outdated.

    `log` receives a line periodically while another build holds the lock.
    """
    with _acquire_lock(FileLock(plan.project.work_directory.root / "locks" / plan.name), log):
        current_plan = Plan(plan.project, plan.name)
        if changes := _list_changes(plan, current_plan):
            raise RotaError(
                f"refused: nothing was published, because this changed after the build started: {'; '.join(changes)}. "
                "Build again; cached shards are reused"
            )
        yield current_plan


def _acquire_lock(lock: FileLock, log: Callable[[str], None]) -> AbstractContextManager[object]:
    timeout_seconds = 0
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout_seconds)
        log(f"waiting for another build to finish publishing; it holds {lock.lock_file}")
        timeout_seconds = _PROGRESS_INTERVAL_SECONDS


def _list_changes(plan: Plan, current_plan: Plan) -> list[str]:
    inputs = plan.inputs["version"]
    changes = [name for name, value in current_plan.inputs["version"].items() if inputs.get(name) != value]
    # Both plans hash the code that this process loaded, so the code on disk needs its own comparison.
    current_sources = LOADED_SOURCES.read_again()
    return changes + [
        f"the code or libraries of {code.modules[0]}"
        for code in (plan.generate_code, *SHARED_CODE)
        if current_sources.hash_code(code) != LOADED_SOURCES.hash_code(code)
    ]
