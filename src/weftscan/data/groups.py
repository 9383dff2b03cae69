"""Which images must share a split: copies, a station's roll, and what the user's pattern joins."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from weftscan.data.copies import connect, copy_pairs
from weftscan.data.patterns import match_paths
from weftscan.data.records import Record
from weftscan.imaging.arrays import Integers


def group_records(
    records: list[Record], signatures: list[bytes | None], pattern: re.Pattern[str] | None
) -> list[Record]:
    """The records with their groups, each named after the first of its images' hashes."""
    pairs = [copy_pairs(signatures), _equal(record.sha256 for record in records)]
    pairs.append(_equal(record.roll for record in records))
    if pattern:
        pairs.append(_equal(match_paths("group_by", pattern, [record.name for record in records])))
    numbers = connect(len(records), np.concatenate(pairs)).tolist()
    hashes = (record.sha256[:16] for record in records)
    names = dict(sorted(zip(numbers, hashes, strict=True), reverse=True))
    return [replace(r, group=names[number]) for r, number in zip(records, numbers, strict=True)]


def _equal(keys: Iterable[Hashable]) -> Integers:
    """Pairs of indices that connect equal keys. Empty keys connect nothing."""
    first: dict[Hashable, int] = {}
    pairs = [(first.setdefault(key, index), index) for index, key in enumerate(keys) if key]
    return np.array(pairs, int).reshape(-1, 2)
