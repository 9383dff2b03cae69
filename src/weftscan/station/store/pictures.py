"""Each defect's picture: lossless, at full resolution, and in its surroundings."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.jobs.roll import photograph
from weftscan.rolls.corrections import Picture
from weftscan.station.area import Area
from weftscan.station.store.cap import Cap
from weftscan.station.store.cloth import Box, Cloth, hull, shared
from weftscan.station.store.database import Database

MARGIN = 256  # pixels of cloth on each side of a defect
LONGEST = 2048  # rows; of a longer defect, the picture shows the start


class Shot(NamedTuple):
    """A picture that has been cut from the cloth, and is yet to be stored."""

    defect: int
    area: Area
    pixels: Pixels
    box: Box  # the defect's, in those pixels


def surroundings(cloth: Cloth, defect: Area, limits: Box) -> Box | None:
    """What a defect's picture shows. It stops at a seam, which would be taught as good cloth."""
    left, top, right, bottom = box = cloth.box_of(defect)
    wanted = left - MARGIN, top - MARGIN, right + MARGIN, min(bottom, top + LONGEST) + MARGIN
    runs = defaultdict(list)
    for piece in cloth.held:
        runs[piece.run].append(piece.box)
    around = [own for own in map(hull, runs.values()) if shared(own, box) == box]
    if around:  # of two cameras that both saw it, the one that has it further from its edge
        limits = max(around, key=lambda own: min(left - own[0], own[2] - right))
    return shared(wanted, limits)


def shoot(cloth: Cloth, number: int, defect: Area, box: Box) -> Shot | None:
    """Cut a box from the cloth, unless the defect itself is no longer kept."""
    own = cloth.box_of(defect)
    if (pixels := cloth.cut(box)) is None or not (inside := shared(own, box)):
        return None
    left, top, right, bottom = np.subtract(inside, box[:2] * 2).tolist()
    return Shot(number, cloth.area_of(box), pixels, (left, top, right, bottom))


class Pictures:
    """The pictures of one roll. A file is named by what it covers, so none is ever changed."""

    def __init__(self, database: Database, cap: Cap, roll: int, key: str) -> None:
        self._db, self._cap, self._roll = database, cap, roll
        self._folder = cap.disk.pictures_of(key)

    def write(self, shot: Shot) -> bytes:
        """Write a shot's file, and give its thumbnail for `enter`."""
        self._cap.write(self._path(shot.defect, shot.area), images.encode(shot.pixels), True)
        return photograph(shot.pixels, np.array(shot.box, float))

    def enter(self, number: int, area: Area | None, small: bytes) -> Path | None:
        """Make a written picture the defect's own. Gives the file that it replaces."""
        before = self.of(number)
        self._db.run(
            """INSERT OR REPLACE INTO pictures
            SELECT roll, id, ?, ? FROM defects WHERE roll = ? AND id = ?""",
            *(area and json.dumps(area), small, self._roll, number),
        )
        return before[0] if before and before[1] != area else None

    def of(self, number: int) -> tuple[Path, Area] | None:
        """A defect's file, which the cap may have deleted, and what it covers."""
        sql = "SELECT area FROM pictures WHERE roll = ? AND defect = ?"
        if stored := self._db.value(sql, self._roll, number):
            area = Area(*json.loads(stored))
            return self._path(number, area), area
        return None

    def reviewed(self) -> list[Picture]:
        """The pictures of the defects that have a review."""
        rows = self._db.run(
            """SELECT defect, area FROM pictures JOIN defects USING (roll)
            WHERE roll = ? AND id = defect AND review IS NOT NULL AND NOT gone AND area IS NOT NULL
            ORDER BY defect""",
            self._roll,
        )
        areas = ((number, Area(*json.loads(area))) for number, area in rows)
        return [Picture(self._path(number, area), area.corners) for number, area in areas]

    def thumbnail_of(self, number: int) -> bytes | None:
        sql = "SELECT thumbnail FROM pictures WHERE roll = ? AND defect = ?"
        found: bytes | None = self._db.value(sql, self._roll, number)
        return found

    def thumbnails(self) -> dict[int, bytes]:
        rows = self._db.run("SELECT defect, thumbnail FROM pictures WHERE roll = ?", self._roll)
        return dict(map(tuple, rows))

    def _path(self, number: int, area: Area) -> Path:
        return self._folder / "{}_{:.1f}_{:.1f}_{:.1f}_{:.1f}.png".format(number, *area)
