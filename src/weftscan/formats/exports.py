"""Predictions as a labelled folder, to be corrected in a labelling tool and ingested again."""

import filecmp
import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from weftscan.common.errors import UserError
from weftscan.common.files import shown, write_atomically
from weftscan.common.tables import as_text, format_table

ExportFormat = Literal["labelme", "coco", "tianchi", "csv"]
Results = dict[Path, dict[str, Any]]  # `predict`'s lines, by the image's path under its input
SINGLE_FILES = {"coco": "coco.json", "tianchi": "tianchi.json", "csv": "predictions.csv"}
TIANCHI_FOLDERS = {True: "defect_Images", False: "normal_Images"}  # good cloth has no entry there


class Export:
    def __init__(self, kind: ExportFormat, out: Path, sources: list[tuple[Path, Path]]) -> None:
        """`sources` are images with their names. Nothing that exists is ever replaced."""
        self._kind, self._out = kind, out
        self._sources = {name: image for image, name in sources}
        self._results: Results = {}
        claimed: dict[Path, Path] = {}
        for image, name in sources:
            own = name.with_suffix(".json") if kind == "labelme" else name
            if claimed.setdefault(own, image) != image:
                raise UserError(
                    f"{claimed[own]} and {image} would both be written to {out / own}. "
                    "Give a folder that holds both, or predict them apart."
                )
            for copy in {self._copy_of(name, True), self._copy_of(name, False)}:
                if copy.exists() and not filecmp.cmp(image, copy, shallow=False):
                    raise UserError(
                        f"{copy} exists, and is another image. Write to another folder."
                    )
        for label in claimed if kind == "labelme" else [Path(SINGLE_FILES[kind])]:
            if (out / label).exists():
                raise UserError(
                    f"{out / label} exists, and may hold corrections. Write to another folder."
                )

    def add(self, name: Path, result: dict[str, Any]) -> None:
        self._results[name] = result

    def write(self, classes: list[str]) -> None:
        for name, result in self._results.items():
            if not (copy := self._copy_of(name, bool(result["defects"]))).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                draft = copy.with_name(f".{copy.name}.part")
                shutil.copyfile(self._sources[name], draft).replace(copy)
        for file, content in WRITERS[self._kind](self._results, classes):
            write_atomically(self._out / file, content, durable=False)

    def _copy_of(self, name: Path, has_defects: bool) -> Path:
        in_place = (self._out / name).resolve() == self._sources[name].resolve()
        sorted_out = self._kind == "tianchi" and not in_place
        return self._out / (TIANCHI_FOLDERS[has_defects] if sorted_out else "") / name


Files = Iterator[tuple[Path | str, bytes]]


def _labelme(results: Results, _: list[str]) -> Files:
    for name, result in results.items():
        shapes: list[dict[str, Any]] = [
            {
                "label": defect["label"],
                "points": [defect["box"][:2], defect["box"][2:]],
                "group_id": None,
                "description": f"score {defect['score']}",
                "shape_type": "rectangle",
                "flags": {},
            }
            for defect in result["defects"]
        ]
        image = {"imagePath": name.name, "imageData": None}
        size = {"imageHeight": result["height"], "imageWidth": result["width"]}
        document = {"version": "5.5.0", "flags": {}, "shapes": shapes, **image, **size}
        yield name.with_suffix(".json"), _json(document)


def _coco(results: Results, classes: list[str]) -> Files:
    images, annotations = [], list[dict[str, Any]]()
    for number, (name, result) in enumerate(results.items(), 1):
        size = {"width": result["width"], "height": result["height"]}
        images.append({"id": number, "file_name": name.as_posix(), **size})
        for defect in result["defects"]:
            left, top, right, bottom = defect["box"]
            width, height = round(right - left, 1), round(bottom - top, 1)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": classes.index(defect["label"]) + 1,
                    "bbox": [left, top, width, height],
                    "area": round(width * height, 2),
                    "segmentation": [],
                    "iscrowd": 0,
                    "score": defect["score"],
                }
            )
    categories = [{"id": number, "name": name} for number, name in enumerate(classes, 1)]
    document = {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    yield SINGLE_FILES["coco"], _json(document)


def _tianchi(results: Results, classes: list[str]) -> Files:
    from weftscan.formats.tianchi import NUMBERS

    are_the_contests = all(name in NUMBERS for name in classes)
    numbers = NUMBERS if are_the_contests else {name: n for n, name in enumerate(classes, 1)}
    entries = [
        {
            "name": name.as_posix(),
            "category": numbers[defect["label"]],
            "defect_name": defect["label"],
            "bbox": defect["box"],
            "score": defect["score"],
        }
        for name, result in results.items()
        for defect in result["defects"]
    ]
    yield SINGLE_FILES["tianchi"], _json(entries)


def _csv(results: Results, _: list[str]) -> Files:
    rows: list[list[Any]] = [["image", "width", "height", "label", "score", "x1", "y1", "x2", "y2"]]
    for name, result in results.items():
        image = [as_text(shown(name)), result["width"], result["height"]]
        defects = [[as_text(d["label"]), d["score"], *d["box"]] for d in result["defects"]]
        rows += [image + defect for defect in defects or [[""] * 6]]
    yield SINGLE_FILES["csv"], format_table(rows)


def _json(content: Any) -> bytes:
    return json.dumps(content, indent=2).encode()  # in ASCII, which tools on Windows read right


WRITERS: dict[ExportFormat, Callable[[Results, list[str]], Files]] = {
    "labelme": _labelme,
    "coco": _coco,
    "tianchi": _tianchi,
    "csv": _csv,
}
