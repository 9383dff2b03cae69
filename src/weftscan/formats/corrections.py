"""What a station keeps for the next run. docs/corrections.md describes the layout."""

import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat

from weftscan.common.files import LEARNED_STYLES, is_clutter, list_files
from weftscan.common.stored import Stored

REVIEWED_ROLLS = "reviewed-rolls"  # a folder for each roll, with `reviews.json` and its pictures
GATHERED = (LEARNED_STYLES, REVIEWED_ROLLS)  # on the line; these outlive a change of other data

Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]  # x1 y1 x2 y2
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]  # it can't lead out of its folder


class StationMark(Stored):
    """It marks a station's data folder, or a download. Only two folders in it are data."""

    FILE = "weftscan-station.json"
    MADE_BY = "station"

    # It keeps apart the images of two stations that have learned styles of one name.
    name: FileName = Field(default_factory=lambda: f"station-{secrets.token_hex(4)}")


class Confirmed(BaseModel):
    label: str
    box: Box


class ReviewedPicture(BaseModel):
    """A piece of a roll as the camera saw it, and all that was flagged in it, in its pixels."""

    file: FileName
    confirmed: list[Confirmed] = []
    rejected: list[Box] = []
    unreviewed: list[Box] = []  # also uninspected cloth, and the tips of marks that lie outside


class RollReviews(Stored):
    """The reviewed pictures of one roll."""

    FILE = "reviews.json"
    MADE_BY = "station"

    changed: AwareDatetime  # tells the newer of two copies
    style: str | None
    pictures: list[ReviewedPicture]


def mark_station(data: Path) -> None:
    if not is_station(data):
        StationMark().save(data)


def is_station(folder: Path) -> bool:
    return (folder / StationMark.FILE).is_file()


def roll_folders(reviewed: Path) -> list[Path]:
    """The rolls in a `reviewed-rolls` folder. One whose first review is being saved is none yet."""
    folders = (path.parent for path in reviewed.glob(f"*/{RollReviews.FILE}"))
    return sorted(folder for folder in folders if not is_clutter(folder.name))


def teaching_files(data: Path, keys: Collection[str] | None = None) -> list[Path]:
    """The files of a download, relative to the data folder: of all rolls, or of those named."""
    files = [Path(StationMark.FILE)]
    for folder in roll_folders(data / REVIEWED_ROLLS):
        if keys is None or folder.name in keys:
            names = [RollReviews.FILE, *(own.file for own in RollReviews.load(folder).pictures)]
            files += [Path(REVIEWED_ROLLS, folder.name, name) for name in names]
    if (data / LEARNED_STYLES).is_dir():
        files += [LEARNED_STYLES / name for name in list_files(data / LEARNED_STYLES)]
    return [file for file in files if (data / file).is_file()]
