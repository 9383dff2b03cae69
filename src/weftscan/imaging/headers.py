"""What an image file says of itself, so that a harmful one is refused before it is decoded."""

import io
import logging
import warnings

from PIL import Image, UnidentifiedImageError

from weftscan.imaging import tiff
from weftscan.imaging.unreadable import UnreadableImage

# Pillow warns at half of its limit, which a line-scan image may well reach.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # of damage, which decoding reports
logging.getLogger("PIL.TiffImagePlugin").disabled = True

TOO_MANY = "has over 178 million pixels; cut it into pieces"
MOST_PIXELS = 178_956_970  # Pillow's limit


def open_header(content: bytes) -> Image.Image:
    """The image with its size, and not yet decoded."""
    try:
        return Image.open(io.BytesIO(content))
    except Image.DecompressionBombError as error:
        raise UnreadableImage(TOO_MANY) from error
    except (UnidentifiedImageError, OSError, ValueError) as error:
        if not content.startswith(tiff.SIGNATURES):
            raise UnreadableImage("is not an image, or is cut short") from error
    # Pillow knows only some of TIFF's depths. For the others, a blank of their size stands in.
    width, height = tiff.read_tags(io.BytesIO(content)).upright_size
    if width * height > MOST_PIXELS:
        raise UnreadableImage(TOO_MANY)
    return Image.new("1", (width, height), None)
