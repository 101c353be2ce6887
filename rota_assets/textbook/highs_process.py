"""Run HiGHS in a child process, which is killed at the timeout.

HiGHS does not check its time limit in every phase, and OR-Tools cannot interrupt it. The child comes from
`subprocess`, because `multiprocessing` refuses to start one from a Dask worker, which is a daemon process.
"""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from itertools import chain
from queue import Empty, SimpleQueue
from threading import Thread, Timer
from typing import IO, cast

from ..world.reference import Reference
from ..world.task import Task
from .confirmation import Verdict, iter_verdicts

# Starting a child costs more than solving a small task, so a child is reused. After a longer request it is ended,
# which releases the memory of the large model.
_MAX_SECONDS_FOR_REUSE = 2.0
_idle_children: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()


def run_highs(task: Task, record: Reference, timeout_seconds: float) -> tuple[Verdict, int | None]:
    """Check `record` for `task`. `timeout_seconds` covers starting the child, building the model and every solve.

    Return the child's last verdict, and the signal that ended it before the timeout, such as an out-of-memory kill.
    """
    start_time, child = time.monotonic(), _acquire_child()
    requests, replies = cast("IO[bytes]", child.stdin), cast("IO[bytes]", child.stdout)
    verdict, is_final, is_reusable = Verdict(), False, False
    timer = Timer(timeout_seconds, child.kill)
    timer.daemon = True
    try:
        timer.start()
        with suppress(BrokenPipeError, EOFError):  # the child has ended
            pickle.dump((task, record, timeout_seconds), requests)
            requests.flush()
            while (reply := pickle.load(replies)) is not None:
                verdict = reply
            is_final = True
        timer.cancel()
        elapsed_seconds = time.monotonic() - start_time
        is_reusable = is_final and elapsed_seconds < min(timeout_seconds, _MAX_SECONDS_FOR_REUSE)
    finally:
        timer.cancel()
        if is_reusable:
            _idle_children.put(child)
        else:
            _stop_child(child)
    if is_final or elapsed_seconds >= timeout_seconds:
        return verdict, None
    if child.returncode >= 0:
        raise RuntimeError(f"the HiGHS process for task {task.id} exited with status {child.returncode}")
    return verdict, -child.returncode


def _acquire_child() -> subprocess.Popen[bytes]:
    with suppress(Empty):
        while (child := _idle_children.get_nowait()).poll() is not None:
            _stop_child(child)
        return child
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # the same copy of this package
        start_new_session=True,  # Ctrl-C must reach only the parent, or the child would print a traceback
    )


def _stop_child(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.communicate()  # closes the pipes, and waits


def _serve_requests() -> None:
    requests: SimpleQueue[tuple[Task, Reference, float]] = SimpleQueue()
    reply_descriptor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's output must not be read as a reply

    def read_requests() -> None:
        """The input ends when the parent does, even after SIGKILL. HiGHS releases the GIL, so this thread runs."""
        with suppress(EOFError, pickle.UnpicklingError), open(0, "rb", closefd=False) as stream:
            while True:
                requests.put(pickle.load(stream))
        os._exit(0)

    Thread(target=read_requests, daemon=True).start()
    while True:
        for reply in chain(iter_verdicts(*requests.get()), [None]):  # None ends the replies to one request
            with suppress(BrokenPipeError):  # the parent has ended, and `read_requests` exits
                os.write(reply_descriptor, pickle.dumps(reply))


if __name__ == "__main__":
    _serve_requests()
