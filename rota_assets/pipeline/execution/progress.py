"""Progress lines: rate-limited while jobs finish, and periodic while none does."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

MIN_INTERVAL_SECONDS = 2.0
MAX_INTERVAL_SECONDS = 5.0


class ProgressReporter:
    """Writes progress lines to `log`."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log, self._last_report_time = log, time.monotonic()

    def report_line(self, line: str, min_interval_seconds: float = MIN_INTERVAL_SECONDS) -> None:
        """Write `line`, unless the previous line was written less than `min_interval_seconds` ago."""
        if time.monotonic() - self._last_report_time >= min_interval_seconds:
            self._last_report_time = time.monotonic()
            self._log(line)

    @contextmanager
    def report_periodically(self, describe_progress: Callable[[], str]) -> Iterator[None]:
        """Write the result of `describe_progress` whenever there was no line for `MAX_INTERVAL_SECONDS`.

        The lines come from a thread, because with one worker the calling thread runs the jobs itself.
        """
        start_time, stopped = time.monotonic(), Event()

        def report_until_stopped() -> None:
            while not stopped.wait(max(self._last_report_time, start_time) + MAX_INTERVAL_SECONDS - time.monotonic()):
                line = f"{describe_progress()}, still running after {time.monotonic() - start_time:.0f} s"
                self.report_line(line, MAX_INTERVAL_SECONDS)

        thread = Thread(target=report_until_stopped, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
        # Not after an exception: Ctrl-C can leave the log's lock held, and the thread waiting for it.
        thread.join()
