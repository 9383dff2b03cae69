"""Putting images into groups and splits so that none is scored on whose twin is trained on."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from weftscan.common.errors import UserError
from weftscan.data.copies.chains import in_chains, join_into_runs
from weftscan.data.copies.content import Suggestions
from weftscan.data.copies.pairs import Pairs, connect, equal_pairs
from weftscan.data.copies.traces import Traces
from weftscan.data.corrections import leave_a_roll, pictures_that_leak
from weftscan.data.departed import add_departed, heirs, look_alikes
from weftscan.data.findings import Findings
from weftscan.data.groups import Ties, find_ties, group_names
from weftscan.data.history import HISTORY, History, history_of
from weftscan.data.records import SPLITS, Record, Split
from weftscan.data.settings import SplitSettings
from weftscan.data.splits import assign_splits, leaking_twins
from weftscan.imaging.arrays import Integers, Pixels

LEAST_KEPT = 0.25  # of a set's own training images; with fewer, its splits are of no use


@dataclass
class Arrangement:
    records: list[Record]  # those that are kept, with their groups and splits
    left_out: dict[str, str]  # the names of the others, and why
    twins: dict[str, str]  # the group of each twin that was left out or has gone, by short hash
    history: History  # of all those
    findings: Findings


def arrange(
    records: list[Record],
    traces: Traces,
    read: Callable[[Record], Pixels],
    own: Mapping[str, Split],
    earlier: History,
    settings: SplitSettings,
    group_by: re.Pattern[str] | None,
    seed: int,
) -> Arrangement:
    """Group and split the records. `own` are the set's splits, and `read` gives an 8-bit image."""
    departed = add_departed(traces, records, earlier)
    suggestions = Suggestions.among(traces)
    ties = find_ties(records, traces, suggestions, read, group_by)
    alike = look_alikes(traces, suggestions, connect(len(records), ties.named, ties.overlapping))
    gone = heirs(departed, earlier, records, ties.photographs, alike)
    before = _earlier_splits(records, earlier, gone)

    placed, leaks = _place(records, ties, own, before, settings, seed)
    trainable = [at for at, record in enumerate(records) if own.get(record.name) == "train"]
    if is_split_anew := sum(at not in leaks for at in trainable) < LEAST_KEPT * len(trainable):
        own = {}
        placed, leaks = _place(records, ties, own, before, settings, seed)
    kept = [record for at, record in enumerate(placed) if at not in leaks]
    if "train" in before.values() and not any(record.split == "train" for record in kept):
        raise UserError(
            "Every training image has a twin that is held out, or was in an earlier run, so none "
            f"is left to train on. Delete {HISTORY} to split anew."
        )

    history = history_of(placed)
    for at, (record, photograph) in enumerate(zip(placed, ties.photographs, strict=True)):
        traced = history[record.sha256]._replace(photograph=photograph, trace=traces[at].as_text())
        history[record.sha256] = traced
    history |= {sha: earlier[sha]._replace(group=placed[at].group) for sha, at in gone.items()}
    twins = {records[at].sha256: twin for at, twin in leaks.items()} | gone
    return Arrangement(
        records=kept,
        left_out={
            records[at].name: _why(own.get(records[at].name, placed[at].split), placed[twin])
            for at, twin in leaks.items()
        },
        twins={sha256[:16]: placed[twin].group for sha256, twin in twins.items()},
        history=history,
        findings=Findings.of(placed, ties, leaks, earlier, len(gone), is_split_anew),
    )


def _earlier_splits(
    records: list[Record], earlier: History, gone: dict[str, int]
) -> dict[str, Split]:
    """By hash, the most held-out split that each image or its departed twins have had."""
    had = [(r.sha256, earlier[r.sha256].split) for r in records if r.sha256 in earlier]
    had += [(records[twin].sha256, earlier[sha256].split) for sha256, twin in gone.items()]
    return dict(sorted(had, key=lambda pair: SPLITS.index(pair[1])))


def _place(
    records: list[Record],
    ties: Ties,
    own: Mapping[str, Split],
    before: Mapping[str, Split],
    settings: SplitSettings,
    seed: int,
) -> tuple[list[Record], dict[int, int]]:
    """The records with groups and splits; and the index of each that leaks, with its twin's."""
    fixed = [_most_held_out(own.get(r.name), before.get(r.sha256)) for r in records]
    is_copy_apart, is_retake_apart = (
        leave_a_roll(records, t) for t in (ties.overlapping, ties.retakes)
    )
    apart = np.concatenate([ties.overlapping[is_copy_apart], ties.retakes[is_retake_apart]])
    ties = ties._replace(
        overlapping=ties.overlapping[~is_copy_apart], retakes=ties.retakes[~is_retake_apart]
    )
    is_chained = in_chains(len(records), ties.overlapping)
    identical = equal_pairs(record.sha256 for record in records)
    firm = connect(len(records), identical, ties.named, ties.ordered, ties.overlapping[~is_chained])
    groups = join_into_runs(firm, ties.overlapping[is_chained], fixed)
    # Retakes are dealt out together, but stay groups of their own, as they are no copies.
    dealt = _grouped(records, join_into_runs(groups, ties.retakes, fixed))
    assigned = assign_splits(dealt, own, before, settings, seed)
    placed = _grouped(assigned, groups)
    index = {record.name: at for at, record in enumerate(records)}
    leaks = {index[name]: index[twin] for name, twin in leaking_twins(placed, own).items()}
    leaks |= pictures_that_leak(placed, apart)
    return placed, _at_the_cuts(placed, ties.overlapping[is_chained]) | leaks


def _most_held_out(*splits: Split | None) -> Split | None:
    return max(filter(None, splits), key=SPLITS.index, default=None)


def _grouped(records: list[Record], numbers: Integers) -> list[Record]:
    names = group_names(records, numbers)
    return [replace(record, group=name) for record, name in zip(records, names, strict=True)]


def _at_the_cuts(records: list[Record], links: Pairs) -> dict[int, int]:
    """The images that overlap a more held-out one, each with the most held-out such image."""
    ranks = np.array([SPLITS.index(record.split) for record in records])
    both_ways = np.concatenate([links, links[:, ::-1]])
    crossing = both_ways[ranks[both_ways[:, 0]] < ranks[both_ways[:, 1]]]
    return dict(crossing[np.argsort(ranks[crossing[:, 1]], kind="stable")].tolist())


def _why(split: Split, twin: Record) -> str:
    return f"is left out of {split}: it belongs with {twin.name}, in {twin.split}"
