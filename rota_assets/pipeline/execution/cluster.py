"""Run jobs on a Dask cluster, and fail them when it is unavailable: Dask itself would wait indefinitely."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import Any

from distributed import Client, KilledWorker

from ...core.errors import InputError, RotaError, quote_value

_DEFAULT_TIMEOUT_SECONDS = 120
_CONNECT_TIMEOUT_SECONDS = 15
_REQUEST_TIMEOUT_SECONDS = 3
_POLL_INTERVAL_SECONDS = 0.5
_PROGRESS_INTERVAL_SECONDS = 10
_DISCONNECTED_MESSAGE = (
    "the Dask scheduler at {} closed the connection or cancelled a job. Build again; cached shards are reused"
)

# Closing a client while it reconnects cancels that task, which Dask logs with a traceback.
logging.getLogger("distributed.client").addFilter(
    lambda record: not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)
)


class _Client(Client):
    """`Client` applies no timeout to the handshake, so it hangs on a port that accepts and never replies."""

    def start(self, **options: Any) -> None:
        super().start(callback_timeout=options["timeout"], **options)  # type: ignore[no-untyped-call]


class Cluster:
    """A connection to the Dask scheduler at `address`, which reports to `log` while the cluster is unavailable.

    Jobs are submitted even while there is no worker, because an adaptive cluster starts workers only for jobs.
    """

    def __init__(self, address: str, log: Callable[[str], None]) -> None:
        self._address, self._log, self._timeout_seconds = address, log, _read_timeout_seconds()
        connect_timeout = min(_CONNECT_TIMEOUT_SECONDS, self._timeout_seconds)
        log(f"connecting to the Dask scheduler at {address} (timeout {connect_timeout} s)")
        try:
            client: Any = _Client(address, timeout=connect_timeout, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {str(error) or 'timed out'}") from None
        self._client, self._executor = client, client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._closed = Event()
        self.thread_count = 0  # of the running workers, at the last poll
        self._poll_scheduler()
        Thread(target=self._watch_availability, daemon=True).start()

    def submit_call[T](self, function: Callable[..., T], /, *arguments: object) -> Future[T]:
        """Call `function` with `arguments` on a worker."""
        if self._client.status != "running":
            raise RotaError(_DISCONNECTED_MESSAGE.format(self._address))
        future: Future[T] = Future()
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        self._executor.submit(function, *arguments).add_done_callback(partial(self._copy_outcome, future))
        return future

    def close(self) -> None:
        """Disconnect from the scheduler."""
        self._closed.set()
        with suppress(TimeoutError):  # an unresponsive scheduler must not replace the build's own error
            self._client.close(timeout=_REQUEST_TIMEOUT_SECONDS)

    def _copy_outcome(self, target: Future[Any], source: Future[Any]) -> None:
        with suppress(InvalidStateError):  # the timeout has already failed `target`
            if source.cancelled():
                target.set_exception(RotaError(_DISCONNECTED_MESSAGE.format(self._address)))
            elif isinstance(error := source.exception(), KilledWorker):
                target.set_exception(RotaError(f"each Dask worker that ran one of the jobs died: {error}"))
            elif error:
                target.set_exception(error)
            else:
                target.set_result(source.result())

    def _poll_scheduler(self) -> str | None:
        """Update `thread_count`, and return the reason why the cluster cannot run jobs, if there is one."""
        try:
            identity = self._client.sync(
                self._client.scheduler.identity, n_workers=-1, callback_timeout=_REQUEST_TIMEOUT_SECONDS
            )
        except Exception:  # a closed client raises several types, and the monitor thread must catch all of them
            return f"the Dask scheduler at {self._address} does not respond"
        workers = identity["workers"].values()
        self.thread_count = sum(worker["nthreads"] for worker in workers if worker["status"] == "running")
        return None if self.thread_count else f"the Dask scheduler at {self._address} has no running workers"

    def _watch_availability(self) -> None:
        available_at = next_progress_at = time.monotonic()
        while not self._closed.wait(_POLL_INTERVAL_SECONDS):
            problem = self._poll_scheduler() if self._pending else None
            now = time.monotonic()
            if problem is None:
                available_at = next_progress_at = now
            elif now >= next_progress_at:
                self._log(f"{problem}; waiting ({now - available_at:.0f} s, timeout {self._timeout_seconds} s)")
                next_progress_at = now + _PROGRESS_INTERVAL_SECONDS
            elif now - available_at >= self._timeout_seconds:
                self._fail_pending_jobs(problem)

    def _fail_pending_jobs(self, problem: str) -> None:
        message = (
            f"timed out after {self._timeout_seconds} s: {problem}. "
            "Restore the cluster or increase ROTA_DASK_TIMEOUT, and build again; cached shards are reused"
        )
        for future in self._pending.copy():
            with suppress(InvalidStateError):
                future.set_exception(RotaError(message))


def _read_timeout_seconds() -> int:
    value = os.environ.get("ROTA_DASK_TIMEOUT", "").strip() or str(_DEFAULT_TIMEOUT_SECONDS)
    if not (value.isdecimal() and len(value) <= 9 and int(value) > 0):
        raise InputError(f"ROTA_DASK_TIMEOUT is {quote_value(value)}; expected a positive integer number of seconds")
    return int(value)
