"""Which images must share a split: copies, a station's roll, and what the user's pattern joins."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from weftscan.data.copies import names
from weftscan.data.copies.content import Suggestions, find_links
from weftscan.data.copies.pairs import Pairs, connect, equal_pairs
from weftscan.data.copies.traces import Traces
from weftscan.data.patterns import match_paths
from weftscan.data.records import Record
from weftscan.imaging.arrays import Integers, Pixels

CLEAR = 100  # landmarks; with so many, an image's copies are nearly always found


class Ties(NamedTuple):
    """All that ties images to each other, as pairs of their indices."""

    named: Pairs  # their names say that they are one photograph
    overlapping: Pairs  # all or part of their content is the same
    retakes: Pairs  # separate photographs of one piece of cloth
    ordered: Pairs  # by `group_by`, or as one roll's
    photographs: list[str]  # each image's key, where its name tells
    are_names_reused: bool


def find_ties(
    records: Sequence[Record],
    traces: Traces,
    suggestions: Suggestions,
    read: Callable[[Record], Pixels],
    pattern: re.Pattern[str] | None,
) -> Ties:
    """Find the ties among the records, whose traces come first. `read` gives one's 8-bit image."""
    count, ordered = len(records), [equal_pairs(record.roll for record in records)]
    if pattern:
        ordered.append(equal_pairs(match_paths("group_by", pattern, [r.name for r in records])))
    links = find_links(traces, suggestions, count, lambda index: read(records[index]))
    identical = equal_pairs(record.sha256 for record in records)
    photographs, is_clear = names.photographs(records), np.diff(traces.starts[: count + 1]) >= CLEAR
    if are_reused := names.are_reused(photographs, connect(count, *links, identical), is_clear):
        photographs = [""] * count
    return Ties(
        named=equal_pairs(photographs),
        overlapping=np.concatenate([identical, links.copies, names.overlapping_slices(records)]),
        retakes=links.retakes,
        ordered=np.concatenate(ordered),
        photographs=photographs,
        are_names_reused=are_reused,
    )


def group_names(records: Sequence[Record], numbers: Integers) -> list[str]:
    """The name of each record's group, which is the first of its images' hashes."""
    hashes = (record.sha256[:16] for record in records)
    first = dict(sorted(zip(numbers.tolist(), hashes, strict=True), reverse=True))
    return [first[number] for number in numbers.tolist()]
