"""Comparing and sorting names as people type them."""

import re
import unicodedata
from functools import cache

WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|\d+")


def tidy(name: str) -> str:
    """A name with single plain spaces, whatever kind it was typed with."""
    return " ".join(unicodedata.normalize("NFC", name).split())


@cache
def fold(name: str) -> str:
    """A key for comparing names, without case, spaces, the letters' width or a stray full stop."""
    plain = tidy(unicodedata.normalize("NFKC", name)).casefold().replace(" ", "")
    return "".join(filter(str.isprintable, plain)).rstrip(".") or plain


@cache
def mentions(name: str, term: str) -> bool:
    """Whether a name has this term, or its plural: `Holes` and `smallHole` do, `whole` doesn't."""
    words, wanted = _words(name), _words(term)
    has_term = any(f" {wanted}{ending} " in f" {words} " for ending in ("", "s", "es"))
    return fold(name) == fold(term) or (bool(wanted) and has_term)


def _words(name: str) -> str:
    """A name's words in lower case, with a space between. Each Chinese character is one."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(WORD.findall(spaced.casefold()))


def natural(text: str) -> list[tuple[str, int]]:
    """A sort key that puts f2 before f10."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,99})", text)]
