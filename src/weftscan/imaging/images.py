"""The one image decoder, for training and prediction alike."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from weftscan.imaging import jpeg, tiff, tiff_tags
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.ranges import as_unsigned
from weftscan.imaging.unreadable import CUT_SHORT as CUT_SHORT
from weftscan.imaging.unreadable import NO_IMAGE
from weftscan.imaging.unreadable import UnreadableImage as UnreadableImage

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".dib", ".tif", ".tiff", ".webp"),
    *(".avif", ".gif", ".jp2", ".pbm", ".pgm", ".ppm", ".pnm"),
}
# These can't be decoded. They count as images so that they are reported, and never passed over.
UNSUPPORTED_SUFFIXES = {
    *(".heic", ".heif", ".hif", ".jxl", ".jxr", ".exr", ".tga", ".pcx", ".psd", ".qoi"),
    *(".raw", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"),
}
ANIMATION = re.compile(
    rb"\x89PNG.{,4096}\0\x08acTL|RIFF.{4}WEBPVP8X.{,4096}ANIM|.{4}ftypavis|GIF8.{,4096}NETSCAPE",
    re.DOTALL,
)
AS_STORED = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
MOST_BYTES = 2 << 30
TOO_LARGE = "is too large for the memory; cut it into smaller images"
# OpenCV, OpenVINO and threads have no error of their own for it.
OUT_OF_MEMORY = re.compile(
    "(failed to|can't|cannot) alloc|bad_alloc|start new thread", re.IGNORECASE
)

# Unreadable files are reported by name; OpenCV's own log lines would only add noise.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def is_image(path: Path) -> bool:
    """Whether the name is an image's, even of a type that can't be decoded."""
    suffix = path.suffix.lower()
    return suffix in IMAGE_SUFFIXES or suffix in UNSUPPORTED_SUFFIXES


def read_file(path: Path) -> bytes:
    if path.suffix.lower() in UNSUPPORTED_SUFFIXES:
        raise UnreadableImage("is of a type that can't be read; save it as PNG, TIFF or JPEG")
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UnreadableImage(f"is larger than {MOST_BYTES >> 30} GB")
        with within_memory():
            return path.read_bytes()
    except OSError as error:
        raise UnreadableImage(f"can't be read: {error.strerror}") from error


@contextmanager
def within_memory(name: Path | None = None) -> Iterator[None]:
    """Report running out of memory as `UnreadableImage`. A small file may hold a gigapixel."""
    try:
        yield
    except (MemoryError, cv2.error, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not OUT_OF_MEMORY.search(str(error)):
            raise
        raise UnreadableImage(f"{name} {TOO_LARGE}." if name else TOO_LARGE) from error


def decode(content: bytes, flags: int = AS_STORED) -> Pixels:
    """The upright pixels of a file with one page: grey or RGB, and of 8 or 16 bits."""
    first, *others = _places(content)
    if others:
        raise UnreadableImage("has several pages; save each as a file")
    return decode_page(content, first, flags)


def decode_pages(content: bytes) -> list[Pixels]:
    """The pixels of each page of a TIFF, or of the one that any other file has."""
    pages = [decode_page(content, place) for place in _places(content)]
    if len({(page.shape[1:], page.dtype) for page in pages}) > 1:
        raise UnreadableImage("has pages that differ in width or depth; save each as a file")
    return pages


def decode_page(content: bytes, place: tiff.Place, flags: int = AS_STORED) -> Pixels:
    """The pixels of one page, whose place `tiff.list_pages` gave."""
    if content.startswith(tiff.SIGNATURES):
        with within_memory():
            samples, tags = tiff.read_page(content, place)
            return tiff_tags.interpret(samples, tags, as_mask=flags == cv2.IMREAD_UNCHANGED)
    if ANIMATION.match(content):
        raise UnreadableImage("is an animation; save each frame as a file")
    try:
        with within_memory():
            pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:  # empty, or over a gigapixel
        pixels = None
    if pixels is None:
        raise UnreadableImage(NO_IMAGE)
    if content.startswith(jpeg.SIGNATURE) and jpeg.is_cut_short(content, pixels):
        raise UnreadableImage(CUT_SHORT)
    with within_memory():
        return _as_rgb(as_unsigned(pixels))


def _places(content: bytes) -> list[tiff.Place]:
    pages = tiff.list_pages(io.BytesIO(content))
    if not pages.is_whole:
        raise UnreadableImage(CUT_SHORT)
    return pages.places


def _as_rgb(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2:
        return pixels[..., None]
    swap = cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
    return cv2.cvtColor(pixels, swap, pixels)  # in place: a large frame's new pages cost far more


def encode(pixels: Pixels, suffix: str = ".png", quality: int = 95) -> bytes:
    if pixels.ndim == 3 and pixels.shape[2] == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, pixels, options)[1].tobytes()


def is_grey(pixels: Pixels) -> bool:
    """Whether all channels are equal, which is how grey cameras' images are often saved."""
    return all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in range(1, pixels.shape[2]))


def with_channels(pixels: Pixels, channels: int) -> Pixels:
    if pixels.shape[2] == channels:
        return pixels
    if channels == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def shrink(pixels: Pixels, scale: float) -> Pixels:
    """Scale down by averaging, so that a thin line fades instead of falling between samples."""
    if scale == 1:
        return pixels
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return np.atleast_3d(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def mean_colour(pixels: Pixels) -> tuple[int, ...]:
    """An image's mean colour, which fills the space beyond its edge in training and in use."""
    return tuple(round(value) for value in cv2.mean(np.ascontiguousarray(pixels[::4, ::4])))
