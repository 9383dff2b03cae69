"""The one image decoder, for training and prediction alike."""

from pathlib import Path

import cv2
import numpy as np

from weftscan.common.errors import UserError
from weftscan.imaging.arrays import Pixels

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"}
DEPTHS = (np.uint8, np.uint16)
MOST_BYTES = 2 << 30

# Unreadable files are reported by name; OpenCV's own log lines would only add noise.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


class UnreadableImage(UserError):
    """Its message is the reason alone: callers know the file's name."""


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UnreadableImage(f"is larger than {MOST_BYTES >> 30} GB")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImage(f"can't be read: {error.strerror}") from error


def decode(content: bytes, flags: int = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) -> Pixels:
    """Upright pixels, grey or RGB and of 8 or 16 bits, as the file has them."""
    try:
        pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    except cv2.error:  # empty, or over a gigapixel
        pixels = None
    if pixels is None:
        raise UnreadableImage("is not an image, is cut short or has over 2^30 pixels")
    if pixels.dtype not in DEPTHS:
        raise UnreadableImage(f"has {pixels.dtype} pixels, where 8 or 16 unsigned bits are needed")
    if pixels.ndim == 2:
        return pixels[..., None]
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)


def encode(pixels: Pixels, suffix: str = ".png", quality: int = 95) -> bytes:
    if pixels.ndim == 3 and pixels.shape[2] == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    return cv2.imencode(suffix, pixels, options)[1].tobytes()


def is_grey(pixels: Pixels) -> bool:
    """Grey cameras' images are often saved with three equal channels."""
    return all(np.array_equal(pixels[..., 0], pixels[..., c]) for c in range(1, pixels.shape[2]))


def with_channels(pixels: Pixels, channels: int) -> Pixels:
    if pixels.shape[2] == channels:
        return pixels
    if channels == 1:
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def shrink(pixels: Pixels, scale: float) -> Pixels:
    """Averages over areas, so a thin line fades instead of falling between samples."""
    if scale == 1:
        return pixels
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return np.atleast_3d(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def mean_colour(pixels: Pixels) -> tuple[int, ...]:
    """What fills the space beyond an image's edge, in training and in use."""
    return tuple(round(value) for value in cv2.mean(np.ascontiguousarray(pixels[::4, ::4])))
