"""The error of every reader of images."""

from weftscan.common.errors import UserError

CUT_SHORT = "is cut short or damaged"
NO_IMAGE = "is not an image, is cut short or has over 2^30 pixels"


class UnreadableImage(UserError):
    """An image that can't be used. The message is the reason alone, as callers know the file."""
