"""CSV: a row for each defect, with its image, class and box; or for each image, with its class."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import shown
from weftscan.common.tables import Row, as_text, format_table, read_table
from weftscan.formats import names
from weftscan.formats.folder import Folder, bare
from weftscan.formats.labels import Labels, Size, Tag
from weftscan.formats.listing import Listing
from weftscan.formats.predicted import LabelFiles, PredictedImage
from weftscan.formats.settings import IngestSettings

FILE = Path("predictions.csv")
ONE_HOT = "_classes.csv"  # Roboflow's, with a column of 0 and 1 for each class
CORNERS = ("x1", "y1", "x2", "y2")
CORNER_AND_SIDES = ("bboxx", "bboxy", "bboxwidth", "bboxheight")
SIDES = ("imagewidth", "imageheight")
# Each column's spellings, without case and punctuation. The first that a table has is taken.
SPELLINGS = {
    "image": "image filename file imagename imagepath filepath imagefile imgname img path imageid",
    "label": "label class labelname classname category categoryname defect defectname defecttype "
    "labels type verdict classid",
    "x1": "x1 xmin xtl left",
    "y1": "y1 ymin ytl top",
    "x2": "x2 xmax xbr right",
    "y2": "y2 ymax ybr bottom",
    "imagewidth": "imagewidth width",
    "imageheight": "imageheight height",
    "split": "split subset",
    **{name: name for name in CORNER_AND_SIDES},
}
IMAGE_COLUMNS = set(SPELLINGS["image"].split())
GEOMETRY = re.compile(
    r"[xy](min|max|\d|cent\w+)?|c[xy]|left|top|.*(box|points|polygon|pixels|rle).*"
)
Reader = Callable[[Path, list[Row], Size], Labels]


def read(folder: Folder, _: IngestSettings) -> Listing:
    listing = Listing()
    for file in folder.ending(".csv", ".tsv"):
        try:
            rows, labels = _table(folder, file)
        except UserError as error:
            if not isinstance(error.__cause__, UnicodeError):
                raise
            continue  # it may be any other table, and is reported with the files that are not read
        by_image = defaultdict(list)
        for row in rows:
            by_image[row.text("image")].append(row)
        for name, own in by_image.items():
            split = names.split_named(own[0].text("split")) or names.split_in_name(file)
            found = folder.pictures.named(name, file)
            listing.attach(file, name, found, partial(labels, file, own), split)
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


def _table(folder: Folder, file: Path) -> tuple[list[Row], Reader]:
    """The rows of a table that holds labels, and the way to read them."""
    header = folder.header(file, IMAGE_COLUMNS)
    given = list(map(bare, header))
    found = {name: [s for s in spelt.split() if s in given] for name, spelt in SPELLINGS.items()}
    columns = {name: own[:1] for name, own in found.items() if own}
    if "image" not in columns or "annotationid" in given:  # the second is Label Studio's
        return [], _boxes
    path = folder.checked(file)
    for numeric in (CORNERS, CORNER_AND_SIDES):
        if columns.keys() >= set(numeric):
            return read_table(path, columns, numeric) or [], partial(_boxes, numeric=numeric)
    if file.name == ONE_HOT:
        classes = [name for name in header if bare(name) not in IMAGE_COLUMNS]
        named = {"image": columns["image"]} | {f"is {name}": [name] for name in classes}
        return read_table(path, named, list(named)[1:]) or [], _one_hot
    if "label" not in columns or any(map(GEOMETRY.fullmatch, given)):
        return [], _boxes
    rows = [row for row in read_table(path, columns, ["label"]) or [] if row.text("label")]
    is_telling = any(names.is_telling_name(row.text("label")) for row in rows)
    return rows if is_telling else [], _verdicts


def _boxes(file: Path, rows: list[Row], size: Size, numeric: tuple[str, ...] = CORNERS) -> Labels:
    labels = Labels(file, size)
    for row in rows:
        with labels.reading(where := f"line {row.line}"):
            if all(map(row.text, SIDES)):
                width, height = map(row.number, SIDES)
                labels.state_size(width, height, row.text("image"))
            name = row.text("label")
            if not any(map(row.text, numeric)):
                labels.tags += [Tag(name)] if name else []
                continue
            box = list(map(row.number, numeric))
            if numeric == CORNER_AND_SIDES:
                box[2:] = box[0] + box[2], box[1] + box[3]
            labels.add_pixel_box(where, name, box)
    return labels


def _verdicts(file: Path, rows: list[Row], size: Size) -> Labels:
    given = (row.text("label") for row in rows)
    return Labels(file, size, tags=[Tag(name, names.may_be_class(name)) for name in given])


def _one_hot(file: Path, rows: list[Row], size: Size) -> Labels:
    labels = Labels(file, size)
    for row in rows:
        with labels.reading(f"line {row.line}"):
            marked = (column for column in row.cells if column != "image" and row.number(column))
            labels.tags += [Tag(column.removeprefix("is "), is_class=True) for column in marked]
    if not labels.tags:
        labels.doubt = file, f"gives {rows[0].text('image')} no class"
    return labels
