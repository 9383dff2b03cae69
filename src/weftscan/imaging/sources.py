"""The forms in which a caller may hand over an image."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import (
    BITSPERSAMPLE,
    PHOTOMETRIC_INTERPRETATION,
    SAMPLEFORMAT,
    TiffImageFile,
)

from weftscan.common.errors import UserError
from weftscan.imaging import images, tiff_tags
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.ranges import as_unsigned

Source = str | os.PathLike[str] | bytes | Pixels | Image.Image

DEEP_MODES = ("I;16", "I;16L", "I;16B", "I;16N", "I", "F")
SMIN, SMAX = 340, 341  # the tags of a TIFF's range


def read_source(source: Source) -> Pixels:
    """The pixels of any source. A TIFF's pages lie one under another."""
    pages = read_pages(source)
    with _naming(source), images.within_memory():
        return pages[0] if len(pages) == 1 else np.vstack(pages)


def read_pages(source: Source) -> list[Pixels]:
    """The pixels of each page of a source. Only a TIFF has more than one."""
    with _naming(source):
        if isinstance(source, np.ndarray):
            return [_from_array(source)]
        if isinstance(source, Image.Image):
            return [_from_pillow(source)]
        content = source if isinstance(source, bytes) else images.read_file(Path(source))
        return images.decode_pages(content)


def settled(source: Source) -> Source:
    """The source, or a Pillow image's pixels as they are now: its owner may turn the page."""
    if not isinstance(source, Image.Image):
        return source
    with _naming(source):
        return _from_pillow(source)


def _from_array(values: Pixels) -> Pixels:
    layers = np.atleast_3d(values)
    if values.ndim not in (2, 3) or layers.shape[2] not in (1, 3, 4) or not values.size:
        raise UserError(
            "An image array must be (height, width), or (height, width, 3) in RGB. This one is "
            f"{values.shape}."
        )
    return as_unsigned(np.ascontiguousarray(layers[..., :3], layers.dtype.newbyteorder("=")))


def _from_pillow(picture: Image.Image) -> Pixels:
    try:
        upright = ImageOps.exif_transpose(picture)
    except (OSError, ValueError, SyntaxError) as error:
        raise images.UnreadableImage(f"{images.CUT_SHORT}, or its file is closed") from error
    if upright.mode not in DEEP_MODES:
        is_grey = upright.mode in ("1", "L", "LA")
        return _from_array(np.array(upright.convert("L" if is_grey else "RGB")))
    values = np.atleast_3d(np.array(upright))
    if not isinstance(picture, TiffImageFile):
        return _from_array(values)
    # Beyond 8 bits, Pillow hands a TIFF's samples over as they are stored.
    said = picture.tag_v2
    bits, is_signed = said.get(BITSPERSAMPLE, (16,))[0], said.get(SAMPLEFORMAT) == (2,)
    if upright.mode != "F":
        values = values.astype(f"{'i' if is_signed else 'u'}{4 if bits > 16 else 2}")
    declared = tiff_tags.declared_range(said.get(SMIN), said.get(SMAX))
    photometric = said.get(PHOTOMETRIC_INTERPRETATION, tiff_tags.BLACK_IS_ZERO)
    tags = tiff_tags.Tags(upright.size, photometric, bits, declared=declared)
    return tiff_tags.interpret(values, tags)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    """Put the source's name before the reason that it can't be read."""
    try:
        yield
    except images.UnreadableImage as error:
        raise images.UnreadableImage(f"{path_of(source) or 'The image'} {error}.") from error


def path_of(source: Source) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
