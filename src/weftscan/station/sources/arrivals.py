"""Noticing the image files that appear in a folder. It polls, which also works on a share."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from weftscan.common.files import DEEPEST, is_clutter
from weftscan.imaging.images import is_image

SHORTEST_PAUSE_S = 0.05
# A large folder is looked at less often: so many times as long as the last look took.
PAUSE_FOR_NAMES, PAUSE_FOR_CHANGES = 20, 100


class Arrival(NamedTuple):
    """A file, as it was when it was last looked at."""

    name: Path  # under the folder
    version: int  # changes as it is written
    changed_ns: int  # the file system's own time, which no copy or move sets back
    noticed: float  # on the monotonic clock
    quiet_since: float

    @staticmethod
    def of(name: Path, status: os.stat_result) -> Arrival:
        now = time.monotonic()
        return Arrival(name, _version(status), status.st_ctime_ns, now, now)

    def refreshed(self, folder: Path) -> Arrival:
        now = Arrival.of(self.name, (folder / self.name).stat())
        return self if now.version == self.version else now._replace(noticed=self.noticed)


class Arrivals:
    """Gives each file once, and again if it is overwritten. It forgets those that are deleted."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, int] = {}  # the version of each
        self._names_due = self._changes_due = 0.0

    def settle(self, arrival: Arrival) -> None:
        """Note the version in which a file was read."""
        self._known[str(arrival.name)] = arrival.version

    def look(self) -> list[Arrival]:
        """What is new, if it is time to look again."""
        started, used = time.monotonic(), time.thread_time()
        if started < self._names_due:
            return []
        checks_all, known, new = started >= self._changes_due, {}, []
        for name, entry in _walk(str(self._folder), "", DEEPEST):
            if name in self._known and not checks_all:
                known[name] = self._known[name]
            elif name in self._known or is_image(Path(name)):
                try:
                    status = entry.stat()
                except FileNotFoundError:
                    continue
                known[name] = _version(status)
                if known[name] != self._known.get(name):
                    new.append(Arrival.of(Path(name), status))
        now, took = time.monotonic(), time.thread_time() - used
        self._names_due = now + max(SHORTEST_PAUSE_S, 0 if checks_all else PAUSE_FOR_NAMES * took)
        if checks_all:
            self._changes_due = now + PAUSE_FOR_CHANGES * took
        if known:
            self._known = known
        else:  # a share that is not mounted looks empty, and its files must not be new on return
            self._changes_due = 0
        return new


def _walk(folder: str, prefix: str, depth: int) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_clutter(entry.name):
                continue
            if entry.is_file():
                yield prefix + entry.name, entry
            elif entry.is_dir(follow_symlinks=False) and depth:
                yield from _walk(entry.path, prefix + entry.name + os.sep, depth - 1)


def _version(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns))
