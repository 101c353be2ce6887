"""Make Ctrl-C end any command with status 130, no traceback and no remaining child process.

The signal raises an exception in the main thread, so that `finally` blocks delete partial files. That exception is not
reliable: a finalizer discards it, an extension module converts it to another one, native code delays it, and Dagster
replaces the handler. So the signal is also recorded on the wakeup socket, which works with any handler, and the exit
status, the error output and a cleanup timeout depend on that record alone. SIGTERM is handled like SIGINT.
"""

import atexit
import io
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from select import select
from threading import Event, Thread, Timer
from typing import NoReturn

INTERRUPTED_STATUS = 130
CLEANUP_TIMEOUT_SECONDS = 5
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_cleanup_disabled = Event()
_wakeup_socket: socket.socket | None = None


def run_interruptibly(command: Callable[[], int]) -> NoReturn:
    """Call `command` and exit with its status, or with `INTERRUPTED_STATUS` if a signal arrives before exit."""
    status: int | None = None

    # Registered first, so it runs last. It skips module teardown, during which Python handles no signals.
    @atexit.register
    def exit_before_teardown() -> None:
        if status is not None:
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(INTERRUPTED_STATUS if is_interrupted() else status)

    try:
        _monitor_signals()
        status = command()
    except KeyboardInterrupt:
        _exit_interrupted()
    finally:
        _set_handler(_exit_interrupted)
        if status == INTERRUPTED_STATUS or is_interrupted():
            _exit_interrupted()
    sys.exit(status)


def is_interrupted() -> bool:
    """Return whether a signal has arrived. Its byte is never consumed, so thread timing cannot change the result."""
    with suppress(BlockingIOError):
        if _wakeup_socket:
            return any(number in _SIGNALS for number in _wakeup_socket.recv(256, socket.MSG_PEEK))
    return False


@contextmanager
def disable_cleanup() -> Iterator[None]:
    """Exit immediately on a signal. Use it around native code that delays the exception and needs no cleanup."""
    _cleanup_disabled.set()
    try:
        yield
    finally:
        _cleanup_disabled.clear()


class _FilteredStderr(io.TextIOWrapper):
    """Discards the tracebacks that libraries print because of the interrupt."""

    def write(self, text: str) -> int:
        return len(text) if is_interrupted() else super().write(text)


def _monitor_signals() -> None:
    global _wakeup_socket
    reader, writer = socket.socketpair()
    reader.setblocking(False)
    writer.setblocking(False)
    _wakeup_socket = reader
    signal.set_wakeup_fd(writer.detach())
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr = _FilteredStderr(sys.stderr.buffer, sys.stderr.encoding, sys.stderr.errors, line_buffering=True)
    _set_handler(_raise_interrupt)
    Thread(target=_enforce_cleanup_timeout, args=(reader,), daemon=True).start()


def _set_handler(handler: Callable[..., None]) -> None:
    for signal_number in _SIGNALS:
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # a shell starts background jobs with SIGINT ignored
            signal.signal(signal_number, handler)


def _raise_interrupt(*_: object) -> NoReturn:
    _discard_native_errors()
    raise KeyboardInterrupt


def _discard_native_errors() -> None:
    """Extension modules write to file descriptor 2 directly."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _enforce_cleanup_timeout(reader: socket.socket) -> None:
    while select([reader], [], []) and reader.recv(1, socket.MSG_PEEK)[0] not in _SIGNALS:
        reader.recv(1)
    _discard_native_errors()
    if not _cleanup_disabled.is_set():
        time.sleep(CLEANUP_TIMEOUT_SECONDS)
    _exit_interrupted()


def _exit_interrupted(*_: object) -> NoReturn:
    try:
        # The interrupt can leave an import lock held, and then the import below blocks.
        Timer(CLEANUP_TIMEOUT_SECONDS, os._exit, (INTERRUPTED_STATUS,)).start()
        import psutil

        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    finally:
        os._exit(INTERRUPTED_STATUS)
