"""Execute jobs in this process, in a local process pool or on a Dask cluster."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...core.errors import InputError, RotaError
from .fingerprints import LOADED_SOURCES, CodeScope
from .pool import ProcessPool

if TYPE_CHECKING:
    from .cluster import Cluster

type Rows = list[dict[str, Any]]


def run_job(code: CodeScope, expected_hash: str, arguments: tuple[object, ...]) -> Rows:
    """Call `compute_rows` of the first module of `code` with `arguments`.

    A worker imports from its own disk, and its result is cached under the builder's `expected_hash` of `code`, so it
    raises `RotaError` if its own hash differs.
    """
    with redirect_stdout(sys.stderr):  # a plug-in's output must not corrupt a command's JSON
        return _import_job_function(code, expected_hash)(*arguments)


@cache
def _import_job_function(code: CodeScope, expected_hash: str) -> Callable[..., Rows]:
    if LOADED_SOURCES.hash_code(code) != expected_hash:
        raise RotaError(
            f"refused: a worker has other code or libraries for {code.modules[0]} than this build. "
            "Build again after an edit; on a cluster, install the same on every worker and restart it"
        )
    modules = [import_module(module) for module in code.modules]
    LOADED_SOURCES.require_unedited(code)
    return modules[0].compute_rows  # type: ignore[no-any-return]


class WorkerPool:
    """The workers of one command or run. No process or connection starts before the first job.

    Parameters
    ----------
    count
        The number of concurrent jobs. 0 means one for each core, or for each thread of the cluster.
    dask_address
        The address of a Dask scheduler. If it is empty, jobs run on this machine.
    log
        Receives the messages about the cluster's availability.
    """

    def __init__(self, count: int = 0, dask_address: str = "", log: Callable[[str], None] = lambda line: None) -> None:
        self._count, self._dask_address, self._log = count, dask_address, log
        self._executor: ProcessPool | Cluster | None = None

    @property
    def count(self) -> int:
        """The number of jobs that can run concurrently."""
        if self._executor and not isinstance(self._executor, ProcessPool):
            return self._count or max(2, self._executor.thread_count)
        return self._count or os.process_cpu_count() or 1

    def submit_job(self, code: CodeScope, arguments: tuple[object, ...]) -> Future[Rows]:
        """Start the job module of `code` with `arguments`. With one local worker, it runs before this returns."""
        if self.count == 1 and not self._dask_address:
            future: Future[Rows] = Future()
            future.set_result(run_job(code, LOADED_SOURCES.hash_code(code), arguments))
            return future
        self._executor = self._executor or (self._connect_cluster() if self._dask_address else ProcessPool(self.count))
        return self._executor.submit_call(run_job, code, LOADED_SOURCES.hash_code(code), arguments)

    def map_jobs[K](self, jobs: Iterable[tuple[K, CodeScope, tuple[object, ...]]]) -> Iterator[tuple[K, Rows]]:
        """Run `jobs`, each a key, the code and its arguments, and yield each key and result in order of completion."""
        running_keys: dict[Future[Rows], K] = {}

        def collect_results(max_running_count: int) -> Iterator[tuple[K, Rows]]:
            while len(running_keys) > max_running_count or any(map(Future.done, running_keys)):
                for future in wait(running_keys, return_when=FIRST_COMPLETED).done:
                    yield running_keys.pop(future), future.result()

        for key, code, arguments in jobs:
            running_keys[self.submit_job(code, arguments)] = key
            # Two jobs for each worker keep it busy. More would only hold memory and unsaved results.
            yield from collect_results(2 * self.count)
        yield from collect_results(0)

    def close(self) -> None:
        """Stop the workers without waiting for their jobs."""
        if self._executor:
            self._executor.close()

    def _connect_cluster(self) -> Cluster:
        try:
            from .cluster import Cluster
        except ImportError:
            raise InputError("building on a cluster needs Dask: install rota-assets with its `dask` extra") from None
        return Cluster(self._dask_address, self._log)
