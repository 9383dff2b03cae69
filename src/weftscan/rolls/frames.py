"""A roll's frames, from a folder a video or the pages of one file."""

import heapq
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from weftscan.common.errors import UserError
from weftscan.common.files import list_files
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.imaging import images, tiff
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.video import Video, is_video
from weftscan.rolls.camera import Camera
from weftscan.rolls.gaps import MISSING, Lost
from weftscan.rolls.numbering import put_in_order

REMEDY = "Give a folder of frames, a video, or one long image."
DECODERS = max(1, usable_cores() // 2)  # threads


class Frame(NamedTuple):
    """A frame as its camera saw it."""

    pixels: Pixels
    camera: int = 0
    position_mm: float | None = None  # an encoder's
    is_video: bool = False  # so it may overlap the one before


class Page(NamedTuple):
    path: Path
    content: bytes
    place: tiff.Place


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
        self.done, self.total = 0, len(self.paths)  # files, or a video's frames
        self._missing = missing or [0] * len(self.paths)

    def __iter__(self) -> Iterator[Frame | Lost]:
        if is_video(self.paths[0]):
            return self._video_frames(self.paths[0])
        return ordered_map(decode, self._pages(), DECODERS)

    def _pages(self) -> Iterator[Page | Lost]:
        reader = PageReader()
        for path, missing in zip(self.paths, self._missing, strict=True):
            self.done += 1
            if missing:
                yield missing_before(path, missing, reader.pages_each)
            yield from reader.read(path)

    def _video_frames(self, path: Path) -> Iterator[Frame | Lost]:
        with open_video(path) as video:
            self.total = video.count
            for item in video_frames(video, path):
                self.done += item.frames if isinstance(item, Lost) else 1
                self.total = max(self.total, self.done)
                yield item


class PageReader:
    """Reads files into their pages. A lost file is taken to have as many as the one before."""

    def __init__(self) -> None:
        self.pages_each = 1

    def read(self, path: Path) -> Iterator[Page | Lost]:
        try:
            content = images.read_file(path)
        except images.UnreadableImage as error:
            yield Lost(f"{path} {error}.", self.pages_each)
            return
        places, is_whole = tiff.list_pages(io.BytesIO(content))
        yield from (Page(path, content, place) for place in places)
        if is_whole:
            self.pages_each = len(places)
        else:
            yield Lost(f"{path} {images.CUT_SHORT}.", max(self.pages_each - len(places), 1))


def missing_before(path: Path, files: int, pages_each: int) -> Lost:
    return Lost(f"{files} missing before {path}, by its number.", files * pages_each, MISSING)


def decode(page: Page | Lost) -> Frame | Lost:
    if isinstance(page, Lost):
        return page
    try:
        return Frame(images.decode_page(page.content, page.place))
    except images.UnreadableImage as error:
        which = f", page {page.place.number + 1}," if page.place.number else ""
        return Lost(f"{page.path}{which} {error}.")


def open_video(path: Path) -> Video:
    try:
        return Video(path)
    except images.UnreadableImage as error:
        raise UserError(f"{path} {error}. {REMEDY}") from error


def video_frames(video: Video, path: Path | str) -> Iterator[Frame | Lost]:
    for frame in video.frames():
        if isinstance(frame, int):
            yield Lost(f"{path} {images.CUT_SHORT}.", frame)
        else:
            yield Frame(frame, is_video=True)


def abreast(
    sources: Sequence[Iterable[Frame | Lost]], cameras: Sequence[Camera]
) -> Iterator[Frame | Lost]:
    """Several cameras' frames, in turns that keep the cameras level along the roll."""

    def measured(index: int) -> Iterator[tuple[float, Frame | Lost]]:
        headway = Headway(cameras[index])
        for item in sources[index]:
            yield headway.mm, item._replace(camera=index)
            headway.add(item)

    merged = heapq.merge(*map(measured, range(len(sources))), key=lambda pair: pair[0])
    return (item for _, item in merged)


class Headway:
    """Roughly how far a camera has got: the length of its frames, laid end to end."""

    def __init__(self, camera: Camera) -> None:
        self.mm, self._frame_mm, self._camera = 0.0, 0.0, camera

    def add(self, item: Frame | Lost) -> None:
        if isinstance(item, Frame):
            self._frame_mm = len(self._camera.to_roll(item.pixels)) * self._camera.along
        self.mm += self._frame_mm * (item.frames if isinstance(item, Lost) else 1)
