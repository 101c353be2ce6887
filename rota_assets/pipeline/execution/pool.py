"""A pool of local worker processes, any of which may be killed at any time.

The workers of `ProcessPoolExecutor` and of loky share one result pipe, so both block indefinitely when a worker dies
while it writes a result, and their workers outlive a killed parent. Here each worker has its own pipe, which closes
when either end exits.
"""

import multiprocessing
import os
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import LifoQueue
from threading import Lock, Thread
from typing import Any

from ...core.errors import RotaError

_SPAWN = multiprocessing.get_context("spawn")  # a fork after polars has run hangs
_WORKER_DIED_MESSAGE = "a worker process died; run the command again. A build resumes from the finished shards"


class ProcessPool:
    """Up to `size` worker processes. A worker starts only when all the others are busy."""

    def __init__(self, size: int) -> None:
        self._processes: list[BaseProcess] = []
        self._start_lock, self._is_closed = Lock(), False
        # None represents a worker that has not started. In LIFO order, the started ones are used first.
        self._idle_pipes: LifoQueue[Connection | None] = LifoQueue()
        for _ in range(size):
            self._idle_pipes.put(None)

    def submit_call[T](self, function: Callable[..., T], /, *arguments: object) -> Future[T]:
        """Call `function` with `arguments` in a worker. Each unfinished call occupies a thread."""
        future: Future[T] = Future()
        Thread(target=self._dispatch_call, args=(future, (function, arguments)), daemon=True).start()
        return future

    def close(self) -> None:
        """Kill the workers. It waits for no thread, because Ctrl-C can leave a future's lock held."""
        with self._start_lock:
            self._is_closed = True
        for process in self._processes:
            process.kill()
        for process in self._processes:
            process.join()

    def _start_worker(self) -> Connection:
        """Runs outside the main thread, where no `KeyboardInterrupt` can leave a process partly started."""
        # The worker inherits this thread's mask, so Ctrl-C cannot raise in it while its interpreter starts.
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        parent_end, worker_end = _SPAWN.Pipe()
        with worker_end, self._start_lock:
            if not self._is_closed:
                process = _SPAWN.Process(target=_serve_calls, args=(worker_end,))
                process.start()
                self._processes.append(process)
        return parent_end

    def _dispatch_call(self, future: Future[Any], call: object) -> None:
        pipe, result = self._idle_pipes.get(), None
        try:
            pipe = pipe or self._start_worker()
            pipe.send(call)
            result, error = pipe.recv()
        except (EOFError, OSError) as os_error:
            error = RotaError(_WORKER_DIED_MESSAGE if pipe else f"a worker process failed to start: {os_error}")
        except Exception as pickling_error:
            error = pickling_error
        self._idle_pipes.put(pipe)
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)


def _serve_calls(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has exited
        while True:
            pipe.send(_execute_call(*pipe.recv()))


def _execute_call(function: Callable[..., object], arguments: tuple[object, ...]) -> tuple[object, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:
        error.add_note(f"In the worker:\n{traceback.format_exc()}")  # pickling drops the traceback
        return None, error


def _exit_with_parent() -> None:
    """Runs in a thread, so that it works during a long solve and after `kill -9`."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
