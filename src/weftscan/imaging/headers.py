"""What an image file says of itself, so that a harmful one is refused before it is decoded."""

import io
import warnings

from PIL import Image, UnidentifiedImageError

from weftscan.imaging.images import UnreadableImage

# Pillow warns at half of its limit, which a line-scan image may well reach.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_header(content: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(content))
    except Image.DecompressionBombError as error:
        raise UnreadableImage("has over 178 million pixels; cut it into pieces") from error
    except (UnidentifiedImageError, OSError, ValueError) as error:
        raise UnreadableImage("is not an image, or is cut short") from error
