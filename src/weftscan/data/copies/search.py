"""Finding similar codes among millions, in a time that grows with their number alone.

Sorted by a few of their bits, similar codes often lie side by side. Each sort takes other bits.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from weftscan.imaging.arrays import Integers

Distance = Callable[[NDArray[Any], NDArray[Any]], Integers]

KEY_BITS, NEIGHBOURS = 32, 3
PARTNERS = 32  # of each owner, so that memory is bounded in a crowd of similar images
CHUNK = 1 << 16  # codes at a time, which stay in the processor's cache
_LOW = (1 << 32) - 1
_BITS_OF_WORDS = np.arange(1 << 16, dtype=np.uint32) >> np.arange(16, dtype=np.uint32)[:, None] & 1


def similar_pairs(
    codes: NDArray[Any],
    starts: Integers,
    *,
    distance: Distance,
    most: int,
    odds: NDArray[Any],
    sorts: int,
) -> Integers:
    """(n, 3): two owners whose codes come within `most` of each other, and how near, nearest first.

    Owner k has the codes from `starts[k]` on. `odds` weighs each of a code's first bits as a key.
    """
    count, rng = len(starts), np.random.default_rng(0)
    nobody = (most + 1) * count
    closest = np.full((count, PARTNERS), nobody)  # distance x count + partner
    for _ in range(sorts if len(codes) else 0):
        keys = _sorted_keys(codes, rng.choice(len(odds), KEY_BITS, False, odds / odds.sum()))
        for start in range(0, len(keys), CHUNK):
            order = keys[start : start + CHUNK + NEIGHBOURS] & _LOW
            lined_up = codes.take(order, axis=0)
            for gap in range(1, NEIGHBOURS + 1):
                distances = distance(lined_up[:-gap], lined_up[gap:])
                near = np.flatnonzero(distances <= most)
                ends = starts.searchsorted(order[[near, near + gap]], "right") - 1
                apart = ends[0] != ends[1]
                ranks = distances[near[apart]].astype(int) * count
                for own, other in (ends[:, apart], ends[::-1, apart]):
                    np.minimum.at(closest, (own, other % PARTNERS), ranks + other)
    owners = np.nonzero(closest < nobody)[0]
    distances, others = np.divmod(closest[closest < nobody], max(count, 1))
    ranked = np.column_stack([np.minimum(owners, others), np.maximum(owners, others), distances])
    ranked = ranked[np.argsort(distances, kind="stable")]
    firsts = np.unique(ranked[:, 0] * count + ranked[:, 1], return_index=True)[1]
    return ranked[np.sort(firsts)]


def _sorted_keys(codes: NDArray[Any], bits: Integers) -> Integers:
    """These bits of each code, followed by the code's index in the low half, in order."""
    words = codes.view(np.uint16).reshape(len(codes), -1)
    tables = np.zeros((bits.max() // 16 + 1, 1 << 16), np.uint32)  # each word's part of a key
    for place, bit in enumerate(bits[::-1].tolist()):
        tables[bit // 16] |= _BITS_OF_WORDS[bit % 16 ^ 7] << place  # as `packbits` orders them
    keys = np.arange(len(codes))
    for start in range(0, len(codes), CHUNK):
        part = words[start : start + CHUNK]
        key = sum(table.take(part[:, word]) for word, table in enumerate(tables))
        keys[start : start + CHUNK] |= np.asarray(key, np.int64) << 32
    keys.sort()
    return keys
