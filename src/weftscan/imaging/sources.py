"""The forms in which a caller may hand over an image."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels

Source = str | os.PathLike[str] | bytes | Pixels


def read_source(source: Source) -> Pixels:
    """The pixels of a path, a file's bytes or an array. A TIFF's pages lie one under another."""
    pages = read_pages(source)
    with _naming(source), images.within_memory():
        return pages[0] if len(pages) == 1 else np.vstack(pages)


def read_pages(source: Source) -> list[Pixels]:
    """The pixels of each page of a source. Only a TIFF has more than one."""
    if isinstance(source, np.ndarray):
        pixels = np.atleast_3d(source)
        is_image = source.ndim in (2, 3) and pixels.shape[2] in (1, 3, 4) and pixels.size > 0
        if source.dtype not in images.DEPTHS or not is_image:
            raise UserError(
                "An image array must be uint8 or uint16, (height, width) or (height, width, 3) in "
                f"RGB. This one is {source.dtype}, {source.shape}."
            )
        return [np.ascontiguousarray(pixels[..., :3])]
    with _naming(source):
        content = source if isinstance(source, bytes) else images.read_file(Path(source))
        return images.decode_pages(content)


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    """Put the source's name before the reason that it can't be read."""
    try:
        yield
    except images.UnreadableImage as error:
        raise images.UnreadableImage(f"{path_of(source) or 'The content'} {error}.") from error


def path_of(source: Source) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None
