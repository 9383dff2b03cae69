"""Notes and progress. They go to standard error, which leaves standard output to results."""

import sys
import time
from datetime import timedelta

REDRAW_SECONDS = 0.2
LOG_SECONDS = 20.0


def note(message: str) -> None:
    """Print a line for the user that is not a result."""
    print(message, file=sys.stderr, flush=True)


class Progress:
    """One line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self, title: str, done: int = 0) -> None:
        self._title = title
        self._done_before = done
        self._started = self._shown = time.monotonic()
        self._redraw = sys.stderr.isatty()

    def update(self, done: int, total: int, detail: str = "") -> None:
        now = time.monotonic()
        if now - self._shown < (REDRAW_SECONDS if self._redraw else LOG_SECONDS):
            return
        self._shown = now
        seconds_each = (now - self._started) / max(done - self._done_before, 1)
        left = timedelta(seconds=round(seconds_each * (total - done)))
        line = f"{self._title}: {done}/{total}, {left} left  {detail}".rstrip()
        print(f"\r\x1b[K{line}" if self._redraw else f"{line}\n", end="", file=sys.stderr)
        sys.stderr.flush()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._redraw:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
