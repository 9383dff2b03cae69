"""Predictions as a labelled folder, to be corrected in a labelling tool and ingested again."""

import filecmp
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.formats import coco, labelme, table, tianchi
from weftscan.formats.predicted import LabelFiles, PredictedDefect, PredictedImage, trace_outlines
from weftscan.imaging.arrays import Mask

ExportFormat = Literal["labelme", "coco", "tianchi", "csv"]
WRITERS: dict[ExportFormat, Callable[[list[PredictedImage], list[str]], LabelFiles]] = {
    "labelme": labelme.write,
    "coco": coco.write,
    "tianchi": tianchi.write,
    "csv": table.write,
}
SINGLE_FILES = {"coco": coco.FILE, "tianchi": tianchi.FILE, "csv": table.FILE}


class Export:
    """Collects predictions, and writes them as labels with a copy of each image."""

    def __init__(self, kind: ExportFormat, out: Path, sources: list[tuple[Path, Path]]) -> None:
        """Refuse, before any work, to replace a file. `sources` are images with their names."""
        self._kind, self._out = kind, out
        self._sources = {name: image for image, name in sources}
        self._images: list[PredictedImage] = []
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
        for label in claimed if kind == "labelme" else [SINGLE_FILES[kind]]:
            if (out / label).exists():
                raise UserError(
                    f"{out / label} exists, and may hold corrections. Write to another folder."
                )

    def add(self, name: Path, result: dict[str, Any], mask: Mask | None = None) -> None:
        """Take `predict`'s line for an image, and its mask if the model outlines defects."""
        if problem := result.get("problem"):  # with no defects, it would be read back as good cloth
            note(f"{self._sources[name]} can't be judged ({problem}), and is not exported.")
            return
        defects = []
        for defect in result["defects"]:
            outlines = [] if mask is None else trace_outlines(mask, defect["box"])
            defects.append(
                PredictedDefect(defect["label"], defect["score"], defect["box"], outlines)
            )
        self._images.append(PredictedImage(name, result["width"], result["height"], defects))

    def write(self, labels: list[str]) -> None:
        """Write the copies and the label files. `labels` are all that the model can give."""
        if not self._images:
            return
        for image in self._images:
            if not (copy := self._copy_of(image.name, bool(image.defects))).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                draft = copy.with_name(f".{copy.name}.part")
                shutil.copyfile(self._sources[image.name], draft).replace(copy)
        for file, content in WRITERS[self._kind](self._images, labels):
            write_atomically(self._out / file, content, durable=False)

    def _copy_of(self, name: Path, has_defects: bool) -> Path:
        in_place = (self._out / name).resolve() == self._sources[name].resolve()
        if self._kind == "tianchi" and not in_place:
            return self._out / tianchi.FOLDERS[has_defects] / name
        return self._out / name
