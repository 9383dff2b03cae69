"""Finding copies of an image that were flipped, turned, resized, recompressed or brightened.

An image's signature is the signs of its thumbnail's cosine transform. Every frequency counts the
same, so a weave, a print or a lamp's glow, which take few, can't make two pieces of cloth alike.
"""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from weftscan.imaging.arrays import Flags, Integers, Pixels
from weftscan.imaging.images import with_channels

SIDE = 32
AGREEMENT = 0.72  # of the signs; unrelated cloth agrees in half
# The most images that links weaker than each agreement may join.
LARGEST_GROUPS = {0.76: 8, 0.8: 8, 0.84: 8, 0.88: 64, 0.92: 64, 0.96: 64}
FAINTEST = 0.004  # grey levels in the median frequency; below it, signs are rounding
SORTS, KEY_BITS, NEIGHBOURS, PARTNERS = 160, 32, 4, 8

_FROM_EDGE = SIDE / 2 - np.abs(np.arange(SIDE) - SIDE / 2 + 0.5)
_RAMP = np.sin(np.pi / 2 * np.minimum(1, _FROM_EDGE / 5)) ** 2
_TAPER = np.outer(_RAMP, _RAMP).astype(np.float32)  # or a stripe cut by the edge fills the spectrum
_ODD_ROWS, _ODD_COLUMNS = np.indices((SIDE, SIDE)) % 2 == 1
_FLIPS = (_ODD_ROWS & False, _ODD_ROWS, _ODD_COLUMNS, _ODD_ROWS ^ _ODD_COLUMNS)


def signature(pixels: Pixels) -> bytes | None:
    """An image's signature, or None if it is too blank to tell from any other."""
    whole = with_channels(pixels, 1).astype(np.float32)  # 8 bits would round the texture away
    grey = cv2.resize(whole, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    spectrum = cv2.dct((grey - grey.mean()) * _TAPER)
    return np.packbits(spectrum > 0).tobytes() if np.median(abs(spectrum)) > FAINTEST else None


def copy_pairs(signatures: list[bytes | None]) -> Integers:
    """(n, 2): enough pairs of indices to connect each image with its copies."""
    known = np.flatnonzero([one is not None for one in signatures])
    if not len(known):
        return np.zeros((0, 2), int)
    packed = np.frombuffer(b"".join(filter(None, signatures)), np.uint8)
    signs = np.unpackbits(packed).view(bool).reshape(-1, SIDE, SIDE)
    pairs, ways = _candidates(signs), (_words(signs), _words(signs.transpose(0, 2, 1)))
    differing = np.full(len(pairs), SIDE**2)
    for way in ways:
        unflipped = ways[0][pairs[:, 0]] ^ way[pairs[:, 1]]
        for flip in _words(np.array(_FLIPS)):
            differing = np.minimum(differing, _differences(unflipped, flip))
    agreement = 1 - differing / SIDE**2
    # A print that always lies the same way in the frame links a crowd, loosely. Copies are closer.
    kept = agreement >= AGREEMENT
    for stricter, largest in LARGEST_GROUPS.items():
        groups = connect(len(signs), pairs[kept])
        kept &= (np.bincount(groups)[groups[pairs[:, 0]]] <= largest) | (agreement >= stricter)
    return np.asarray(known[pairs[kept]])


def connect(count: int, pairs: Integers) -> Integers:
    """A number for each item, equal for those that pairs join."""
    graph = coo_array((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _candidates(signs: Flags) -> Integers:
    """Pairs of images that may be copies.

    Sorted by a few of their signs, copies often lie side by side. That keeps the time linear.
    """
    even = signs[:, ::2, ::2]  # no flip changes these
    both = np.concatenate([even, even.transpose(0, 2, 1)])
    words, by_bit = _words(both), both.reshape(-1, SIDE**2 // 4).T.copy()
    count, loose = len(signs), (1.05 - AGREEMENT) * len(by_bit)
    # Each image keeps its closest partners as distance x count + index, so memory is bounded.
    nobody = len(by_bit) * count
    closest = np.full((count, PARTNERS), nobody)
    rng = np.random.default_rng(0)
    for _ in range(SORTS):
        keys = np.zeros(len(both), np.uint32)
        for bit in rng.permutation(len(by_bit))[:KEY_BITS]:
            keys = keys << 1 | by_bit[bit]
        order = np.argsort(keys, kind="stable")
        lined_up, images = words[order], order % count
        for gap in range(1, NEIGHBOURS + 1):
            distances = _differences(lined_up[:-gap], lined_up[gap:])
            near = (distances <= loose) & (images[:-gap] != images[gap:])
            ends = images[:-gap][near], images[gap:][near]
            for own, other in (ends, ends[::-1]):
                np.minimum.at(closest, (own, other % PARTNERS), distances[near] * count + other)
    return np.column_stack([np.nonzero(closest < nobody)[0], closest[closest < nobody] % count])


def _words(signs: Flags) -> Integers:
    flat = signs.reshape(len(signs), signs.shape[1] * signs.shape[2])
    return np.ascontiguousarray(np.packbits(flat, axis=1)).view(np.uint64)


def _differences(first: Integers, second: Integers) -> Integers:
    return np.asarray(np.bitwise_count(first ^ second).sum(1, dtype=int))
