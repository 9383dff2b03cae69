"""A whole picture in 1,024 bits, which outlast flips, quarter turns, stretching and compression.

They are the signs of its thumbnail's cosine transform. Every frequency counts the same, so a
weave, a print or a lamp's glow, which take few, can't make two pieces of cloth alike.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from weftscan.data.copies.search import similar_pairs
from weftscan.imaging.arrays import Flags, Floats, Integers, Pixels
from weftscan.imaging.images import with_channels

SIDE = 32
BYTES = SIDE**2 // 8
AGREEMENT = 0.72  # of the signs; unrelated cloth agrees in half
FAINTEST = 0.004  # grey levels in the median frequency; below it, signs are rounding
SORTS = 120

_FROM_EDGE = SIDE / 2 - np.abs(np.arange(SIDE) - SIDE / 2 + 0.5)
_RAMP = np.sin(np.pi / 2 * np.minimum(1, _FROM_EDGE / 5)) ** 2
_TAPER = np.outer(_RAMP, _RAMP).astype(np.float32)  # or a stripe cut by the edge fills the spectrum
_ODD_ROWS, _ODD_COLUMNS = np.indices((SIDE, SIDE)) % 2 == 1
_FLIPS = np.array([_ODD_ROWS & False, _ODD_ROWS, _ODD_COLUMNS, _ODD_ROWS ^ _ODD_COLUMNS])
# What the eight ways do to a place (x, y) that is measured from the picture's centre.
_MIRRORS = [np.diag(signs) for signs in ([1, 1], [1, -1], [-1, 1], [-1, -1])]
WAYS: Floats = np.array([*_MIRRORS, *(mirror[::-1] for mirror in _MIRRORS)], float)


def signature(pixels: Pixels) -> bytes | None:
    """An image's signature, or None if it is too blank to tell from any other."""
    whole = with_channels(pixels, 1).astype(np.float32)  # 8 bits would round the texture away
    grey = cv2.resize(whole, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    spectrum = cv2.dct((grey - grey.mean()) * _TAPER)
    return np.packbits(spectrum > 0).tobytes() if np.median(abs(spectrum)) > FAINTEST else None


def alike_pairs(signatures: Sequence[bytes | None]) -> tuple[Integers, Floats, Integers]:
    """Pairs of images that look alike, closest first, with their agreement and which of `WAYS`."""
    known = np.flatnonzero([one is not None for one in signatures])
    packed = np.frombuffer(b"".join(filter(None, signatures)), np.uint8)
    signs = np.unpackbits(packed).view(bool).reshape(-1, SIDE, SIDE)
    pairs = _candidates(signs)
    upright, transposed = _words(signs), _words(signs.transpose(0, 2, 1))
    differing = np.empty((len(WAYS), len(pairs)), np.int16)
    for turned, words in enumerate((upright, transposed)):
        unflipped = upright[pairs[:, 0]] ^ words[pairs[:, 1]]
        for flip, inverted in enumerate(_words(_FLIPS)):
            differing[4 * turned + flip] = _differences(unflipped, inverted)
    agreement = 1 - differing.min(0) / SIDE**2
    kept = np.argsort(-agreement, kind="stable")[: np.count_nonzero(agreement >= AGREEMENT)]
    return known[pairs[kept]], agreement[kept], differing.argmin(0)[kept]


def _candidates(signs: Flags) -> Integers:
    even = signs[:, ::2, ::2]  # no flip changes these
    both = np.stack([_words(even), _words(even.transpose(0, 2, 1))], axis=1)
    bits = SIDE**2 // 4
    found = similar_pairs(
        both.reshape(-1, bits // 64),
        2 * np.arange(len(signs)),
        distance=_differences,
        most=int((1.03 - AGREEMENT) * bits),
        odds=np.ones(bits),
        sorts=SORTS,
    )
    return found[:, :2]


def _words(signs: Flags) -> Integers:
    flat = signs.reshape(len(signs), signs.shape[1] * signs.shape[2])
    return np.ascontiguousarray(np.packbits(flat, axis=1)).view(np.uint64)


def _differences(first: Integers, second: Integers) -> Integers:
    return np.asarray(np.bitwise_count(first ^ second).sum(1, dtype=np.int16))
