"""Files that may hold labels, and that no reader took. Their images are never presumed good."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from weftscan.formats import legends
from weftscan.formats.folder import NOT_UTF8, Folder
from weftscan.formats.names import IMAGE_NAME

FROM_CVAT = "which weftscan doesn't read. Export as `CVAT for images` or COCO instead"
# Exports that are known by their files' paths. Their pictures are no cloth.
EXPORTS = {
    r"(^|/)task-\d+-annotation-\d+-[^/]*\.(png|npy)$": (
        "is from Label Studio's brush export, whose masks don't name their images. Export the "
        "project as JSON instead, which holds the same brush strokes"
    ),
    r"_gt(Fine|Coarse)_\w+\.(png|json)$": f"is in Cityscapes' format, {FROM_CVAT}",
    r"(^|/)semantic_rgb/": f"is in KITTI's format, {FROM_CVAT}",
    r"(^|/)gt/gt\.txt$|(^|/)instances/labels\.txt$": f"is in MOT's format, {FROM_CVAT}",
    r"(^|/)wider_face_split/": f"is in WIDER Face's format, {FROM_CVAT}",
    r"-annotations-(bbox|object-|human-).*csv$": f"is in Open Images' format, {FROM_CVAT}",
    r"(^|/)annotations/panoptic_": f"is in COCO's panoptic format, {FROM_CVAT}",
}
# What tools write beside their class masks: the same again by instance, as arrays, or as a preview.
DERIVED = re.compile(
    r"(^|/)(SegmentationObject\w*|\w*Visualization)/|SegmentationClass.*\.npy$|(^|/)label_viz\.png$"
)
TEXT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".manifest", ".xml", ".csv", ".tsv", ".txt")
BINARY_SUFFIXES = (".xlsx", ".xls", ".ods", ".npy", ".npz", ".mat", ".pkl", ".tfrecord", ".record")
LABEL_WORD = re.compile(
    "box|polygon|points|label|class|categor|defect|annot|object|region|shape|mask|x_?min|segment"
    "|truth|verdict|anomal|encodedpixels",
    re.IGNORECASE,
)
FIELD = re.compile(r'"([^"\n]{1,40})"\s*:|<(\w+)')  # a key of JSON, or a tag of XML
COORDINATES = re.compile(r"(?<![\w.])([\d.]+[ \t,;]+){3}\d|\.[a-zA-Z]{3,4}[ \t]+\d+\b")
UNKNOWN = (
    "seems to hold labels, in a form that weftscan doesn't read. Export them as COCO, VOC or YOLO "
    "(docs/labels.md says which, tool by tool), or move the file out if it holds none"
)
ZIPPED = "holds labels, and lies among the images. Unzip it there"
MOST_PARTS = 12  # of a name


def set_exports_aside(folder: Folder) -> dict[Path, str]:
    """Hide from the readers what is neither cloth nor readable. Give a file of each such export."""
    any_export = re.compile("|".join([*EXPORTS, DERIVED.pattern]))
    hidden = [file for file in folder.files if any_export.search(file.as_posix())]
    folder.set_aside(set(hidden))
    found = {
        next((file for file in hidden if re.search(pattern, file.as_posix())), None): advice
        for pattern, advice in EXPORTS.items()
    }
    return {file: advice for file, advice in found.items() if file}


class Unread:
    """The files that look like labels, among those that no reader understood."""

    def __init__(self, folder: Folder, used: set[Path]) -> None:
        self._folder = folder
        self._stems = {image.stem for image in folder.images if not image.stem.isdecimal()}
        self.beside: dict[Path, tuple[Path, str]] = {}  # by image, a file of its name
        self.general: dict[Path, str] = {}  # files that may speak of any image
        self.others: list[Path] = []  # those that show no sign of labels
        used = used | {*legends.name_lists(folder), *legends.mask_lists(folder)}
        for file in folder.ending(*TEXT_SUFFIXES, *BINARY_SUFFIXES, ".zip"):
            if file not in used and file not in folder.damaged:
                self._sort(file)

    def _sort(self, file: Path) -> None:
        suffix = file.suffix.lower()
        own_images = [] if suffix == ".zip" else self._folder.pictures.beside(file)
        if suffix == ".zip":
            problem = ZIPPED if any(self._zipped_labels(file)) else None
        elif suffix == ".npy" and any(image.parent == file.parent for image in own_images):
            problem = None  # Ultralytics' cache of the image
        elif suffix in BINARY_SUFFIXES:
            problem = UNKNOWN if own_images or LABEL_WORD.search(file.as_posix()) else None
        else:
            problem = self._judge_text(file, bool(own_images))
        if problem is None:
            self.others.append(file)
        elif own_images:
            self.beside |= dict.fromkeys(own_images, (file, problem))
        else:
            self.general[file] = problem

    def _judge_text(self, file: Path, has_image: bool) -> str | None:
        text, suffix = self._folder.start(file), file.suffix.lower()
        is_table = suffix in (".csv", ".tsv")
        if is_table and text.startswith("\ufffd"):  # as UTF-16 does, in which nothing is legible
            return NOT_UTF8
        if is_table:
            fields = [line for line in text.splitlines()[:5] if not IMAGE_NAME.search(line)]
        else:
            fields = ["".join(found) for found in FIELD.findall(text)]
        has_labels = any(map(LABEL_WORD.search, fields)) or (
            (is_table or suffix == ".txt") and COORDINATES.search(text)
        )
        names_images = IMAGE_NAME.search(text) or self._stems & set(re.findall(r"[\w.-]+", text))
        if not (has_labels and (has_image or names_images)):
            return None
        return NOT_UTF8 if "\ufffd" in text else UNKNOWN

    def _zipped_labels(self, file: Path) -> Iterator[str]:
        """The names of the label files in a zip file that has not been unzipped beside itself."""
        present = {path.name for path in self._folder.files}
        path = self._folder.root / file
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as opened:
            for member in map(PurePosixPath, opened.namelist()):
                is_new = member.name not in present and not member.name.startswith(".")
                if is_new and member.suffix.lower() in TEXT_SUFFIXES:
                    yield member.name


class Strays:
    """The names that labels give, and no image has. One may be an image's name, mangled."""

    def __init__(self, names: list[str]) -> None:
        self._whole = {"".join(_parts(name)): name for name in names}
        self._pieces = {piece: name for name in names for piece in _pieces(name)}

    def like(self, image: Path) -> str | None:
        """A name that holds the image's, or that the image's holds."""
        if not self._whole:
            return None
        held = (self._whole[piece] for piece in _pieces(image.stem) if piece in self._whole)
        return self._pieces.get("".join(_parts(image.stem))) or next(held, None)


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())[:MOST_PARTS]


def _pieces(name: str) -> list[str]:
    """Every run of a name's parts."""
    parts = _parts(name)
    return ["".join(parts[i:j]) for j in range(len(parts) + 1) for i in range(j)]
