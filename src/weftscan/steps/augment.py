"""The `augment` step: extra images of rare defects, and a picture of what training will see."""

from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.files import output_folder
from weftscan.data.augment.crops import Crops
from weftscan.data.augment.direction import directed_classes
from weftscan.data.augment.lessons import LessonCrops
from weftscan.data.augment.paste import paste_rare_defects
from weftscan.data.augment.settings import AugmentSettings
from weftscan.data.dataset import Dataset, DatasetWriter, Sample, all_boxes
from weftscan.data.sufficiency import has_enough_boxes, require_enough_images
from weftscan.imaging import images
from weftscan.imaging.boxes import sizes
from weftscan.reports.drawing import contact_sheet

SHEET_CROPS = 48
SHEET_SIDE = 224


def augment(
    dataset_folder: Path, out: Path, settings: AugmentSettings, seed: int
) -> dict[str, Any]:
    """Write `pasted/`, a data set of extra training images, and `contact-sheet.jpg`."""
    dataset = Dataset(dataset_folder)
    require_enough_images(dataset)
    rng = np.random.default_rng(seed)
    with output_folder(out, "augment") as folder:
        writer = DatasetWriter(folder / "pasted")
        records = [
            writer.add(f"pasted-{number}.png", images.encode(sample.pixels), sample)
            for number, sample in enumerate(paste_rare_defects(dataset, settings.paste, rng))
        ]
        writer.finish(records, dataset.info.model_copy(update={"mask_labels": None, "twins": {}}))

        examples = _examples(dataset, Dataset(folder / "pasted"), settings, rng)
        sheet = contact_sheet(examples, dataset.info.classes)
        (folder / "contact-sheet.jpg").write_bytes(images.encode(sheet, ".jpg"))

    directed = [dataset.info.classes[k] for k in sorted(directed_classes(dataset.split("train")))]
    unturned = directed and settings.draw.turn == "auto"
    note(
        f"augment: {len(records)} rare defects pasted"
        + (f"; never turned, as they have a direction: {', '.join(directed)}" if unturned else "")
    )
    return {"pasted": len(records), "directed_classes": directed}


def _examples(
    dataset: Dataset, pasted: Dataset, settings: AugmentSettings, rng: np.random.Generator
) -> list[Sample]:
    """Crops as training will draw them: labelled ones, or else those with drawn defects."""
    if not has_enough_boxes(dataset):
        lessons = LessonCrops(dataset, 1.0, SHEET_SIDE)
        return [Sample(lessons.draw(rng).pixels, *all_boxes([])) for _ in range(SHEET_CROPS)]
    typical = float(np.median(sizes(all_boxes(dataset.split("train"))[0]).max(1)))
    crops = Crops(dataset, pasted, settings.draw, min(1.0, SHEET_SIDE / (3 * typical)), SHEET_SIDE)
    return [crops.draw(rng) for _ in range(SHEET_CROPS)]
