"""Assigning images to training, validation and test, and remembering it."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import digest, write_atomically
from weftscan.common.settings import IngestSettings
from weftscan.data.dataset import SPLITS, Record, Split, class_counts

HISTORY = "split-history.csv"
GOOD = -1  # the stratum of groups with no defect


def assign_splits(
    records: list[Record],
    own: Mapping[str, Split],
    history: Mapping[str, Split],
    settings: IngestSettings,
    seed: int,
) -> list[Record]:
    """Keep the set's `own` splits (by name), then earlier ones (by hash), and deal out the rest."""
    if "train" not in own.values():  # a lone `test` folder is just where the images lie
        own = {}
    shares: dict[Split, float] = {"val": settings.val, "test": settings.test}
    missing = {split: share for split, share in shares.items() if split not in own.values()}
    fixed = {name: split for name, split in own.items() if split != "train" or not missing}
    carvable = [r for r in records if r.name in own and r.name not in fixed]
    loose = [r for r in records if r.name not in own]

    held = {r.group: fixed[r.name] for r in records if r.name in fixed}
    dealt = _deal(carvable, missing, history, seed)
    # A copy of an image whose split is settled goes with it.
    settled = {r.sha256: split for r in loose if (split := (dealt | held).get(r.group))}
    dealt = _deal(loose, shares, {**history, **settled}, seed) | dealt
    return [replace(r, split=fixed.get(r.name) or dealt[r.group]) for r in records]


def _deal(
    records: list[Record], held_out: dict[Split, float], history: Mapping[str, Split], seed: int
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
            earlier = [split for r in members if (split := history.get(r.sha256)) in shares]
            if earlier:
                result[name] = max(earlier, key=SPLITS.index)
                counts[result[name]] += len(members)
        total += sum(map(len, groups.values()))
        for name in sorted(groups.keys() - result.keys(), key=lambda g: digest(str(seed), g)):
            lacking = max(shares, key=lambda split: shares[split] * total - counts[split])
            result[name] = (
                lacking if counts["train"] > trained_on else "train"
            )  # or it is never learnt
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
    return _csv([("sha256", "split"), *sorted(history.items())])


def write_history(path: Path, history: Mapping[str, Split]) -> None:
    write_atomically(path, format_history(history))


def write_splits(path: Path, records: list[Record]) -> None:
    # "./" keeps a name such as "=1+1.png" the same path, and text to a spreadsheet.
    names = [f"./{r.name}" if r.name[0] in "=+-@\t\r" else r.name for r in records]
    rows = [(name, r.split, r.group) for name, r in zip(names, records, strict=True)]
    write_atomically(path, _csv([("image", "split", "group"), *rows]))


def _csv(rows: list[tuple[str, ...]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()
