"""What is worth computing once for training, and a look at what training will see."""

from pathlib import Path
from typing import Any

import numpy as np

from weftscan.common.console import note
from weftscan.common.files import output_folder
from weftscan.data.augment.crops import Crops
from weftscan.data.augment.direction import directed_classes
from weftscan.data.augment.paste import paste_rare_defects
from weftscan.data.augment.settings import AugmentSettings
from weftscan.data.dataset import Dataset, DatasetWriter, all_boxes
from weftscan.data.sufficiency import require_enough_images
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

        typical = float(np.median(sizes(all_boxes(dataset.split("train"))[0]).max(1)))
        scale = min(1.0, SHEET_SIDE / (3 * typical))
        crops = Crops(dataset, Dataset(folder / "pasted"), settings.draw, scale, SHEET_SIDE)
        sheet = contact_sheet([crops.draw(rng) for _ in range(SHEET_CROPS)], dataset.info.classes)
        (folder / "contact-sheet.jpg").write_bytes(images.encode(sheet, ".jpg"))

    directed = [dataset.info.classes[k] for k in sorted(directed_classes(dataset.split("train")))]
    unturned = directed and settings.draw.turn == "auto"
    note(
        f"augment: {len(records)} rare defects pasted"
        + (f"; never turned, as they have a direction: {', '.join(directed)}" if unturned else "")
    )
    return {"pasted": len(records), "directed_classes": directed}
