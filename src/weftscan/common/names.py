"""Comparing and sorting names as people type them."""

import re
import unicodedata
from functools import cache


def tidy(name: str) -> str:
    """A name, whatever kind of space it was typed with."""
    return " ".join(unicodedata.normalize("NFC", name).split())


@cache
def fold(name: str) -> str:
    """Equal for names that differ only by case, spaces, the letters' width or a stray full stop."""
    plain = tidy(unicodedata.normalize("NFKC", name)).casefold().replace(" ", "")
    return "".join(filter(str.isprintable, plain)).rstrip(".") or plain


def natural(text: str) -> list[tuple[str, int]]:
    """A sort key that puts f2 before f10."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,99})", text)]
