"""A roll's frames, from a folder or from the pages of one file."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.imaging import images, tiff
from weftscan.imaging.arrays import Pixels
from weftscan.rolls.gaps import MISSING, Lost
from weftscan.rolls.numbering import put_in_order

REMEDY = "Give a folder of frames, or one long image."


class _Page(NamedTuple):
    path: Path
    content: bytes
    number: int


class FrameFiles:
    """The frames in order, decoded a little ahead. Each page of a TIFF is a frame."""

    def __init__(self, source: Path, check_numbers: bool) -> None:
        if source.is_dir():
            names = [name for name in list_files(source) if images.is_image(name)]
            if not names:
                raise UserError(f"{source} holds no images. {REMEDY}")
            names, missing = put_in_order(names, source, check_numbers)
            self.paths = [source / name for name in names]
        elif source.exists():
            self.paths, missing = [source], None
        else:
            raise UserError(f"{source} does not exist. {REMEDY}")
        self.would_miss_a_loss = missing is None and len(self.paths) > 1
        self.files_read = 0
        self._missing = missing or [0] * len(self.paths)

    def __iter__(self) -> Iterator[Pixels | Lost]:
        return ordered_map(_decode, self._pages(), max(1, usable_cores() // 2))

    def _pages(self) -> Iterator[_Page | Lost]:
        pages_each = 1  # a lost file is taken to have as many as the one before
        for path, missing in zip(self.paths, self._missing, strict=True):
            if missing:
                why = f"{missing} missing before {path}, by its number."
                yield Lost(why, missing * pages_each, MISSING)
            self.files_read += 1
            try:
                content = images.read_file(path)
            except images.UnreadableImage as error:
                yield Lost(f"{path} {error}.", pages_each)
                continue
            numbers, is_whole = tiff.list_pages(io.BytesIO(content))
            yield from (_Page(path, content, number) for number in numbers)
            if is_whole:
                pages_each = len(numbers)
            else:
                yield Lost(f"{path} {images.CUT_SHORT}.", max(pages_each - len(numbers), 1))


def _decode(page: _Page | Lost) -> Pixels | Lost:
    if isinstance(page, Lost):
        return page
    try:
        return images.decode_page(page.content, page.number)
    except images.UnreadableImage as error:
        which = f", page {page.number + 1}," if page.number else ""
        return Lost(f"{page.path}{which} {error}.")
