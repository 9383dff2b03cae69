"""Reading an image too long to hold, a strip at a time. OpenCV decodes only whole files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from weftscan.imaging import tiff, tiff_tags
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.images import CUT_SHORT, UnreadableImage

STRIP_PIXELS = 1 << 20
FORMATS = {"uchar": np.uint8, "ushort": np.uint16}
JPEG_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif"}
STREAMED = {".png", ".tif", ".tiff", *JPEG_SUFFIXES}


class LongImage:
    """An image that is read from the top, in strips. They have the pixels that `decode` gives."""

    def __init__(self, image: Any) -> None:
        self._image = image[:3] if image.bands > 2 else image[0]
        self.height: int = image.height
        self.strip_rows: int = max(1, STRIP_PIXELS // image.width)

    @staticmethod
    def open(path: Path) -> LongImage | None:
        """Give None for a file that must be decoded whole, such as a BMP or a paged TIFF."""
        suffix = path.suffix.lower()
        if suffix not in STREAMED:
            return None
        with path.open("rb") as file:
            places, is_whole = tiff.list_pages(file)
            if not is_whole or [place.number for place in places] != [0]:
                return None
            if places != [tiff.FIRST] and not _streams_true(tiff.read_tags(file)):
                return None
        # A JPEG that was cut short but has its end marker gets only a warning.
        fail_on = "warning" if suffix in JPEG_SUFFIXES else "truncated"
        try:
            source = pyvips.Source.new_from_file(str(path))
            image = pyvips.Image.new_from_source(source, "", access="sequential", fail_on=fail_on)
        except pyvips.Error:
            return None
        is_turned = image.get_typeof("orientation") and image.get("orientation") != 1
        is_plain = image.format in FORMATS and image.interpretation != "cmyk"
        return LongImage(image) if is_plain and not is_turned else None

    def __iter__(self) -> Iterator[Pixels]:
        image, region = self._image, pyvips.Region.new(self._image)
        for top in range(0, self.height, self.strip_rows):
            rows = min(self.strip_rows, self.height - top)
            try:
                content = region.fetch(0, top, image.width, rows)
            except pyvips.Error as error:
                raise UnreadableImage(f"{CUT_SHORT} from row {top}") from error
            yield np.frombuffer(content, FORMATS[image.format]).reshape(rows, image.width, -1)


def _streams_true(tags: tiff_tags.Tags) -> bool:
    """Whether libvips gives a TIFF's pixels just as `decode` does."""
    is_direct = tags.photometric in (
        tiff_tags.WHITE_IS_ZERO,
        tiff_tags.BLACK_IS_ZERO,
        tiff_tags.RGB,
    )
    return is_direct and tags.bits in (1, 8, 16) and set(tags.extras) <= {tiff_tags.ALPHA}
