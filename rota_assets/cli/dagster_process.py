"""Run a Dagster command in a process group of its own, which ends with this process.

On Ctrl-C `dagster dev` exits with status 0, and its subprocesses print tracebacks or outlive it if they are starting.
"""

import os
import runpy
import signal
import subprocess
import sys
import time
from contextlib import suppress
from threading import Thread
from typing import BinaryIO, TextIO

from .interrupts import CLEANUP_TIMEOUT_SECONDS, is_interrupted


def run_dagster(arguments: list[str], environment: dict[str, str]) -> int:
    """Run `dagster` with `arguments` and the variables in `environment`, and return 0 if it succeeds or else 1.

    Its output is relayed until it exits or this process is interrupted.
    """
    # Dagster's notice that `dg dev` supersedes this command does not apply to users of `rota dev`.
    command = [sys.executable, "-W", "ignore:Function `dev_command` is superseded", "-m", __name__, *arguments]
    process = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment | {"PYTHONUNBUFFERED": "1"},
        start_new_session=True,
    )
    relays = [
        Thread(target=_relay_output, args=streams, daemon=True)
        for streams in ((process.stdout, sys.stdout), (process.stderr, sys.stderr))
    ]
    try:
        for relay in relays:
            relay.start()
        return 0 if process.wait() == 0 else 1
    finally:
        deadline = time.monotonic() + CLEANUP_TIMEOUT_SECONDS - 1
        try:
            _signal_group(process, signal.SIGINT)
            for relay in relays:  # the pipes close when the group's last process exits
                relay.join(deadline - time.monotonic())
        finally:
            _signal_group(process, signal.SIGKILL)


def _relay_output(source: BinaryIO, target: TextIO) -> None:
    for line in source:
        if not is_interrupted():
            with suppress(OSError):  # keep reading, or Dagster blocks on a full pipe
                print(line.decode(errors="replace"), end="", file=target, flush=True)


def _signal_group(process: subprocess.Popen[bytes], signal_number: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal_number)


def _kill_group_when_parent_exits() -> None:
    """Standard input is a pipe from the parent, so it reaches end-of-file even after `kill -9`."""
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    Thread(target=_kill_group_when_parent_exits, daemon=True).start()
    runpy.run_module("dagster", run_name="__main__", alter_sys=True)
