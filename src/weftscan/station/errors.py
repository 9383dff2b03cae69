"""The mistakes that the API answers with a status of their own."""

from weftscan.common.errors import UserError


class NotFound(UserError):
    """There is no such roll, defect or picture, or it is no longer kept."""


class Conflict(UserError):
    """The request is sound, but can't be met as things stand."""
