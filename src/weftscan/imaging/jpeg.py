"""Noticing a JPEG that was cut short but has its end marker. OpenCV decodes one without error."""

import re

import simplejpeg

from weftscan.imaging.arrays import Pixels

SIGNATURE = b"\xff\xd8\xff"
PROGRESSIVE = b"\xff\xc2"  # such a file loses detail everywhere, and not its end
FILL = 128  # what the decoder paints where the data ran out
CORNER = 4  # pixels
# libjpeg's words for it. Its other warnings are harmless, and many cameras' files draw them.
DATA_RAN_OUT = re.compile("premature end|instead of RST", re.IGNORECASE)


def is_cut_short(content: bytes, pixels: Pixels) -> bool:
    """Whether the data ends early. Only a suspect file is decoded again, small and strictly."""
    corners = (pixels[0, :CORNER], pixels[0, -CORNER:], pixels[-1, :CORNER], pixels[-1, -CORNER:])
    ends_in_fill = any((corner == FILL).all() for corner in corners)  # EXIF may have turned it
    if not ends_in_fill and PROGRESSIVE not in content:
        return False
    try:
        simplejpeg.decode_jpeg(content, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        return bool(DATA_RAN_OUT.search(str(error)))
    return False
