"""What a TIFF's tags say that its samples mean, at any depth."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from weftscan.imaging.arrays import Pixels
from weftscan.imaging.depth import TOP
from weftscan.imaging.ranges import Range, as_unsigned
from weftscan.imaging.unreadable import CUT_SHORT, UnreadableImage

WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR, LAB = 0, 1, 2, 3, 5, 6, 8
COLOURS = {WHITE_IS_ZERO: 1, BLACK_IS_ZERO: 1, RGB: 3, PALETTE: 1, CMYK: 4, YCBCR: 3, LAB: 3}
PREMULTIPLIED, ALPHA = 1, 2  # what an extra sample may be
# For each orientation: whether rows are stored as columns, and then the steps down and across.
ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Tags(NamedTuple):
    size: tuple[int, int]  # as stored
    photometric: int
    bits: int
    extras: tuple[int, ...] = ()  # what each sample after the colours is
    orientation: int = 1
    declared: Range | None = None
    palette: NDArray[Any] | None = None  # (3, entries)

    @property
    def upright_size(self) -> tuple[int, int]:
        return self.size[::-1] if 5 <= self.orientation <= 8 else self.size


def declared_range(least: Any, greatest: Any) -> Range | None:
    """The range that two tags give, each with a value for every sample or one for all."""
    if least is None or greatest is None:
        return None
    return float(np.min(least)), float(np.max(greatest))


def interpret(samples: NDArray[Any], tags: Tags, as_mask: bool = False) -> Pixels:
    """The upright grey or RGB pixels. A mask keeps its alpha, and any class numbers as they are."""
    count = _count_colours(samples, tags)
    if tags.photometric == PALETTE:
        pixels = _from_palette(samples[..., 0], tags)
    elif as_mask and _holds_numbers(samples):
        pixels = samples[..., :count].astype(np.uint16)
    else:
        pixels = _at_full_depth(samples[..., :count], tags.bits, tags.declared)
    # Many programs write RGBA, or grey with alpha, and don't say that it is.
    extra = tags.extras[0] if tags.extras else ALPHA
    if samples.shape[2] > count and (extra == PREMULTIPLIED or (as_mask and extra == ALPHA)):
        alpha = _at_full_depth(samples[..., count : count + 1], tags.bits, None)
        share = alpha / np.float32(np.iinfo(alpha.dtype).max)
        if extra == PREMULTIPLIED:
            pixels = _like(pixels / np.where(share > 0, share, 1), pixels)
        pixels = _in_grey_or_rgb(pixels, tags.photometric)
        if as_mask:
            opacity = _like(share * np.iinfo(pixels.dtype).max, pixels)
            pixels = np.dstack([np.broadcast_to(pixels, (*pixels.shape[:2], 3)), opacity])
    else:
        pixels = _in_grey_or_rgb(pixels, tags.photometric)
    is_transposed, down, across = ORIENTATIONS.get(tags.orientation, (False, 1, 1))
    upright = (pixels.swapaxes(0, 1) if is_transposed else pixels)[::down, ::across]
    return np.ascontiguousarray(upright)


def _count_colours(samples: NDArray[Any], tags: Tags) -> int:
    """How many of each pixel's samples are its colour."""
    count, stored = COLOURS.get(tags.photometric), samples.shape[2]
    if count is None:
        raise UnreadableImage(
            "holds a sensor's raw data or unusual colours; save it as grey or RGB"
        )
    if stored < count:
        raise UnreadableImage(CUT_SHORT)
    bands = stored - sum(extra in (PREMULTIPLIED, ALPHA) for extra in tags.extras)
    if count == 1 and bands in (3, 4):  # as GDAL and others write RGB
        return 3
    if bands > count + 1:
        raise UnreadableImage(f"has {bands} bands; save it as grey or RGB")
    return count


def _holds_numbers(samples: NDArray[Any]) -> bool:
    """Whether signed, wide or float samples are whole numbers, as a mask's classes are."""
    if samples.dtype.kind not in "uif" or samples.dtype in (np.uint8, np.uint16):
        return False
    is_share = samples.dtype.kind == "f" and samples.max() <= 1
    return not is_share and np.array_equal(samples, np.rint(samples.astype(float).clip(0, TOP)))


def _at_full_depth(samples: NDArray[Any], bits: int, declared: Range | None) -> Pixels:
    if samples.dtype.kind == "u" and bits < 8:
        return np.asarray(samples.astype(np.uint16) * 255 // (2**bits - 1), np.uint8)
    if samples.dtype.kind == "u" and 8 < bits < 16:
        return np.asarray(samples << 16 - bits)
    return as_unsigned(samples, declared)


def _from_palette(numbers: NDArray[Any], tags: Tags) -> Pixels:
    if tags.palette is None or numbers.dtype.kind == "f" or numbers.max() >= tags.palette.shape[1]:
        raise UnreadableImage(CUT_SHORT)
    colours = tags.palette.T
    if colours.max() <= 255:  # against the standard, but common
        colours = colours.astype(np.uint8)
    elif tags.bits <= 8:
        colours = (colours >> 8).astype(np.uint8)
    return np.asarray(colours.take(numbers.astype(np.uint16), axis=0))


def _in_grey_or_rgb(pixels: Pixels, photometric: int) -> Pixels:
    top = np.iinfo(pixels.dtype).max
    if photometric == WHITE_IS_ZERO:
        return np.asarray(~pixels)
    if photometric == CMYK:
        return _like(~pixels[..., :3] * (~pixels[..., 3:] / np.float32(top)), pixels)
    if photometric == YCBCR:
        return cv2.cvtColor(np.ascontiguousarray(pixels[..., [0, 2, 1]]), cv2.COLOR_YCrCb2RGB)
    if photometric == LAB:  # a and b are signed, whatever the file says of its samples
        tints = pixels[..., 1:].view(f"i{pixels.itemsize}") * (256 / (top + 1))
        lab = np.dstack([pixels[..., :1] * (100 / top), tints]).astype(np.float32)
        return _like(top * cv2.cvtColor(lab, cv2.COLOR_Lab2RGB), pixels)
    return pixels


def _like(values: NDArray[Any], pixels: Pixels) -> Pixels:
    """The values, rounded to the depth of these pixels."""
    return np.asarray(np.rint(values).clip(0, np.iinfo(pixels.dtype).max), pixels.dtype)
