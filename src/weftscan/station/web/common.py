"""What the API's routes share."""

from collections.abc import Iterator
from typing import IO, Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Path, Request
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse

from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.rolls.defects import LONGEST_MM
from weftscan.station.area import Area
from weftscan.station.names import Name
from weftscan.station.station import Station
from weftscan.station.store.rolls import Roll

LARGEST_ID = 2**53
Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]
IdInPath = Annotated[int, Path(ge=0, le=LARGEST_ID)]
Place = Annotated[float, Field(ge=-LONGEST_MM, le=LONGEST_MM)]
Size = Annotated[float, Field(gt=0, le=LONGEST_MM)]


class Act(BaseModel):
    """A request that changes something."""

    model_config = ConfigDict(extra="forbid")

    by: Name = ""  # the operator


class Rectangle(BaseModel):
    x_mm: Place
    y_mm: Place
    width_mm: Size
    length_mm: Size

    @property
    def area(self) -> Area:
        return Area(self.x_mm, self.y_mm, self.width_mm, self.length_mm)


class Json(Response):
    """Routes return this themselves, as FastAPI's own encoder is too slow for 10,000 rows."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content)


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


TheStation = Annotated[Station, Depends(_station)]


def _roll(station: TheStation, roll_id: IdInPath) -> Roll:
    return station.archive.rolls.get(roll_id)


TheRoll = Annotated[Roll, Depends(_roll)]


def jpeg(pixels: Pixels) -> Response:
    return Response(images.encode(pixels, ".jpg"), media_type="image/jpeg")


def saved_as(name: str) -> dict[str, str]:
    """The header by which a browser saves a download under this name, whatever is in it."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def zip_download(file: IO[bytes], name: str) -> Response:
    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(1 << 20), b"")

    return StreamingResponse(chunks(), media_type="application/zip", headers=saved_as(name))
