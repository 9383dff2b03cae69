"""Assigning images to training, validation and test, and remembering it."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import digest, write_atomically
from weftscan.common.tables import format_table
from weftscan.data.records import SPLITS, Record, Split, class_counts
from weftscan.data.settings import SplitSettings

HISTORY = "split-history.csv"
History = dict[str, Split]  # by content hash
GOOD = -1  # the stratum of groups with no defect


def assign_splits(
    records: list[Record],
    own: Mapping[str, Split],
    history: Mapping[str, Split],
    settings: SplitSettings,
    seed: int,
) -> list[Record]:
    """Each group takes the most held-out of its images' `own` splits (by name) and earlier ones.

    Groups with neither are dealt out, and so is training where the set lacks another split.
    """
    shares: dict[Split, float] = {"val": settings.val, "test": settings.test}
    missing = {split: share for split, share in shares.items() if split not in own.values()}
    given = merge_histories({r.group: own[r.name]} for r in records if r.name in own)
    earlier = merge_histories({r.group: history[r.sha256]} for r in records if r.sha256 in history)
    carvable = [r for r in records if given.get(r.group) == "train"]
    loose = [r for r in records if r.group not in given]
    dealt = _deal(carvable, missing, earlier, seed) | _deal(loose, shares, earlier, seed)
    splits = merge_histories([given, earlier, dealt])
    return [replace(record, split=splits[record.group]) for record in records]


def leaking_twins(records: list[Record], own: Mapping[str, Split]) -> dict[str, str]:
    """Images that the set's own splits hold out less than another of their group, with that one."""
    placed = [record for record in records if record.name in own]
    kept = {r.group: r.name for r in sorted(placed, key=lambda r: SPLITS.index(own[r.name]))}
    return {r.name: kept[r.group] for r in placed if own[r.name] != own[kept[r.group]]}


def _deal(
    records: list[Record], held_out: dict[Split, float], earlier: Mapping[str, Split], seed: int
) -> dict[str, Split]:
    """Each group's split. In each stratum, a new group goes to the split that lacks most."""
    shares: dict[Split, float] = {"train": 1 - sum(held_out.values()), **held_out}
    result: dict[str, Split] = {}
    # Counted across strata, so that the rounding in many small ones doesn't all go one way.
    counts: Counter[Split] = Counter()
    total = 0
    for groups in _strata(records):
        trained_on = counts["train"]
        for name, members in groups.items():
            if name in earlier:
                result[name] = earlier[name]
                counts[result[name]] += len(members)
        total += sum(map(len, groups.values()))
        for name in sorted(groups.keys() - result.keys(), key=lambda g: digest(str(seed), g)):
            lacking = max(shares, key=lambda split: shares[split] * total - counts[split])
            # A stratum's first group is trained on, or its class would never be learnt.
            result[name] = lacking if counts["train"] > trained_on else "train"
            counts[result[name]] += len(groups[name])
    return result


def _strata(records: list[Record]) -> list[dict[str, list[Record]]]:
    """Groups, sorted by their rarest class: that is the one a split could run out of."""
    frequency = class_counts(records)
    groups = defaultdict(list)
    for record in records:
        groups[record.group].append(record)
    strata: dict[int, dict[str, list[Record]]] = defaultdict(dict)
    for name, members in groups.items():
        rarest = min(sorted(class_counts(members)), key=frequency.__getitem__, default=GOOD)
        strata[rarest][name] = members
    return [strata[label] for label in sorted(strata, reverse=True)]


def history_of(records: Iterable[Record]) -> History:
    """What later runs must remember of the user's images."""
    return {record.sha256: record.split for record in records if not record.drawn}


def read_history(path: Path) -> dict[str, Split]:
    return parse_history(path.read_bytes(), str(path)) if path.exists() else {}


def parse_history(content: bytes, source: str) -> dict[str, Split]:
    names: dict[str, Split] = {split: split for split in SPLITS}
    try:
        rows = csv.DictReader(content.decode("utf-8-sig").splitlines())
        return {row["sha256"]: names[row["split"]] for row in rows}
    except (KeyError, UnicodeError) as error:
        raise UserError(
            f"{source} is not a table of `sha256,split`. Restore it, or delete it to split anew."
        ) from error


def merge_histories(histories: Iterable[Mapping[str, Split]]) -> dict[str, Split]:
    """Where they disagree, an image takes its most held-out split."""
    merged: dict[str, Split] = {}
    for history in histories:
        for sha256, split in history.items():
            merged[sha256] = max(split, merged.get(sha256, split), key=SPLITS.index)
    return merged


def format_history(history: Mapping[str, Split]) -> bytes:
    return format_table([("sha256", "split"), *sorted(history.items())])


def write_history(path: Path, history: Mapping[str, Split]) -> None:
    write_atomically(path, format_history(history))


def write_splits(path: Path, records: list[Record]) -> None:
    # "./" keeps a name such as "=1+1.png" the same path, and text to a spreadsheet.
    names = [f"./{r.name}" if r.name[0] in "=+-@\t\r" else r.name for r in records]
    rows = [(name, r.split, r.group) for name, r in zip(names, records, strict=True)]
    write_atomically(path, format_table([("image", "split", "group"), *rows]))
