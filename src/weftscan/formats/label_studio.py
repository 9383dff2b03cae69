"""Label Studio's JSON, JSON-MIN and CSV: a task for each image, with regions in percent."""

import csv
import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from pydantic import BaseModel

from weftscan.common.tables import read_table
from weftscan.formats.folder import Folder, bare, parse
from weftscan.formats.label_studio_regions import read_results
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_in_name
from weftscan.formats.settings import IngestSettings
from weftscan.imaging.images import is_image

# The columns of the short exports that hold neither the image nor its labels.
BOOKKEEPING = {
    *("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"),
}
MOST_CELL = 1 << 28  # characters; a brush stroke is far longer than the csv module allows


class Result(BaseModel):
    value: dict[str, Any] = {}  # a relation has none
    original_width: float | None = None
    original_height: float | None = None


class Annotation(BaseModel):
    result: list[Result] = []
    was_cancelled: bool = False
    skipped: bool = False
    ground_truth: bool = False


class Task(BaseModel):
    data: dict[str, Any]
    annotations: list[Annotation] = []
    completions: list[Annotation] = []  # their name before version 1
    predictions: list[Any] = []


class Work(NamedTuple):
    """One labeller's results for an image. None, if the task was skipped or only predicted."""

    image: str
    results: list[Any] | None


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file, works in _exports(folder):
        listing.used.add(file)
        for work in works:
            found = folder.pictures.named(work.image, file)
            listing.attach(
                file, work.image, found, partial(_labels, file, work), split_in_name(file)
            )
    return listing


def _exports(folder: Folder) -> Iterator[tuple[Path, Iterator[Work]]]:
    def files(*kinds: tuple[str, ...]) -> list[Path]:
        return sorted({file for keys in kinds for file in folder.holding(".json", *keys)})

    for file in files(("data", "annotations"), ("data", "completions"), ("data", "predictions")):
        content = folder.json(file)
        yield file, _full(file, content if isinstance(content, list) else [content])
    for file in files(("[]", "annotation_id", "annotator"), ("[]", "id", "image", "label")):
        yield file, _short(file, folder.json(file))
    for file in folder.ending(".csv", ".tsv"):
        header = folder.header(file, {"annotationid"})
        if "annotator" in map(bare, header):
            yield file, _short(file, _rows(folder, file, header))


def _full(file: Path, tasks: list[Any]) -> Iterator[Work]:
    for number, content in enumerate(tasks, 1):
        task = parse(Task, content, file, f"task {number}")
        _, image = _image(file, number, task.data)
        made = task.annotations or task.completions
        done = [one for one in made if not (one.was_cancelled or one.skipped)]
        for annotation in [one for one in done if one.ground_truth] or done:
            yield Work(
                image, [one.model_dump(exclude={"value"}) | one.value for one in annotation.result]
            )
        if not done and (made or task.predictions):
            yield Work(image, None)


def _short(file: Path, rows: Iterable[Any]) -> Iterator[Work]:
    """The rows of JSON-MIN or CSV, in which each of the project's tools has a column."""
    for number, row in enumerate(rows, 1):
        column, image = _image(file, number, row if isinstance(row, dict) else {})
        cells = [cell for key, cell in row.items() if cell and key not in (column, *BOOKKEEPING)]
        values = [one for cell in cells for one in (cell if isinstance(cell, list) else [cell])]
        # A lone choice is written as bare text.
        results = [{"choices": [one]} if isinstance(one, str) else one for one in values]
        if row.get("annotation_id") or ("annotation_id" not in row and "label" in row):
            yield Work(image, [one for one in results if not isinstance(one, int | float)])


def _rows(folder: Folder, file: Path, header: list[str]) -> Iterator[dict[str, Any]]:
    """The CSV's rows as JSON-MIN has them."""
    csv.field_size_limit(MOST_CELL)
    own = {bare(name): name for name in BOOKKEEPING}
    columns = {own.get(bare(name), name.casefold()): () for name in header}
    for row in read_table(folder.checked(file), columns, ["annotation_id"]) or []:
        try:
            yield {
                column: json.loads(cell) if "{" in cell or cell.startswith("[") else cell
                for column, cell in row.cells.items()
            }
        except (ValueError, RecursionError) as error:
            raise BadLabel(file, f"line {row.line} holds regions that are damaged") from error


def _image(file: Path, number: int, data: dict[str, Any]) -> tuple[str, str]:
    """The field that holds a task's image, and the path in its address."""
    for key in sorted(data, key=lambda key: key != "image"):
        if isinstance(address := data[key], str):
            path, _, query = address.partition("?")  # local storage is `?d=PATH`
            path = unquote(query.removeprefix("d=") if query.startswith("d=") else path)
            if is_image(Path(path)):
                return key, path
    raise BadLabel(file, f"task {number} names no image file")


def _labels(file: Path, work: Work, size: Size) -> Labels:
    labels, name = Labels(file, size), Path(work.image).name
    if work.results is None:
        labels.doubt = file, f"has no submitted annotation for {name}"
    read_results(labels, name, work.results or [])
    return labels
