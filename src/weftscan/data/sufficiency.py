"""Whether a data set holds enough to train and calibrate a model."""

from weftscan.common.errors import UserError
from weftscan.data.dataset import Dataset
from weftscan.data.records import Split

FEWEST_BOXED = 5  # training images


def require_enough_images(dataset: Dataset) -> None:
    """Refuse a set with no good cloth to learn from, or none to calibrate a threshold on.

    The cloth around boxes is good cloth too.
    """
    purposes: dict[Split, str] = {"train": "learn from", "val": "calibrate on"}
    for split, purpose in purposes.items():
        if not any(record.is_located for record in dataset.split(split)):
            raise UserError(
                f"Too few images: the {split} split in {dataset.folder}/splits.csv has no good "
                f"cloth to {purpose}. Add good images, in a folder `good`; twenty of each fabric "
                "are a fair start. Copies of one image count as one."
            )


def has_enough_boxes(dataset: Dataset) -> bool:
    """Whether the training split has enough boxed or outlined images to teach their classes."""
    return sum(bool(len(record.boxes)) for record in dataset.split("train")) >= FEWEST_BOXED
