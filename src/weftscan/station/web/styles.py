"""The routes that show styles, learn them and set their sensitivity."""

import threading
from collections import defaultdict
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import Field

from weftscan.station.area import Area
from weftscan.station.names import Name
from weftscan.station.station import Station
from weftscan.station.store.rolls import Search
from weftscan.station.store.trends import totals
from weftscan.station.styles.sensitivity import LOWEST
from weftscan.station.web.common import Act, Json, TheStation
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
            "picture": _swatch(station, name) if rolls[name] else None,
        }
        for name, style in model.detector.bundle.styles.items()
    ]


def _swatch(station: Station, style: str) -> str | None:
    """The address of a square from the middle of the style's latest cloth."""
    if not (found := station.line.sensitivity.latest_cloth(style)):
        return None
    roll, (left, top, right, bottom) = found
    x, y = max((left + right - SWATCH) // 2, left), max(bottom - 2 * SWATCH, top)
    box = x, y, min(x + SWATCH, right), min(y + SWATCH, bottom)
    return cloth_url(roll.id, station.archive.cloth(roll).area_of(box), SWATCH)
