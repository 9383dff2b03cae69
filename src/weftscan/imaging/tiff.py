"""The pages of a TIFF file. OpenCV decodes only the first unless it is told of the others."""

import warnings
from typing import BinaryIO, NamedTuple

from PIL.TiffImagePlugin import ImageFileDirectory_v2

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # the last two are BigTIFF's
SUBFILE_TYPE = 254  # the tag that says what a page is
THUMBNAIL_OR_MASK = 0b101

# Pillow warns of a directory that is cut short, which `list_pages` reports.
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")


class Pages(NamedTuple):
    numbers: list[int]  # from 0, without thumbnails and transparency masks
    is_whole: bool  # or else the file ends before its last page


ONE_PAGE = Pages([0], True)


def list_pages(file: BinaryIO) -> Pages:
    """Find the pages without decoding them. A file that is no TIFF has just page 0."""
    header = file.read(16)
    if len(header) < 16 or not header.startswith(SIGNATURES):
        return ONE_PAGE
    directory = ImageFileDirectory_v2(header if header.startswith(b"II+") else header[:8])
    size = file.seek(0, 2)
    numbers, visited = list[int](), set[int]()
    while offset := directory.next:
        if offset in visited or offset >= size:
            return Pages(numbers, False)
        file.seek(offset)
        directory.load(file)  # if that fails, `next` stays, and has then been visited
        kind = directory.get(SUBFILE_TYPE)
        if directory.next != offset and not (isinstance(kind, int) and kind & THUMBNAIL_OR_MASK):
            numbers.append(len(visited))
        visited.add(offset)
    return Pages(numbers or [0], True)
