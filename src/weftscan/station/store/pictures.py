"""Each defect's picture: lossless, at full resolution, and in its surroundings."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import imagecodecs
import numpy as np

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


class Framing(NamedTuple):
    """What a defect's picture shows."""

    box: Box
    lane: int | None  # the one camera that it is taken from, if one saw all of the defect


def pictured_part(cloth: Cloth, defect: Area) -> Box:
    left, top, right, bottom = cloth.box_of(defect)
    return left, top, right, min(bottom, top + LONGEST)


def frame(cloth: Cloth, defect: Area) -> Framing | None:
    """Frame a defect, if it is kept. The picture stops at a seam, which is no good cloth."""
    left, top, right, bottom = box = pictured_part(cloth, defect)
    wanted = left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN
    runs = defaultdict(list)
    for place in cloth.places_in(wanted):
        runs[place.box[0], place.run].append(place.box)
    touched = [own for own in map(hull, runs.values()) if shared(own, box)]
    if not touched:
        return None
    if whole := [own for own in touched if shared(own, box) == box]:
        # Of two cameras that both saw it, take the one that has it further from its edge.
        touched = [max(whole, key=lambda own: min(left - own[0], own[2] - right))]
    shown = shared(wanted, hull(touched))
    return shown and Framing(shown, touched[0][0] if whole else None)


def shoot(cloth: Cloth, number: int, defect: Area, framing: Framing) -> Shot | None:
    box, inside = framing.box, shared(cloth.box_of(defect), framing.box)
    if inside is None or (pixels := cloth.cut(box, lane=framing.lane)) is None:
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
        # In colour, this is over twice as quick as OpenCV's.
        png = imagecodecs.png_encode(shot.pixels, level=1, filter="sub")
        self._cap.write(self._path(shot.defect, shot.area), bytes(png), True)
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
