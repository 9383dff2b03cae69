"""A folder that a camera writes frames into. They wait on disk, and are never changed."""

import os
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from weftscan.common.console import note
from weftscan.common.files import shown
from weftscan.rolls.frames import DECODERS, Frame, PageReader, decode, missing_before
from weftscan.rolls.gaps import MISSING, Lost
from weftscan.rolls.numbering import shape_of
from weftscan.station.sources.arrivals import SHORTEST_PAUSE_S, Arrival, Arrivals
from weftscan.station.sources.series import UNSURE, Series
from weftscan.station.sources.source import Cursor, Source

SETTLED_S = 0.1  # a file that has not changed for this long is read
# These can be read while half written: a copy may set their size first, and a TIFF gains pages.
UNCHECKED, UNCHECKED_SETTLED_S = {".bmp", ".dib", ".tif", ".tiff", ".pgm", ".ppm", ".pnm"}, 0.4
DAMAGED_S, LAST_DAMAGED_S = 5, 30  # until a file counts as damaged, with others waiting or none
LATE_S = 2  # how long a frame whose number was skipped is waited for
FIRST_S = 0.3  # and one before the first


class WatchedFolder(Source):
    """Gives the frames that are there and those that arrive, in the order of their names."""

    def __init__(
        self, folder: Path, changed: threading.Condition, cursor: Cursor | None, check_numbers: bool
    ) -> None:
        super().__init__(shown(folder), changed)
        self._folder, self._check_numbers = folder, check_numbers
        self._arrivals, self._reader = Arrivals(folder), PageReader()
        self._resumed = cursor if cursor and "last" in cursor else None
        self._cursor: Cursor = self._resumed or {}
        self._waiting: dict[Path, Arrival] = {}
        self._first_noticed: list[float] = []  # of those, for other threads to read
        self._series: dict[str, Series] = {}  # by the shape of their names
        self._plan: deque[tuple[Path, int]] = deque()
        self._oldest_ns = self._newest_ns = 0  # of the files that wait, and of all
        self._given_up: deque[Path] = deque(maxlen=100)
        self._decoding: dict[tuple[Path, int], Future[list[Frame | Lost]]] = {}
        self._pool = ThreadPoolExecutor(DECODERS)
        self.is_reading = True

    def arrival_times(self) -> list[float]:
        return super().arrival_times() + self._first_noticed

    def read(self) -> None:
        with self._pool:
            while True:
                if not self._plan:
                    self._look()
                self.is_reading = bool(self._plan)
                self._first_noticed = [one.noticed for one in islice(self._waiting.values(), 1)]
                if not (self._plan and self._give(*self._plan[0])):
                    self._plan.clear()
                    self.pause(SHORTEST_PAUSE_S / 2)

    def _look(self) -> None:
        try:
            new = self._arrivals.look()
        except OSError as error:
            self.fault = f"{self.name} can't be read: {error.strerror}."
            return
        self.fault = None
        self._newest_ns = max([self._newest_ns, *(file.changed_ns for file in new)])
        if self._resumed and new:
            new = self._not_taken_before(new, self._resumed)
        for file in new:
            self._waiting.setdefault(file.name, file)
        self._leave_out_strays()
        if self._waiting:
            oldest = min(self._waiting.values(), key=lambda file: file.changed_ns)
            shape, self._oldest_ns = shape_of(oldest.name), oldest.changed_ns
            series = self._series.setdefault(shape, Series(self._check_numbers))
            alike = [name for name in self._waiting if shape_of(name) == shape]
            self._plan.extend(series.plan(alike))

    def _not_taken_before(self, files: list[Arrival], cursor: Cursor) -> list[Arrival]:
        """Leave out what an earlier process took: the older files, and those up to its last."""
        last = [Path(name) for name in cursor["last"]]
        shape, self._resumed = shape_of(last[-1]), None
        series = self._series[shape] = Series(self._check_numbers, last)
        files = [file for file in files if file.changed_ns >= cursor["oldest_ns"]]
        seen = [file.name for file in files if file.changed_ns <= cursor["newest_ns"]]
        taken = {*series.up_to_last([name for name in seen if shape_of(name) == shape])} & {*seen}
        return [file for file in files if file.name not in taken]

    def _leave_out_strays(self) -> None:
        """Drop frames whose place is a gap by now, and pictures with no number among frames."""
        shapes = {name: shape_of(name) for name in self._waiting}
        are_numbered = any("#" in shape for shape in (*self._series, *shapes.values()))
        for name, shape in shapes.items():
            series = self._series.get(shape) if self._check_numbers else None
            if self._check_numbers and are_numbered and "#" not in shape:
                remark = f"{shown(name)} is not named like the other frames, and is left out."
            elif name in self._given_up or (series and series.is_late(name)):
                remark = f"{shown(name)} came too late, and stays uninspected."
            else:
                continue
            del self._waiting[name]
            if remark != self.remark:
                note(f"station: {remark}")
            self.remark = remark

    def _give(self, name: Path, missing: int) -> bool:
        """Hand over the next file, unless it or an earlier one must still be waited for."""
        series, path = self._series[shape_of(name)], self._folder / name
        try:
            file = self._waiting[name] = self._waiting[name].refreshed(self._folder)
        except OSError:  # deleted before its turn, or a draft that has been renamed
            file = self._waiting[name]
            items: list[Frame | Lost] = [Lost(f"{path} was deleted unread.", 1, MISSING)]
            if not series.taken:
                del self._waiting[name]
                return False
        else:
            patience = LATE_S if missing else 0 if series.taken else FIRST_S
            if time.monotonic() - file.noticed < patience or not (items := self._whole(file)):
                return False
        if missing:
            items = [missing_before(path, missing, self._reader.pages_each), *items]
        series.take(name, missing)
        self.would_miss_a_loss = not series.is_counted and bool(self._cursor)
        self._arrivals.settle(file)
        self._newest_ns = max(self._newest_ns, file.changed_ns)
        last = [os.fspath(taken) for taken in series.taken][-UNSURE - 1 :]
        before = self._cursor
        self._cursor = {"last": last, "oldest_ns": self._oldest_ns, "newest_ns": self._newest_ns}
        for index, item in enumerate(items, 1):
            self.put(item, self._cursor if index == len(items) else before, file.noticed)
        del self._waiting[name]
        self._plan.popleft()
        return True

    def _whole(self, file: Arrival) -> list[Frame | Lost]:
        """A file's frames, or none while it may still be being written."""
        if not _has_settled(file):
            return []
        ahead = (self._waiting[name] for name, _ in islice(self._plan, DECODERS + 1))
        self._decoding = {
            key: self._decoding.get(key) or self._pool.submit(self._load, key[0])
            for key in ((one.name, one.version) for one in ahead if _has_settled(one))
        }
        items = self._decoding[file.name, file.version].result()
        if all(isinstance(item, Frame) for item in items):
            return items
        self.is_reading = False
        patience = DAMAGED_S if len(self._waiting) > 1 else LAST_DAMAGED_S
        if time.monotonic() - file.quiet_since < patience:
            return []
        self._given_up.append(file.name)
        return self._load(file.name)  # once more, in case it was only locked

    def _load(self, name: Path) -> list[Frame | Lost]:
        return list(map(decode, self._reader.read(self._folder / name)))


def _has_settled(file: Arrival) -> bool:
    wait = UNCHECKED_SETTLED_S if file.name.suffix.lower() in UNCHECKED else SETTLED_S
    return time.monotonic() - file.quiet_since >= wait
