"""The local pool never blocks on a worker that has died."""

import os
import signal
import time
from contextlib import closing
from multiprocessing.connection import Connection

import pytest

from rota_assets.core.errors import InputError, RotaError
from rota_assets.pipeline.execution.pool import ProcessPool
from tests.support.projects import wait_until


@pytest.fixture
def pool():
    with closing(ProcessPool(2)) as pool:
        yield pool


def send_partial_reply(pid_path):
    """Send the reply's length and half of its bytes, write this process's id to `pid_path`, and block."""

    def send_half(pipe, data):
        os.write(pipe.fileno(), data[: max(4, len(data) // 2)])
        if len(data) > 4:
            pid_path.write_text(str(os.getpid()))
            signal.pause()

    Connection._send = send_half
    return bytes(20_000)


def start_blocked_call(pool, pid_path):
    future = pool.submit_call(send_partial_reply, pid_path)
    return future, int(wait_until(lambda: pid_path.exists() and pid_path.read_text(), interval_seconds=0.01))


def test_worker_killed_during_a_reply(pool, tmp_path):
    future, worker_pid = start_blocked_call(pool, tmp_path / "pid")
    assert pool.submit_call(pow, 2, 5).result(60) == 32
    os.kill(worker_pid, signal.SIGKILL)
    with pytest.raises(RotaError, match="a worker process died"):
        future.result(60)


def test_close_fails_unfinished_calls(pool, tmp_path):
    future, worker_pid = start_blocked_call(pool, tmp_path / "pid")
    futures = [future, *(pool.submit_call(time.sleep, 600) for _ in range(3))]
    pool.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker_pid, 0)
    assert all(isinstance(future.exception(60), RotaError) for future in futures)


def raise_input_error():
    raise InputError("unknown setting")


def test_error_keeps_type_and_traceback(pool):
    error = pool.submit_call(raise_input_error).exception(60)
    assert (type(error), str(error)) == (InputError, "unknown setting")
    assert "in raise_input_error" in error.__notes__[0]


def test_unpicklable_call_fails_alone(pool):
    assert "pickle" in str(pool.submit_call(sum, (number for number in range(3))).exception(60))
    assert pool.submit_call(sum, range(3)).result(60) == 3


def wait_for_second_worker(pid_directory):
    (pid_directory / str(os.getpid())).touch()
    wait_until(lambda: len(list(pid_directory.iterdir())) >= 2, interval_seconds=0.01)
    return os.getpid()


def test_workers_start_on_demand(pool, tmp_path):
    """Sequential calls use one worker, and concurrent calls use no more than the pool's size."""
    assert len({pool.submit_call(os.getpid).result(60) for _ in range(5)}) == 1
    futures = [pool.submit_call(wait_for_second_worker, tmp_path) for _ in range(8)]
    assert len({future.result(60) for future in futures}) == 2
