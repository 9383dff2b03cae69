"""Choosing the station's rolls that must be trained on, whatever the splits' shares."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from weftscan.data.records import Record, Split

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
