"""The cap on disk use. The oldest goes first: cloth, pictures, unreviewed rolls, then reviews."""

import shutil
import threading
from collections.abc import Iterator
from pathlib import Path

from weftscan.common.console import note
from weftscan.formats.corrections import REVIEWED_ROLLS
from weftscan.station.store.database import Database
from weftscan.station.store.disk import GB, Disk, files_under, size_of
from weftscan.station.store.rolls import Roll, Rolls

HEADROOM = 0.05  # of the cap, made free at a time
LEAST_FREE = GB // 4  # on the disk, which others may fill too; the database must never lack room
CROWDED = 0.8  # of the cap: when records and reviews take more, they are next to go
IS_REVIEWED = "EXISTS (SELECT 1 FROM defects WHERE roll = rolls.id AND review IS NOT NULL)"


class Cap:
    """Lets a file be written only once there is room for it."""

    def __init__(self, disk: Disk, database: Database, gigabytes: float) -> None:
        self.disk, self.most = disk, round(gigabytes * GB)
        self._db, self._rolls = database, Rolls(database)
        self._lock = threading.RLock()
        self._failure: str | None = None
        self.measure()

    def measure(self) -> None:
        """Measure the folders that others write: models, learned styles and reviewed rolls."""
        folders = (path for path in self.disk.data.iterdir() if path != self.disk.rolls)
        sizes = {folder.name: size_of(folder) for folder in folders}
        self._reviewed, self._models = sizes.pop(REVIEWED_ROLLS, 0), sum(sizes.values())

    @property
    def used(self) -> int:
        return self.disk.counted + self._reviewed + self._models + self._db.size

    @property
    def warning(self) -> str | None:
        if self.used - self.disk.counted > CROWDED * self.most:
            return (
                "Records and reviews nearly fill the station's share of the disk, and the oldest "
                "go next. Download the corrections, or raise station.disk_gb."
            )
        return self._failure

    def write(self, path: Path, content: bytes, durable: bool = False) -> None:
        """Write cloth or a picture. If that can't be done, inspection goes on with a warning."""
        with self._lock:
            try:
                if self.make_room(len(content)):
                    self.disk.write(path, content, durable)
                    self._failure = None
                else:
                    self._failure = "The disk is full, so no cloth or pictures are being kept."
            except OSError as error:
                self._failure = f"No cloth or pictures are being kept: {error.strerror}."

    def make_room(self, size: int = 0) -> bool:
        """Delete what must go for so many more bytes, and say whether they fit."""
        with self._lock:
            if self._lacking(size) <= 0:
                return True
            wanted = self._lacking(size) + min(HEADROOM * self.most, GB)
            for path in self._expendable():
                wanted -= self.disk.delete(path)
                if wanted <= 0:
                    break
            # Records never make way for others' files, nor for models that all but fill the cap.
            if self.used > self.most and self._models < CROWDED * self.most:
                self._drop_rolls()
            return self._lacking(size) <= 0

    def _lacking(self, size: int) -> int:
        free = shutil.disk_usage(self.disk.data).free
        return size + max(self.used - self.most, LEAST_FREE - free)

    def _expendable(self) -> Iterator[Path]:
        """All cloth, then all pictures. A reviewed one has its copy among the corrections."""
        keys = [row[0] for row in self._db.run("SELECT key FROM rolls ORDER BY id")]
        for folder_of in (self.disk.cloth_of, self.disk.pictures_of):
            for folder in map(folder_of, keys):
                yield from files_under(folder)
                shutil.rmtree(folder, ignore_errors=True)  # which leaves no empty folders to walk

    def _drop_rolls(self) -> None:
        self._db.shrink()
        for roll in self._rolls.where(f"ended IS NOT NULL ORDER BY {IS_REVIEWED}, id"):
            if self.used <= (1 - HEADROOM) * self.most:
                return
            self._drop(roll)

    def _drop(self, roll: Roll) -> None:
        note(f"station: {roll.name} is deleted, to stay within station.disk_gb.")
        reviewed = self.disk.data / REVIEWED_ROLLS / roll.key
        self._reviewed -= size_of(reviewed)
        shutil.rmtree(reviewed, ignore_errors=True)
        self.disk.delete_roll(roll.key)
        self._rolls.delete(roll.id)
        self._db.shrink()
