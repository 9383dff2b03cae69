"""A line-scan image too long to hold, a strip at a time. OpenCV decodes only whole files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyvips

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.images import UnreadableImage

STRIP_PIXELS = 1 << 20
FORMATS = {"uchar": np.uint8, "ushort": np.uint16}
STREAMED = {".png", ".tif", ".tiff", ".jpg", ".jpeg"}


class LongImage:
    """Its strips have the pixels that `images.decode` gives."""

    def __init__(self, image: Any) -> None:
        self._image = image[:3] if image.bands > 2 else image[0]
        self.height: int = image.height
        self.strip_rows: int = max(1, STRIP_PIXELS // image.width)

    @staticmethod
    def open(path: Path) -> "LongImage | None":
        """None for one that must be decoded whole: a BMP, a turned or CMYK one, or no image."""
        if path.suffix.lower() not in STREAMED:
            return None
        try:
            source = pyvips.Source.new_from_file(str(path))
            image = pyvips.Image.new_from_source(
                source, "", access="sequential", fail_on="truncated"
            )
        except pyvips.Error:
            return None
        fields = {
            name: image.get(name) for name in ("orientation", "n-pages") if image.get_typeof(name)
        }
        if fields.get("n-pages", 1) > 1:
            raise UnreadableImage(f"{path} has several pages. Save each as a frame in a folder.")
        plain = image.format in FORMATS and image.interpretation != "cmyk"
        return LongImage(image) if plain and fields.get("orientation", 1) == 1 else None

    def __iter__(self) -> Iterator[Pixels]:
        image, region = self._image, pyvips.Region.new(self._image)
        for top in range(0, self.height, self.strip_rows):
            rows = min(self.strip_rows, self.height - top)
            try:
                content = region.fetch(0, top, image.width, rows)
            except pyvips.Error as error:
                raise UnreadableImage(f"is cut short or damaged from row {top}") from error
            yield np.frombuffer(content, FORMATS[image.format]).reshape(rows, image.width, -1)
