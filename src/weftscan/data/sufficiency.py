from weftscan.common.errors import UserError
from weftscan.data.dataset import Dataset, Split

FEWEST_DEFECTIVE: dict[Split, int] = {"train": 5, "val": 1}


def require_enough_images(dataset: Dataset) -> None:
    """Refuse a set from which no model could be trained and calibrated."""
    for split, needed in FEWEST_DEFECTIVE.items():
        count = sum(not record.is_good for record in dataset.split(split))
        if count < needed:
            raise UserError(
                f"Too few images to train on: the {split} split in {dataset.folder}/splits.csv has "
                f"{count} with a defect, and needs at least {needed}. Add labelled images; "
                "a useful model takes dozens for each class."
            )


def has_enough_boxes(dataset: Dataset) -> bool:
    """Whether the training split has enough boxed or outlined images to teach their classes."""
    return sum(bool(len(r.boxes)) for r in dataset.split("train")) >= FEWEST_DEFECTIVE["train"]
