"""The routes that show styles, learn them and set their sensitivity."""

import threading
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from pydantic import Field
from starlette.responses import Response

from weftscan.common.files import LEARNED_STYLES
from weftscan.imaging import images
from weftscan.station.area import Area
from weftscan.station.errors import NotFound
from weftscan.station.names import Name
from weftscan.station.station import Station
from weftscan.station.store.rolls import Search
from weftscan.station.store.trends import totals
from weftscan.station.styles.sensitivity import LOWEST
from weftscan.station.web.common import Act, Json, TheStation, jpeg
from weftscan.station.web.live import status_for
from weftscan.station.web.review import cloth_url

SWATCH, CLOSE_UP = 320, 160  # pixels a side

router = APIRouter(prefix="/api")
_previewing = threading.Lock()  # one at a time, as it takes from the line's share of the cores


class Lesson(Act):
    name: Name
    metres: Annotated[float, Field(ge=0.1, le=100)] = 3
    replace: bool = False


class Threshold(Act):
    name: str
    threshold: Annotated[float, Field(ge=LOWEST, le=1)] | None


@router.get("/styles")
def styles(station: TheStation) -> Json:
    return Json(_described(station))


@router.post("/styles")
def learn(request: Request, station: TheStation, lesson: Lesson) -> Json:
    station.learn(lesson.name, lesson.metres, lesson.replace)
    return Json(status_for(request))


@router.delete("/learning")
def dismiss(request: Request, station: TheStation) -> Json:
    station.dismiss_learning()
    return Json(status_for(request))


@router.get("/styles/preview")
def preview(station: TheStation, name: str) -> Json:
    with _previewing:
        found = station.line.sensitivity.preview(station.models.newest, name)
    camera = station.archive.rolls.get(found["roll"]).camera
    for candidate in found["candidates"]:
        area = Area(*(candidate[key] for key in Area._fields))
        sides = area.width_mm / camera.mm_per_px, area.length_mm / camera.along
        side = min(max(CLOSE_UP, 1.5 * max(sides)), 16 * CLOSE_UP)
        square = area.grown(
            (side - sides[0]) / 2 * camera.mm_per_px, (side - sides[1]) / 2 * camera.along
        )
        candidate["url"] = cloth_url(found["roll"], square, CLOSE_UP)
    return Json(found)


@router.get("/styles/lesson.jpg")
def lesson_picture(station: TheStation, name: str) -> Response:
    if not (path := _first_lesson(station, name)):
        raise NotFound("This station has not learnt that style.")
    pixels = images.decode(images.read_file(path))
    top, left = (max(side - SWATCH, 0) // 2 for side in pixels.shape[:2])
    return jpeg(pixels[top : top + SWATCH, left : left + SWATCH])


@router.put("/styles/threshold")
def set_threshold(station: TheStation, new: Threshold) -> Json:
    station.line.sensitivity.choose(station.models.newest, new.name, new.threshold, new.by)
    return Json(next(own for own in _described(station) if own["name"] == new.name))


def _described(station: Station) -> list[dict[str, Any]]:
    model, sensitivity = station.models.newest, station.line.sensitivity
    rolls = defaultdict(list)
    for roll in station.archive.rolls.find(Search()):
        rolls[roll.style].append(roll)
    return [
        {
            "name": name,
            "images": style.images,
            "smooth": style.is_smooth,
            "coloured": style.is_coloured,
            "threshold": sensitivity.threshold(model, name),
            "automatic": sensitivity.automatic(model),
            "custom": name in sensitivity.chosen,
            "changed": sensitivity.chosen.get(name),
            **totals(rolls[name]),
            "picture": _swatch(station, name),
        }
        for name, style in model.detector.bundle.styles.items()
    ]


def _first_lesson(station: Station, style: str) -> Path | None:
    """An image that the station learnt a style from. The name is compared, and is never a path."""
    folders = (station.setup.data / LEARNED_STYLES).glob("*/")
    files = (file for own in folders if own.name == style for file in own.glob("[!.]*.png"))
    return min(files, default=None)


def _swatch(station: Station, style: str) -> str | None:
    """The address of a square from the middle of the style's latest cloth, or of its lesson."""
    if not (found := station.line.sensitivity.latest_cloth(style)):
        url = f"/api/styles/lesson.jpg?{urlencode({'name': style})}"
        return url if _first_lesson(station, style) else None
    roll, (left, top, right, bottom) = found
    x, y = max((left + right - SWATCH) // 2, left), max(bottom - 2 * SWATCH, top)
    box = x, y, min(x + SWATCH, right), min(y + SWATCH, bottom)
    return cloth_url(roll.id, station.archive.cloth(roll).area_of(box), SWATCH)
