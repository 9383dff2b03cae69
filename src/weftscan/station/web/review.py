"""The routes of the review: a roll's defects, their pictures, and the operator's acts."""

from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Query
from pydantic import Field
from starlette.responses import Response

from weftscan.common.errors import UserError
from weftscan.imaging import images
from weftscan.station.area import Area
from weftscan.station.errors import NotFound
from weftscan.station.names import Name
from weftscan.station.review.reviewer import Reviewer
from weftscan.station.store.archive import Archive
from weftscan.station.store.defects import Defect
from weftscan.station.store.pictures import frame
from weftscan.station.store.rolls import Roll
from weftscan.station.web.common import (
    Act,
    Id,
    IdInPath,
    Json,
    Rectangle,
    TheRoll,
    TheStation,
    jpeg,
)

MOST_CLOTH_PIXELS = 64_000_000
MOST_JOINED = 200
NOT_KEPT = "No picture of this is kept."

router = APIRouter(prefix="/api/rolls/{roll_id}")


class Verdict(Act):
    action: Literal["confirm", "reject", "inspected"]
    defect: Id


class Relabel(Act):
    action: Literal["relabel"]
    defect: Id
    label: Name


class Resize(Act, Rectangle):
    action: Literal["resize"]
    defect: Id


class Join(Act):
    action: Literal["join"]
    defects: Annotated[list[Id], Field(max_length=MOST_JOINED)]


class Add(Act, Rectangle):
    action: Literal["add"]
    label: Name


class Undo(Act):
    review: Id | None = None


class View(Rectangle):
    px: Annotated[int, Field(ge=1, le=4096)] = 1600


@router.get("/defects")
def defects(station: TheStation, roll: TheRoll) -> Json:
    return Json([own.as_json(roll.rules) for own in station.archive.defects(roll).standing()])


@router.get("/defects/{number}")
def one(station: TheStation, roll: TheRoll, number: IdInPath) -> Json:
    archive = station.archive
    defect = archive.defects(roll).get(number)
    history = [entry.as_json() for entry in archive.history(roll).of_defect(number)]
    picture = _best_picture(archive, roll, defect)
    return Json(defect.as_json(roll.rules) | {"picture": picture, "history": history})


@router.get("/defects/{number}/picture.jpg")
def picture(station: TheStation, roll: TheRoll, number: IdInPath) -> Response:
    if stored := station.archive.pictures(roll).of(number):
        with suppress(images.UnreadableImage):
            return jpeg(images.decode(images.read_file(stored[0])))
    raise NotFound(NOT_KEPT)


@router.get("/defects/{number}/thumbnail.jpg")
def thumbnail(station: TheStation, roll: TheRoll, number: IdInPath) -> Response:
    if small := station.archive.pictures(roll).thumbnail_of(number):
        return Response(small, media_type="image/jpeg")
    raise NotFound(NOT_KEPT)


@router.get("/cloth.jpg")
def cloth(station: TheStation, roll: TheRoll, view: Annotated[View, Query()]) -> Response:
    kept = station.archive.cloth(roll)
    left, top, right, bottom = box = kept.box_of(view.area)
    if (right - left) * (bottom - top) > MOST_CLOTH_PIXELS:
        raise UserError(f"Ask for {MOST_CLOTH_PIXELS // 10**6} megapixels of cloth at most.")
    if (pixels := kept.cut(box, view.px)) is None:
        raise NotFound(NOT_KEPT)
    return jpeg(pixels)


@router.get("/reviews")
def history(
    station: TheStation, roll: TheRoll, limit: Annotated[int, Query(ge=1, le=100_000)] = 200
) -> Json:
    return Json([entry.as_json() for entry in station.archive.history(roll).latest(limit)])


@router.post("/reviews")
def review(
    station: TheStation,
    roll: TheRoll,
    act: Annotated[Verdict | Relabel | Resize | Join | Add, Body(discriminator="action")],
) -> Json:
    reviewer = Reviewer(station.archive, roll.id, act.by)
    match act:
        case Verdict(action="confirm"):
            return Json(reviewer.confirm(act.defect))
        case Verdict(action="reject"):
            return Json(reviewer.reject(act.defect))
        case Verdict():
            return Json(reviewer.mark_inspected(act.defect))
        case Relabel():
            return Json(reviewer.relabel(act.defect, act.label))
        case Resize():
            return Json(reviewer.resize(act.defect, act.area))
        case Join():
            return Json(reviewer.join(act.defects))
        case Add():
            return Json(reviewer.add(act.label, act.area))


@router.post("/undo")
def undo(station: TheStation, roll: TheRoll, act: Undo) -> Json:
    return Json(Reviewer(station.archive, roll.id, act.by).undo(act.review))


def cloth_url(roll: int, area: Area, px: int) -> str:
    return f"/api/rolls/{roll}/cloth.jpg?{urlencode(area._asdict() | {'px': px})}"


def _best_picture(archive: Archive, roll: Roll, defect: Defect) -> dict[str, Any] | None:
    """Its own picture, or else the cloth around it, or else its thumbnail."""
    pictures, kept = archive.pictures(roll), archive.cloth(roll)
    own = f"/api/rolls/{roll.id}/defects/{defect.id}"
    if (stored := pictures.of(defect.id)) and stored[0].exists():
        return {"url": f"{own}/picture.jpg?{stored[0].stem}", "rect": stored[1]._asdict()}
    if framing := frame(kept, defect.area):
        area = kept.area_of(framing.box)
        return {"url": cloth_url(roll.id, area, 4096), "rect": area._asdict()}
    if pictures.thumbnail_of(defect.id):
        return {"url": f"{own}/thumbnail.jpg", "rect": None}
    return None
