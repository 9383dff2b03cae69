"""The routes that start, end and find rolls, and that give their files."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from starlette.responses import HTMLResponse, Response

from weftscan.jobs.results import CUT_PLAN, GRADE
from weftscan.rolls.cutting import format_plan
from weftscan.rolls.order import Order
from weftscan.rolls.record import DEFECTS, RollRecord
from weftscan.station.names import Name
from weftscan.station.review.exports import RollFiles, zipped_corrections
from weftscan.station.review.imports import import_roll, read_results
from weftscan.station.store.rolls import Details, Search
from weftscan.station.store.trends import Period, trends
from weftscan.station.web.common import (
    LARGEST_ID,
    Act,
    IdInPath,
    Json,
    TheRoll,
    TheStation,
    saved_as,
    zip_download,
)

# A report is one file with its own styles and pictures, and runs nothing.
REPORT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

router = APIRouter(prefix="/api")
Count = Annotated[int, Query(ge=0, le=LARGEST_ID)]


class NewDetails(Details, Act):
    pass


class NewRoll(NewDetails):
    style: Name | None = None


class Upload(Act):
    """The texts of the files that `weftscan roll` wrote."""

    inspection: str
    defects: str | None = None
    grade: str | None = None
    order: str | None = None


def _search(
    q: Annotated[str, Query(max_length=200)] = "",
    style: str | None = None,
    verdict: Literal["accepted", "rejected", "incomplete", ""] = "",
    since: date | Literal[""] = "",
    until: date | Literal[""] = "",
) -> Search:
    return Search(q, style, verdict, since or None, until or None)


def _files(
    station: TheStation,
    roll_id: IdInPath,
    shortest_m: float | None = None,
    longest_m: float | None = None,
) -> RollFiles:
    return RollFiles(station.archive, roll_id, shortest_m, longest_m)


TheSearch = Annotated[Search, Depends(_search)]
TheFiles = Annotated[RollFiles, Depends(_files)]


@router.get("/rolls")
def find(
    station: TheStation, search: TheSearch, limit: Count = LARGEST_ID, offset: Count = 0
) -> Json:
    rolls = station.archive.rolls
    found = [roll.as_json() for roll in rolls.find(search, limit, offset)]
    return Json(found, headers={"X-Total-Count": str(rolls.count(search))})


@router.post("/rolls")
def start(station: TheStation, new: NewRoll) -> Json:
    station.look_for_model()
    return Json(station.line.start_roll(new, new.style or None, new.by))


@router.get("/rolls/{roll_id}")
def one(roll: TheRoll) -> Json:
    return Json(roll.as_json())


@router.patch("/rolls/{roll_id}")
def edit(station: TheStation, roll: TheRoll, new: NewDetails) -> Json:
    given = new.model_dump(exclude_unset=True, exclude={"by"})
    return Json(station.archive.change_details(roll.id, given, new.by))


@router.post("/rolls/{roll_id}/end")
def end(station: TheStation, roll: TheRoll, act: Act) -> Json:
    station.look_for_model()
    return Json(station.line.end_roll(roll.id, act.by))


@router.get("/rolls/{roll_id}/report.html")
def report(files: TheFiles) -> Response:
    return HTMLResponse(files.report(), headers={"Content-Security-Policy": REPORT_POLICY})


@router.get("/rolls/{roll_id}/defects.csv")
def defects_file(files: TheFiles) -> Response:
    return Response(files.defects(), media_type="text/csv", headers=_named(files, DEFECTS))


@router.get("/rolls/{roll_id}/grade.json")
def grade_file(files: TheFiles) -> Json:
    return Json(files.grade(), headers=_named(files, GRADE))


@router.get("/rolls/{roll_id}/cuts")
def cuts(files: TheFiles) -> Json:
    return Json(files.cuts())


@router.get("/rolls/{roll_id}/cut-plan.csv")
def cuts_file(files: TheFiles) -> Response:
    return Response(
        format_plan(files.cuts()), media_type="text/csv", headers=_named(files, CUT_PLAN)
    )


@router.get("/rolls/{roll_id}/files.zip")
def all_files(files: TheFiles) -> Response:
    return zip_download(files.zipped(), f"{files.roll.name}.zip")


@router.post("/imports")
def open_results(station: TheStation, upload: Upload) -> Json:
    files = {
        RollRecord.FILE: upload.inspection,
        DEFECTS: upload.defects,
        GRADE: upload.grade,
        Order.FILE: upload.order,
    }
    results = read_results(files, station.models.newest.rules)
    return Json(station.archive.tell_of_roll(import_roll(station.archive, results, upload.by)))


@router.get("/trends")
def over_time(station: TheStation, search: TheSearch, by: Period = "day") -> Json:
    return Json(trends(station.archive.rolls.find(search), by))


@router.get("/corrections")
def corrections(station: TheStation) -> Json:
    return Json(station.archive.count_corrections())


@router.get("/corrections.zip")
def corrections_file(station: TheStation) -> Response:
    return zip_download(zipped_corrections(station.archive), f"corrections-{date.today()}.zip")


def _named(files: RollFiles, file: str) -> dict[str, str]:
    return saved_as(f"{files.roll.name} {file}")
