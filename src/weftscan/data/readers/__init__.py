"""One reader for each format, and the choice between them."""

from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.data.images import IMAGE_SUFFIXES, is_image
from weftscan.data.readers import masks, yolo
from weftscan.data.readers.listing import Listing

READERS = {"YOLO": yolo.read, "images with masks": masks.read}


def read_folder(root: Path) -> Listing:
    """Recognise a folder's format and list its labelled images, without decoding them."""
    if not root.is_dir():
        fault = "is not a folder" if root.exists() else "does not exist"
        raise UserError(f"{root} {fault}. Give the folder that holds your images and labels.")
    files = list_files(root)
    if not any(map(is_image, files)):
        raise UserError(
            f"{root} holds no images ({', '.join(sorted(IMAGE_SUFFIXES))}). "
            "Give the folder that holds your images and labels."
        )
    fits = {name: listing for name, read in READERS.items() if (listing := read(root, files))}
    if not fits:
        raise UserError(
            f"{root} holds images, but no labels that weftscan reads. It takes YOLO (images/a.jpg "
            "with labels/a.txt) and masks (images/a.jpg with masks/a.png or a_mask.png)."
        )
    if len(fits) > 1:
        raise UserError(f"{root} fits both {' and '.join(fits)}. Keep one kind of label in it.")
    return fits.popitem()[1]
