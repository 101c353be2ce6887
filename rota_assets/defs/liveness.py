"""Detect this project's runs whose process was killed, which Dagster would leave STARTED indefinitely.

A run's process holds a file lock, and then tags the run with its host and project directory. The operating system
releases the lock when the process exits, so a free lock proves the exit. A pid would not, because pids are reused.
"""

import socket
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

OWNER_TAG = "rota/owner"
_held_locks: dict[str, object] = {}  # by run id; a lock is released when it is garbage-collected


def format_owner(project_root: Path) -> str:
    """Return the owner tag of the runs of `project_root` on this host."""
    return f"{socket.gethostname()}:{project_root.resolve()}"


def acquire_run_lock(instance: dg.DagsterInstance, run_id: str) -> None:
    """Hold the lock of `run_id` in `instance` until this process exits."""
    _held_locks[run_id] = FileLock(_get_lock_directory(instance) / run_id, thread_local=False).acquire()


def register_run(instance: dg.DagsterInstance, run_id: str, project_root: Path) -> None:
    """Record in `instance` that this process executes `run_id` for `project_root`."""
    if run_id not in _held_locks:
        acquire_run_lock(instance, run_id)
        instance.add_run_tags(run_id, {OWNER_TAG: format_owner(project_root)})


def fail_dead_runs(instance: dg.DagsterInstance, project_root: Path) -> list[str]:
    """Fail each unfinished run in `instance` that `project_root` owns and whose lock is free, and return their ids."""
    owner, failed_run_ids = format_owner(project_root), []
    for lock_path in sorted(_get_lock_directory(instance).glob("[!.]*")):
        with suppress(Timeout), FileLock(lock_path, blocking=False):
            # Read after acquiring the lock, so that a run that has just finished keeps its status.
            run = instance.get_run_by_id(lock_path.name)
            if run and not run.is_finished:
                if run.tags.get(OWNER_TAG) != owner:
                    continue
                instance.report_run_failed(run, "The run's process has exited. The next build reuses cached shards.")
                failed_run_ids.append(run.run_id)
            lock_path.unlink(missing_ok=True)
    return failed_run_ids


def _get_lock_directory(instance: dg.DagsterInstance) -> Path:
    """In the instance's storage, because deleting the project's cache must not delete the locks."""
    return Path(instance.storage_directory()) / "rota_run_locks"
