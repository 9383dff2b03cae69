"""Images of earlier runs that have left the data, and their twins that are in it now.

A model may have been trained on one. Its pixels are gone, so only its history can recognise it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from weftscan.data.copies.content import NEAR, Suggestions
from weftscan.data.copies.landmarks import compare_codes
from weftscan.data.copies.traces import Trace, Traces
from weftscan.data.history import History
from weftscan.data.records import Record
from weftscan.imaging.arrays import Integers

SURE_AGREEMENT = 0.8  # of two signatures, with no pixels to check it on
FEWEST_LANDMARKS = 2


def add_departed(traces: Traces, records: Sequence[Record], earlier: History) -> list[str]:
    """Add the departed images' traces after the records', and give their hashes."""
    present = {record.sha256 for record in records}
    departed = [sha256 for sha256, old in earlier.items() if old.trace and sha256 not in present]
    for sha256 in departed:
        traces.append(Trace.from_text(earlier[sha256].trace))
    return departed


def heirs(
    departed: list[str],
    earlier: History,
    records: Sequence[Record],
    photographs: list[str],
    alike: dict[int, int],
) -> dict[str, int]:
    """For each departed image that has a twin among the records, that twin's index."""
    by_name = {key: index for index, key in enumerate(photographs) if key}
    by_group = {earlier[r.sha256].group: at for at, r in enumerate(records) if r.sha256 in earlier}
    by_group.pop("", None)
    found = {}
    for place, sha256 in enumerate(departed, len(records)):
        old = earlier[sha256]
        twin = by_group.get(old.group, by_name.get(old.photograph, alike.get(place)))
        if twin is not None:
            found[sha256] = twin
    return found


def look_alikes(traces: Traces, suggestions: Suggestions, groups: Integers) -> dict[int, int]:
    """The present image that each departed one looks like, both by their places among the traces.

    One that looks like several groups shares a print or black corners with them, and is no twin.
    """
    found: dict[int, int] = {}
    by_signature = suggestions.by_signature[suggestions.agreement >= SURE_AGREEMENT]
    for pairs in (
        _departed_and_present(by_signature, len(groups)),
        _sharing_landmarks(traces, suggestions, len(groups)),
    ):
        alike = defaultdict(list)
        for gone, present in pairs:
            alike[gone].append(present)
        found |= {gone: own[0] for gone, own in alike.items() if len(set(groups[own])) == 1}
    return found


def _departed_and_present(pairs: Integers, count: int) -> Iterator[tuple[int, int]]:
    for present, gone in pairs[(pairs[:, 0] < count) & (pairs[:, 1] >= count)].tolist():
        yield gone, present


def _sharing_landmarks(
    traces: Traces, suggestions: Suggestions, count: int
) -> Iterator[tuple[int, int]]:
    for gone, present in _departed_and_present(suggestions.by_landmarks, count):
        theirs = traces[present].landmarks
        distances = compare_codes(traces[gone].landmarks[:, None], theirs)[0]
        places = theirs[(distances <= NEAR + 2).any(0)][["x", "y"]]
        if len(np.unique(places)) >= FEWEST_LANDMARKS:
            yield gone, present
