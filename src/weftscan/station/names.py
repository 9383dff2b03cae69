"""Names as operators type them. They stay text wherever they go, and never become paths."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from weftscan.common.names import tidy

LONGEST_NAME = 100


def _clean(typed: str) -> str:
    """One line, without the control characters that a barcode reader may add."""
    return tidy("".join(own for own in tidy(typed) if unicodedata.category(own) != "Cc"))


Name = Annotated[
    str, Field(max_length=LONGEST_NAME, coerce_numbers_to_str=True), AfterValidator(_clean)
]
