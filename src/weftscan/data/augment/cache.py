"""Decoded training images at the working scale, as many as fit in memory."""

from collections import OrderedDict
from collections.abc import Callable

from weftscan.data.dataset import Sample

CACHE_BYTES = 512 << 20  # a larger set is decoded again as needed


class SampleCache:
    """Keeps the latest samples that `load` gave, by their number."""

    def __init__(self, load: Callable[[int], Sample]) -> None:
        self._load = load
        self._held: OrderedDict[int, Sample] = OrderedDict()
        self._bytes = 0

    def __getitem__(self, number: int) -> Sample:
        if number not in self._held:
            self._held[number] = self._load(number)
            self._bytes += _bytes_of(self._held[number])
            while self._bytes > CACHE_BYTES and len(self._held) > 1:
                self._bytes -= _bytes_of(self._held.popitem(last=False)[1])
        return self._held[number]


def _bytes_of(sample: Sample) -> int:
    return sample.pixels.nbytes + (0 if sample.mask is None else sample.mask.nbytes)
