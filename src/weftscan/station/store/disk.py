"""The data folder's large files, and the count of the room that they take."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from weftscan.common.files import write_atomically
from weftscan.common.names import natural

GB = 10**9


def files_under(folder: Path) -> Iterator[Path]:
    """A folder's files in natural order, which for cloth and pictures is the oldest first."""
    for here, folders, names in os.walk(folder):
        folders.sort(key=natural)
        yield from (Path(here, name) for name in sorted(names, key=natural))


def size_of(folder: Path) -> int:
    total = 0
    for here, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a draft, which has just been renamed
                total += os.lstat(f"{here}/{name}").st_size
    return total


def flush_names(folder: Path) -> None:
    """Make a folder's latest renaming outlast a power cut, which flushing the file does not."""
    with suppress(FileNotFoundError):  # nothing has been written there
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class Disk:
    """Writes and deletes the files under `rolls/`. They are too many to measure each time."""

    def __init__(self, data: Path) -> None:
        self.data, self.rolls = data, data / "rolls"
        self.counted = size_of(self.rolls)
        self._lock = threading.Lock()

    def cloth_of(self, key: str) -> Path:
        return self.rolls / key / "cloth"

    def pictures_of(self, key: str) -> Path:
        return self.rolls / key / "pictures"

    def write(self, path: Path, content: bytes, durable: bool) -> None:
        self.delete(path)
        write_atomically(path, content, durable)
        with self._lock:
            self.counted += len(content)
        if durable:
            flush_names(path.parent)

    def delete(self, path: Path) -> int:
        """Delete a file if it is there, and give its size."""
        with self._lock, suppress(FileNotFoundError):
            size = path.stat().st_size
            path.unlink()
            self.counted -= size
            return size
        return 0

    def delete_roll(self, key: str) -> None:
        for path in files_under(self.rolls / key):
            self.delete(path)
        shutil.rmtree(self.rolls / key, ignore_errors=True)
