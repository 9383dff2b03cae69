"""The pages of a TIFF file, and their samples as they are stored.

OpenCV obeys only some of a TIFF's tags beyond 8 bits, and walks from the first page to reach any.
"""

import io
import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from weftscan.imaging.tiff_tags import RGB, YCBCR, Tags, declared_range
from weftscan.imaging.unreadable import CUT_SHORT, NO_IMAGE, UnreadableImage

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # the last two are BigTIFF's
THUMBNAIL_OR_MASK = 0b101
MOST_PIXELS = 1 << 30
JPEG_COMPRESSIONS = (6, 7, 33007, 34892)  # their decoder turns YCbCr into RGB

# Unreadable files are reported by name; the library's own log lines would only add noise.
logging.getLogger("tifffile").disabled = True


class Place(NamedTuple):
    """Where a page lies in its file."""

    number: int  # from 0
    offset: int


class Pages(NamedTuple):
    places: list[Place]  # without thumbnails and transparency masks
    is_whole: bool  # or else the file ends before its last page


FIRST = Place(0, 0)  # of any file


def list_pages(file: BinaryIO) -> Pages:
    """Find the pages without decoding them. A file that is no TIFF has just one."""
    if not file.read(4).startswith(SIGNATURES):
        return Pages([FIRST], True)
    places, visited = list[Place](), set[int]()
    try:
        with _opened(file) as tiff:
            offset = tiff.pages.first.offset
            while offset and offset not in visited:
                place = Place(len(visited), offset)
                visited.add(offset)
                page, offset = _page_at(tiff, place), _offset_after(tiff, offset)
                if not page.subfiletype & THUMBNAIL_OR_MASK:
                    places.append(place)
    except UnreadableImage:
        return Pages(places, False)
    return Pages(places or [FIRST], offset == 0)


def read_tags(file: BinaryIO) -> Tags:
    """What the first page says of itself."""
    with _opened(file) as tiff:
        return _tags_of(tiff.pages.first)


def read_page(content: bytes, place: Place) -> tuple[NDArray[Any], Tags]:
    """A page's samples as (height, width, samples), and the tags that say what they mean."""
    with _opened(io.BytesIO(content)) as tiff:
        page = _page_at(tiff, place) if place.number else tiff.pages.first
        if not 0 < page.imagelength * page.imagewidth <= MOST_PIXELS:
            raise UnreadableImage(NO_IMAGE)
        if page.imagedepth > 1:
            raise UnreadableImage("is a volume; save each slice as a file")
        pieces = np.array([page.dataoffsets, page.databytecounts])
        # The library would paint what is missing black.
        if not pieces.all() or pieces.shape[1] < np.prod(page.chunked):
            raise UnreadableImage(CUT_SHORT)
        if pieces.sum(0).max() > len(content):
            raise UnreadableImage(CUT_SHORT)
        planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        return np.moveaxis(planes, 0, 2).reshape(*planes.shape[1:3], -1), _tags_of(page)


@contextmanager
def _opened(file: BinaryIO) -> Iterator[TiffFile]:
    import tifffile  # it takes a while to load

    try:
        # Microscopes' files would otherwise have all their pages read at every opening.
        with tifffile.TiffFile(file, offset=0, is_lsm=False, is_scanimage=False) as tiff:
            yield tiff
    except UnreadableImage, MemoryError:
        raise
    except NotImplementedError as error:
        raise UnreadableImage(f"is a kind of TIFF that can't be read ({error})") from error
    except Exception as error:  # each codec has errors of its own, and damaged tags raise any
        raise UnreadableImage(CUT_SHORT) from error


def _page_at(tiff: TiffFile, place: Place) -> TiffPage:
    from tifffile import TiffPage

    tiff.filehandle.seek(place.offset)
    return TiffPage(tiff, place.number)


def _offset_after(tiff: TiffFile, offset: int) -> int:
    """Where the next page lies, as the end of this one's directory says. 0 if there is none."""
    file, layout = tiff.filehandle, tiff.tiff
    file.seek(offset)
    [tags] = struct.unpack(layout.tagnoformat, file.read(layout.tagnosize))
    file.seek(tags * layout.tagsize, io.SEEK_CUR)
    return int(struct.unpack(layout.offsetformat, file.read(layout.offsetsize))[0])


def _tags_of(page: TiffPage) -> Tags:
    value = page.tags.valueof
    photometric = value("PhotometricInterpretation", 1)
    if photometric == YCBCR and page.compression in JPEG_COMPRESSIONS and page.planarconfig == 1:
        photometric = RGB
    return Tags(
        size=(int(page.imagewidth), int(page.imagelength)),
        photometric=int(photometric),
        bits=page.bitspersample if isinstance(page.bitspersample, int) else 8,
        extras=tuple(map(int, page.extrasamples)),
        orientation=int(value("Orientation", 1)),
        declared=declared_range(value("SMinSampleValue"), value("SMaxSampleValue")),
        palette=page.colormap,
    )
