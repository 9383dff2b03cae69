"""Giving each image its style: from its path where that names one, and else by its look."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from weftscan.common.names import tidy
from weftscan.data.patterns import match_paths
from weftscan.data.records import Record
from weftscan.imaging.arrays import Floats, Integers
from weftscan.imaging.look import Look, distances, group_by_look

BY_LOOK = re.compile(r"style-(\d+)")
# Fewer images could not fill the splits. They are likelier odd or defective than a fabric.
FEWEST_IMAGES = 3


def is_by_look(style: str) -> bool:
    """Whether a style has a name such as grouping by look gives."""
    return bool(BY_LOOK.fullmatch(style))


def assign_styles(
    records: list[Record],
    looks: list[Look],
    own: Mapping[str, str],
    earlier: Mapping[str, str],
    pattern: re.Pattern[str] | None,
) -> list[Record]:
    """The records with their styles. `own` fixes some by name, and `earlier` is by hash."""
    styles = {i: tidy(own[r.name]) for i, r in enumerate(records) if r.name in own}
    if pattern:
        free = [index for index in range(len(records)) if index not in styles]
        matches = match_paths("style_by", pattern, [records[index].name for index in free])
        names = ("-".join(filter(None, (tidy(p).strip("/") for p in parts))) for parts in matches)
        styles |= {index: name for index, name in zip(free, names, strict=True) if name}
    if len(styles) < len(records):
        styles = _by_look(records, np.array(looks), styles, earlier)
    return [replace(record, style=styles[index]) for index, record in enumerate(records)]


def _by_look(
    records: list[Record], looks: Floats, named: dict[int, str], earlier: Mapping[str, str]
) -> dict[int, str]:
    """Every image's style. The unnamed join a style that they look like, or start a new one."""
    groups = _groups(records, looks)
    before = {i: earlier[r.sha256] for i, r in enumerate(records) if r.sha256 in earlier}
    homes = _homes(groups, before)
    taken = (BY_LOOK.fullmatch(name) for name in {*earlier.values(), *named.values()})
    numbers = count(1 + max((int(match[1]) for match in taken if match), default=0))

    styles = dict(named)
    for place, members in enumerate(groups):
        unnamed = [index for index in members if index not in named]
        styles |= {i: before[i] for i in unnamed if i in before and homes[before[i]] == place}
        if settled := {index: styles[index] for index in members if index in styles}:
            styles |= _nearest(looks, [i for i in unnamed if i not in styles], settled)
        elif len(members) >= FEWEST_IMAGES or not styles:
            styles |= dict.fromkeys(members, f"style-{next(numbers)}")
    # An image with no boxes shows no cloth that is known to be good, so it starts no style.
    located = {index: style for index, style in styles.items() if records[index].is_located}
    rest = [index for index in range(len(records)) if index not in styles]
    return styles | _nearest(looks, rest, located or styles)


def _groups(records: list[Record], looks: Floats) -> list[list[int]]:
    """The indices of the images with known good cloth, in groups of a look, the largest first."""
    chosen = [i for i, record in enumerate(records) if record.is_located] or range(len(records))
    numbers: Integers = group_by_look([looks[index] for index in chosen])
    groups = defaultdict(list)
    for index, number in zip(chosen, numbers.tolist(), strict=True):
        groups[number].append(index)
    return [groups[number] for number in sorted(groups)]


def _homes(groups: list[list[int]], before: Mapping[int, str]) -> dict[str, int]:
    """For each earlier style, the group that holds most of its images, and so keeps its name."""
    shared = Counter(
        (before[index], place)
        for place, members in enumerate(groups)
        for index in members
        if index in before
    )
    return dict(pair for pair, _ in reversed(shared.most_common()))


def _nearest(looks: Floats, chosen: list[int], settled: Mapping[int, str]) -> dict[int, str]:
    """For each chosen image, the style of the settled ones whose mean look is nearest."""
    members = defaultdict(list)
    for index, style in settled.items():
        members[style].append(index)
    names = sorted(members)
    centres = np.array([looks[members[name]].mean(0) for name in names])
    nearest = distances(looks[chosen], centres).argmin(1)
    return {index: names[place] for index, place in zip(chosen, nearest.tolist(), strict=True)}
