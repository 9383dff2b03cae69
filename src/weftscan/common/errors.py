"""The error that every part raises for bad input."""


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""
