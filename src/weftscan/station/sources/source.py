"""What all sources share: a thread that reads frames ahead, and their queue."""

import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from typing import Any, Literal, NamedTuple

from weftscan.rolls.frames import Frame
from weftscan.rolls.gaps import Lost

QUIET_S = 5  # without a frame, a source is waiting
BEHIND_S = 3  # a frame that has waited this long is behind
READ_AHEAD = 3  # frames, from a source that can wait

Cursor = dict[str, Any]  # where a source would go on after a restart


class SourceHealth(NamedTuple):
    name: str
    state: Literal["running", "waiting", "behind", "down", "ended"]
    detail: str  # a sentence, if there is more to say
    behind_s: float


class Item(NamedTuple):
    content: Frame | Lost
    cursor: Cursor  # once it has been taken
    arrived: float  # on the monotonic clock


class Closed(Exception):
    """Ends a source's thread."""


class Source(ABC):
    """One camera's frames. All of a station's sources share one condition, which guards them."""

    def __init__(self, name: str, changed: threading.Condition) -> None:
        self.name = name
        self.queue: deque[Item] = deque()
        self.is_reading = False  # it has a frame on its way, which is worth waiting for
        self.has_ended = False
        self.fault: str | None = None  # why it is down
        self.would_miss_a_loss = False  # its frames' names don't count them
        self.remark = ""
        self._changed, self._closed = changed, threading.Event()
        self._latest = -float(QUIET_S)  # when the last frame came
        self._thread = threading.Thread(target=self._run, name=f"source {name}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._changed.notify_all()

    def join(self) -> None:
        self._thread.join()

    def health(self) -> SourceHealth:
        with self._changed:
            now = time.monotonic()
            behind = now - min(self.arrival_times(), default=now)
            if self.fault:
                return SourceHealth(self.name, "down", self.fault, behind)
            if behind > BEHIND_S:
                why = f"Frames from {self.name} have waited for {behind:.0f} s."
                return SourceHealth(self.name, "behind", why, behind)
            if self.has_ended and not self.queue:
                return SourceHealth(self.name, "ended", "", 0)
            is_quiet = now - self._latest >= QUIET_S and not self.queue
            return SourceHealth(
                self.name, "waiting" if is_quiet else "running", self.remark, behind
            )

    def arrival_times(self) -> list[float]:
        """When the frames that have not been taken arrived."""
        return [item.arrived for item in self.queue]

    @abstractmethod
    def read(self) -> None:
        """`put` every frame. It runs on the source's thread, and returns if there are no more."""

    def put(
        self, content: Frame | Lost, cursor: Cursor, arrived: float | None = None, wait: bool = True
    ) -> None:
        with self._changed:
            while wait and len(self.queue) >= READ_AHEAD and not self._closed.is_set():
                self._changed.wait()
            self.pause(0)
            now = time.monotonic()
            if isinstance(content, Frame):
                self._latest = now
            self.queue.append(Item(content, cursor, arrived or now))
            self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise Closed

    def _run(self) -> None:
        try:
            self.read()
            self.has_ended = True
        except Closed:
            pass
        except Exception as error:  # a thread that died unseen would pass for standing cloth
            self.fault = f"{self.name} has failed: {error}"
            raise
        finally:
            self.is_reading = False
