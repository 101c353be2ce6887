"""Record the version that a plan produced, so that a build with no changes starts no Dagster run."""

from collections.abc import Callable
from typing import NamedTuple, Self

from ..store.format import Entry
from ..store.publish import reuse_version
from ..store.version import Version
from .plan import Plan
from .publish_lock import lock_current_plan


class BuildResult(NamedTuple):
    """The result of one environment's build. Its fields are the keys of `rota build --json`."""

    name: str
    number: int
    digest: str
    tasks: int
    dropped: int  # the number of dropped seeds
    new: bool
    pin: str
    solved: int  # the number of seeds that this build solved
    cached: int  # the number of seeds whose references it reused

    @classmethod
    def from_entry(cls, entry: Entry, dropped_count: int, *, is_new: bool) -> Self:
        """Describe a build that solved nothing, dropped `dropped_count` seeds and gave `entry`.

        `is_new` tells whether the build published `entry`.
        """
        seed_count = entry.tasks + dropped_count
        return cls(entry.name, entry.number, entry.digest, entry.tasks, dropped_count, is_new, entry.pin, 0, seed_count)


def record_build(plan: Plan, digest: str) -> None:
    """Record that `plan` produced the version with `digest`."""
    plan.project.work_directory.write_file(f"built/{plan.name}", f"{plan.compute_hash()} {digest}".encode())


def reuse_last_build(plan: Plan, log: Callable[[str], None]) -> BuildResult | None:
    """Return the recorded version of `plan`, after checking its hashes and pointing `latest` at it.

    Return None if the plan has changed or the store no longer has the version. `log` reports a wait for the lock.
    """
    record = plan.project.work_directory.read_file(f"built/{plan.name}") or b""
    plan_hash, _, digest = record.decode(errors="replace").partition(" ")
    if plan_hash != plan.compute_hash():
        return None
    store = plan.project.open_store()
    with lock_current_plan(plan, log):
        entry = reuse_version(store, plan.name, digest)
    if entry is None:
        return None
    return BuildResult.from_entry(entry, sum(Version(store, entry).manifest.dropped.values()), is_new=False)
