"""Assigning images to training, validation and test."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from weftscan.common.files import digest, write_atomically
from weftscan.common.tables import format_table
from weftscan.data.corrections import rolls_to_train
from weftscan.data.records import SPLITS, Record, Split
from weftscan.data.settings import SplitSettings

NO_CLASS = -1  # of an image that is only known to be defective

Groups = dict[str, list[Record]]


def assign_splits(
    records: list[Record],
    own: Mapping[str, Split],
    history: Mapping[str, Split],
    settings: SplitSettings,
    seed: int,
) -> list[Record]:
    """The records with their splits. `own` is the set's, by name, and `history` is by hash.

    Each group takes the most held-out of its images' own and earlier splits. Groups with neither
    are dealt out, and so is training where the set lacks another split.
    """
    shares: dict[Split, float] = {"val": settings.val, "test": settings.test}
    missing = {split: share for split, share in shares.items() if split not in own.values()}
    given = _most_held_out((r.group, own[r.name]) for r in records if r.name in own)
    earlier = _most_held_out((r.group, history[r.sha256]) for r in records if r.sha256 in history)
    carvable = [r for r in records if given.get(r.group) == "train"]
    loose = [r for r in records if r.group not in given]
    earlier |= rolls_to_train(loose, earlier)
    dealt = _deal(carvable, missing, earlier, seed) | _deal(loose, shares, earlier, seed)
    splits = _most_held_out([*given.items(), *earlier.items(), *dealt.items()])
    return [replace(record, split=splits[record.group]) for record in records]


def leaking_twins(records: list[Record], own: Mapping[str, Split]) -> dict[str, str]:
    """Images that the set's own splits hold out less than another of their group, with that one."""
    placed = [record for record in records if record.name in own]
    kept = {r.group: r.name for r in sorted(placed, key=lambda r: SPLITS.index(own[r.name]))}
    return {r.name: kept[r.group] for r in placed if own[r.name] != own[kept[r.group]]}


def _most_held_out(pairs: Iterable[tuple[str, Split]]) -> dict[str, Split]:
    return dict(sorted(pairs, key=lambda pair: SPLITS.index(pair[1])))


def _deal(
    records: list[Record], held_out: dict[Split, float], earlier: Mapping[str, Split], seed: int
) -> dict[str, Split]:
    """Each group's split. In each stratum, a new group goes to the split that lacks most."""
    shares: dict[Split, float] = {"train": 1 - sum(held_out.values()), **held_out}
    result = {r.group: earlier[r.group] for r in records if r.group in earlier}
    coverage = _Coverage(list(shares))
    for record in records:
        if record.group in result:
            coverage.add([record], result[record.group])
    for strata in _strata(records):
        # Counted across strata, so that the rounding in many small ones doesn't all go one way.
        counts: Counter[Split] = Counter()
        total = 0
        for groups in strata:
            total += sum(map(len, groups.values()))
            for name in groups.keys() & result.keys():
                counts[result[name]] += len(groups[name])
            for name in sorted(groups.keys() - result.keys(), key=lambda g: digest(str(seed), g)):
                lacking = max(shares, key=lambda split: shares[split] * total - counts[split])
                result[name] = coverage.split_in_need(groups[name]) or lacking
                counts[result[name]] += len(groups[name])
                coverage.add(groups[name], result[name])
    return result


class _Coverage:
    """What each split holds so far, of the things that matter more than its share.

    Every class and style must be trained on, and every style needs good cloth in every split.
    """

    def __init__(self, splits: list[Split]) -> None:
        self._splits = splits
        self._trained: set[int | str] = set()
        self._good: set[tuple[str, Split]] = set()

    def add(self, members: list[Record], split: Split) -> None:
        self._good |= {(record.style, split) for record in members if record.is_good}
        if split == "train":
            self._trained |= _lessons(members)

    def split_in_need(self, members: list[Record]) -> Split | None:
        if not _lessons(members) <= self._trained:
            return "train"
        styles = {record.style for record in members if record.is_good}
        in_need = (s for s in self._splits if any((own, s) not in self._good for own in styles))
        return next(in_need, None)


def _lessons(members: list[Record]) -> set[int | str]:
    """The classes and styles that training would learn from these images."""
    return {*_classes(members), *(record.style for record in members if record.is_located)}


def _strata(records: list[Record]) -> list[list[Groups]]:
    """The strata, in runs that are counted together: each style's good groups, and all others.

    A defective group's stratum is its style and its rarest class, which a split could run out of.
    """
    frequency = Counter(_classes(records))
    groups = defaultdict(list)
    for record in records:
        groups[record.group].append(record)
    good: dict[str, Groups] = defaultdict(dict)
    defective: dict[tuple[int, str], Groups] = defaultdict(dict)
    for name, members in groups.items():
        style = min(record.style for record in members)
        if classes := sorted(_classes(members)):
            defective[min(classes, key=frequency.__getitem__), style][name] = members
        else:
            good[style][name] = members
    by_class = [defective[key] for key in sorted(defective, reverse=True)]
    return [*([good[style]] for style in sorted(good)), by_class]


def _classes(records: list[Record]) -> list[int]:
    """The class of each defect, be it boxed or known from a folder."""
    verdicts = (record.verdict_label for record in records if not record.is_located)
    boxed = [label for record in records for label in record.labels.tolist()]
    return boxed + [NO_CLASS if label is None else label for label in verdicts]


def write_splits(path: Path, records: list[Record]) -> None:
    """Write `splits.csv`."""
    # "./" keeps a name such as "=1+1.png" the same path, and text to a spreadsheet.
    names = [f"./{r.name}" if r.name[0] in "=+-@\t\r" else r.name for r in records]
    rows = [(name, r.split, r.group) for name, r in zip(names, records, strict=True)]
    write_atomically(path, format_table([("image", "split", "group"), *rows]))
