"""What a mask's pixels mean: binary, class numbers, a palette or colours, with any soft edges."""

from pathlib import Path

import cv2
import numpy as np

from weftscan.formats.folder import Folder
from weftscan.formats.labels import ONE_CLASS, BadLabel, Size
from weftscan.formats.legends import Colour
from weftscan.formats.names import BACKGROUND, IGNORED, is_background_name
from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Mask, Pixels
from weftscan.imaging.headers import open_header

HIGHEST_NUMBER = 63  # brighter grey is a picture of one class
VOID = 255  # beside class numbers, Pascal VOC's "no class"
VOID_COLOUR, BLACK = (224, 224, 192), (0, 0, 0)  # the first is that number in its palette
FEW_SHADES = 16  # a mask with more has been blurred or compressed
NOISE = 40  # the brightest that JPEG makes the black ground
GREY_SPREAD, JPEG_SPREAD = 24, 48  # between the channels of a mask that is still grey
AROUND, SOLID = np.ones((5, 5), np.uint8), np.ones((3, 3), np.uint8)


def read_mask(
    folder: Folder, file: Path, size: Size | None, colours: dict[Colour, str] | None = None
) -> dict[str, Flags]:
    """Each class's pixels, under its number, its colour as `#ff0000`, or else ONE_CLASS.

    A mask that has only the given colours is read exactly, and each comes under `colour_name`.
    """
    try:
        classes, shape = _interpret(images.read_file(folder.root / file), colours or {})
    except images.UnreadableImage as error:
        raise BadLabel(file, str(error)) from error
    if size and shape != (size.height, size.width):
        raise BadLabel(file, f"is {Size(*shape[::-1])}, but its image is {size}")
    return {name: marked for name, marked in classes.items() if marked.any()}


def colour_name(colour: Colour) -> str:
    return "rgb" + str(colour)


def hue_name(colour: Colour) -> str:
    """The name that a colour comes under in a mask with soft edges."""
    return _hue_name(int(_hue(np.array([colour]))[0]))


def _interpret(
    content: bytes, colours: dict[Colour, str]
) -> tuple[dict[str, Flags], tuple[int, ...]]:
    header, layers = open_header(content), images.decode(content, cv2.IMREAD_UNCHANGED)
    shape, lossy = layers.shape[:2], header.format in ("JPEG", "MPO")
    if layers.dtype != np.uint8:
        layers = cv2.convertScaleAbs(layers, alpha=255 / max(layers.max(), 255)).reshape(
            layers.shape
        )
    if colours and (exact := _by_legend(layers, colours)) is not None:
        return exact, shape
    if layers.shape[2] == 4 and not layers[..., 3].all():  # people paint in any colour there
        return {ONE_CLASS: layers[..., 3] > layers[..., 3].max() / 2}, shape
    bright = dim = np.ascontiguousarray(layers[..., 0])
    if layers.shape[2] > 1:
        red, green, blue = cv2.split(layers)[:3]
        bright, dim = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    peak = int(bright.max())
    if not peak:
        return {}, shape
    coloured = bright is not dim and (bright - dim).max() > (JPEG_SPREAD if lossy else GREY_SPREAD)
    if coloured and header.mode == "P" and not bright[(numbers := np.array(header)) == 0].any():
        return {IGNORED if n == VOID else str(n): numbers == n for n in _values(numbers)}, shape
    if not coloured and not lossy:
        numbers = np.where(bright == VOID, 0, bright) if peak == VOID else bright
        if 0 < numbers.max() <= HIGHEST_NUMBER and (peak < VOID or _solid_values(numbers)):
            return _by_number(numbers), shape
    if lossy and peak <= HIGHEST_NUMBER:
        raise images.UnreadableImage("holds small numbers, which JPEG has blurred; use PNG")
    marked = bright > peak / 2
    if coloured or not lossy:  # a second, darker paint is no soft edge
        is_clean = not lossy and len(_values(bright)) <= FEW_SHADES
        darkest = HIGHEST_NUMBER if not coloured else 0 if is_clean else min(NOISE, peak // 4)
        stands_out = (bright > cv2.dilate(bright, AROUND, iterations=3) / 2) & (bright > darkest)
        marked = stands_out if coloured else marked | stands_out
        if not lossy:
            marked |= np.isin(bright, _solid_values(np.where(marked, 0, bright), darkest))
    if np.r_[marked[0], marked[-1], marked[:, 0], marked[:, -1]].mean() > 0.9 and not marked.all():
        raise images.UnreadableImage("marks all around its edge; defects go on a black ground")
    return (_by_colour(layers[..., :3], marked, lossy) if coloured else {ONE_CLASS: marked}), shape


def _by_legend(layers: Pixels, colours: dict[Colour, str]) -> dict[str, Flags] | None:
    """Each listed colour's pixels, or None if the mask has any other."""
    pixels = layers[..., :3] if layers.shape[2] >= 3 else np.repeat(layers[..., :1], 3, axis=2)
    if layers.shape[2] == 4:
        pixels = pixels * (layers[..., 3:] > 0)
    keys = {VOID_COLOUR: IGNORED} | {colour: colour_name(colour) for colour in colours}
    if BLACK not in colours or not any(map(is_background_name, colours.values())):
        keys[BLACK] = BACKGROUND  # whatever the list calls it
    matches = ((key, cv2.inRange(pixels, colour, colour) > 0) for colour, key in keys.items())
    found = {key: marked for key, marked in matches if marked.any()}
    return found if sum(map(np.count_nonzero, found.values())) == pixels[..., 0].size else None


def _values(numbers: Mask) -> list[int]:
    return list(np.flatnonzero(np.bincount(numbers[numbers > 0])).tolist())


def _solid_values(numbers: Mask, above: int = 0) -> list[int]:
    """The values that fill a patch somewhere, and so are not just a soft edge."""
    if numbers.max() <= above:
        return []
    flat = cv2.erode(numbers, SOLID) == cv2.dilate(numbers, SOLID)
    return [value for value in _values(numbers[flat]) if value > above]


def _by_number(numbers: Mask) -> dict[str, Flags]:
    """Each number's pixels. The lower numbers that resizing leaves around a region are its edge."""
    highest = cv2.dilate(numbers, AROUND)
    cores = np.where(numbers == highest, numbers, 0)
    sure = {
        value: (numbers == value) & (cv2.dilate((cores == value).view(np.uint8), AROUND) > 0)
        for value in _values(cores)
    }
    edge = (numbers >= highest / 2) & ~np.any(list(sure.values()), axis=0)
    return {str(value): own | (edge & (highest == value)) for value, own in sure.items()}


def _by_colour(pixels: Pixels, marked: Flags, lossy: bool) -> dict[str, Flags]:
    """Each hue's pixels, as a soft edge keeps the hue. Only solid patches divide a region."""
    count, regions = cv2.connectedComponents(marked.view(np.uint8))
    paint, owners = pixels[marked].astype(float), regions[marked].astype(int)
    means = np.column_stack([np.bincount(owners, channel, count) for channel in paint.T])
    hues = np.zeros(marked.shape, np.uint8)
    hues[marked] = _hue(paint)
    solid = [] if lossy else _solid_values(hues)
    hues[marked] = np.where(np.isin(hues[marked], solid), hues[marked], _hue(means)[owners])
    return {_hue_name(hue): hues == hue for hue in _values(hues)}


def _hue_name(hue: int) -> str:
    return "#" + "".join(("00", "80", "ff")[level] for level in np.unravel_index(hue, (3, 3, 3)))


def _hue(colours: np.ndarray) -> np.ndarray:
    """Each channel as none, half or all of the brightest, in one number."""
    levels = np.rint(2 * colours / np.maximum(colours.max(1, keepdims=True), 1))
    return np.asarray(levels @ [9, 3, 1], np.uint8)
