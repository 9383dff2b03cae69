"""A video file, or any other one file of frames, read as fast as it is inspected."""

import threading
from itertools import islice
from pathlib import Path

from weftscan.common.files import shown
from weftscan.imaging.video import is_video
from weftscan.rolls.frames import FrameFiles, open_video
from weftscan.station.sources.source import Cursor, Source


class Recording(Source):
    def __init__(self, path: Path, changed: threading.Condition, cursor: Cursor | None) -> None:
        super().__init__(shown(path), changed)
        self._frames, status = FrameFiles(path, check_numbers=False), path.stat()
        if is_video(path):
            open_video(path).close()  # to refuse a wrong file before the station starts
        self._file = [status.st_size, status.st_mtime_ns]
        self._taken = cursor["taken"] if cursor and cursor.get("file") == self._file else 0
        self.is_reading = True

    def read(self) -> None:
        for taken, item in islice(enumerate(self._frames, 1), self._taken, None):
            self.put(item, {"file": self._file, "taken": taken})
