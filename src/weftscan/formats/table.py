"""CSV: a row for each defect, with its image, class and corners. A row with none is good cloth."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import shown
from weftscan.common.tables import Row, as_text, format_table, read_table
from weftscan.formats.folder import Folder
from weftscan.formats.labels import Labels, Size
from weftscan.formats.listing import Listing
from weftscan.formats.names import split_named, split_of
from weftscan.formats.predicted import LabelFiles, PredictedImage
from weftscan.formats.settings import IngestSettings

FILE = Path("predictions.csv")
CORNERS = ("x1", "y1", "x2", "y2")
COLUMNS = {
    "image": ("filename", "file"),
    "label": ("class",),
    **dict(zip(CORNERS, (["xmin"], ["ymin"], ["xmax"], ["ymax"]), strict=True)),
    "width": (),
    "height": (),
}


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.ending(".csv"):
        by_image = defaultdict(list)
        try:
            rows = read_table(folder.checked(file), COLUMNS, CORNERS) or []
        except UserError as error:
            if not isinstance(error.__cause__, UnicodeError):
                raise
            listing.problems.append((file, "is not UTF-8 text"))  # it may be any other table
            continue
        for row in rows:
            by_image[row.text("image")].append(row)
        for name, own in by_image.items():
            found = folder.pictures.named(name, file)
            split = split_named(file.stem) or split_of(file)
            listing.attach(file, name, found, partial(_labels, file, own), split)
    return listing


def write(predicted: list[PredictedImage], _: list[str]) -> LabelFiles:
    header = ["image", "width", "height", "label", "score", *CORNERS]
    rows: list[list[object]] = []
    for image in predicted:
        start: list[object] = [as_text(shown(image.name)), image.width, image.height]
        for defect in image.defects:
            rows.append([*start, as_text(defect.label), defect.score, *defect.box])
        if not image.defects:
            rows.append(start + [""] * (len(header) - len(start)))
    yield FILE, format_table([header, *rows])


def _labels(file: Path, rows: list[Row], size: Size) -> Labels:
    labels = Labels(file, size)
    for row in rows:
        where = f"line {row.line}"
        try:
            if row.text("width") and row.text("height"):
                labels.state_size(row.number("width"), row.number("height"), row.text("image"))
            if any(map(row.text, ("label", *CORNERS))):
                labels.add_box(where, row.text("label"), list(map(row.number, CORNERS)))
        except ValueError as error:
            labels.report(where, str(error))
    return labels
