"""How a station's rolls are split, so that their corrections teach and nothing leaks."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from weftscan.data.copies.pairs import Pairs
from weftscan.data.records import SPLITS, Record, Split
from weftscan.imaging.arrays import Flags

ENOUGH = 10  # corrections of one kind


def rolls_to_train(records: list[Record], earlier: Mapping[str, Split]) -> dict[str, Split]:
    """The new groups with a kind of correction of which training has too few, the richest first.

    A kind is a class, or a style's rejected marks. Held out, an operator's first corrections would
    teach nothing. Where rolls are all the data, though, they must fill every split.
    """
    kinds: dict[str, Counter[int | str]] = defaultdict(Counter)
    for record in (record for record in records if record.roll):
        kinds[record.group].update(record.labels.tolist() + [record.style] * len(record.rejected))
    others = {record.group for record in records if not record.roll}
    if not others and "val" not in earlier.values():
        return {}
    trained: Counter[int | str] = Counter()
    for group in (group for group in kinds if earlier.get(group) == "train"):
        trained += kinds[group]
    chosen: dict[str, Split] = {}
    for group in sorted(
        kinds.keys() - earlier.keys() - others, key=lambda g: (-kinds[g].total(), g)
    ):
        if any(trained[kind] < ENOUGH for kind in kinds[group]):
            chosen[group] = "train"
            trained += kinds[group]
    return chosen


def leave_a_roll(records: list[Record], twins: Pairs) -> Flags:
    """Which pairs of twins tie a station's picture to an image that is not of its roll.

    They join no groups. One would move a whole roll, and every image that it shows, into test.
    """
    rolls = np.unique([record.roll for record in records], return_inverse=True)[1]
    return np.asarray(rolls[twins[:, 0]] != rolls[twins[:, 1]])


def pictures_that_leak(records: list[Record], twins: Pairs) -> dict[int, int]:
    """The station's pictures whose twin lies in another split, each with that twin.

    Of two such pictures the more held-out one goes, so that the correction is still learnt.
    """

    def goes_first(index: int) -> tuple[bool, int]:
        return bool(records[index].roll), SPLITS.index(records[index].split)

    apart = (pair for pair in twins.tolist() if records[pair[0]].split != records[pair[1]].split)
    return {max(pair, key=goes_first): min(pair, key=goes_first) for pair in apart}
