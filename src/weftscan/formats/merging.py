"""One image's labels from several files or formats, where they agree or complete each other."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from weftscan.common.names import fold
from weftscan.data.records import SPLITS
from weftscan.formats.labels import ONE_CLASS, BadLabel, Labels, Mark, Size
from weftscan.formats.listing import Entry
from weftscan.imaging.arrays import Flags
from weftscan.imaging.boxes import areas, as_boxes, enclosing, intersections, iou, window

ROUNDING = 2  # pixels by which a conversion may move a box's sides
SAME_BOX = 0.7  # IoU
NAMELESS = re.compile(rf"\d+|#[0-9a-f]{{6}}|{ONE_CLASS}")  # an id, a colour, or no class at all


def one_for_each_image(entries: list[Entry]) -> list[Entry]:
    """Merge each image's entries. It takes the most held-out of their splits."""
    by_image = defaultdict(list)
    for entry in entries:
        by_image[entry.image].append(entry)

    def merged(same: list[Entry]) -> Entry:
        split = max((e.split for e in same if e.split), key=SPLITS.index, default=None)
        return replace(same[0], split=split, read=partial(_read_all, same))

    return [same[0] if len(same) == 1 else merged(same) for same in by_image.values()]


def _read_all(entries: list[Entry], size: Size) -> Labels:
    def merge(one: Labels, other: Labels) -> Labels:
        lead, second = sorted((one, other), key=_standing, reverse=True)
        if second.marks and not _complete(lead, second):
            raise BadLabel(
                entries[0].image,
                f"has differing labels in {one.file} and {other.file}. Mend or remove one, or "
                "choose a format with ingest.format",
            )
        lead.tags, lead.doubt = one.tags + other.tags, one.doubt or other.doubt
        return lead

    return reduce(merge, (entry.read(size).checked(is_whole=False) for entry in entries))


def _standing(labels: Labels) -> tuple[bool, ...]:
    """The labels that name their classes lead, and the others add to them."""
    named = any(not NAMELESS.fullmatch(mark.name) for mark in labels.marks)
    return named, bool(labels.marks), bool(labels.tags)


def _complete(lead: Labels, other: Labels) -> bool:
    """Give `lead` the outlines and the defects that only `other` has. False if they disagree."""
    ours, theirs = (as_boxes([mark.box for mark in own.marks]) for own in (lead, other))
    our_outlines, their_outlines = (
        np.array([bool(mark.outlined) for mark in own.marks]) for own in (lead, other)
    )
    fits, rivals = _compare_classes(lead.marks, other.marks)
    close = (iou(ours, theirs) >= SAME_BOX) | (np.abs(ours[:, None] - theirs).max(2) <= ROUNDING)
    # A mask joins defects that touch and parts those in pieces, so its regions only overlap them.
    within = intersections(ours, theirs) >= np.minimum(areas(ours)[:, None], areas(theirs)) / 2
    same = fits & (close | (within & (our_outlines[:, None] | their_outlines)))
    # Where each has a defect that the other lacks, one of them may be out of date.
    if (close | rivals)[~same.any(1)][:, ~same.any(0)].any():
        return False
    for mark, box, twins in zip(other.marks, theirs, same.T, strict=True):
        if not twins.any():
            lead.marks.append(mark)
            _paint(lead, mark, other, mark)
        elif mark.outlined:
            around = as_boxes(enclosing(ours[twins]) + np.repeat([-ROUNDING, ROUNDING], 2))
            if intersections(around, box[None]).item() < areas(box[None]).item() / 2:
                return False  # most of this defect would become good cloth
            for index in np.flatnonzero(twins & ~our_outlines).tolist():
                if _paint(lead, lead.marks[index], other, mark):
                    lead.marks[index] = lead.marks[index]._replace(outlined=True)
    return True


def _compare_classes(ours: list[Mark], theirs: list[Mark]) -> tuple[Flags, Flags]:
    """Which pairs may be of one class, and which of those would belong in both files."""

    def compare(one: tuple[str, bool], other: tuple[str, bool]) -> tuple[bool, bool]:
        (name, outlined), (other_name, other_outlined) = one, other
        nameless = any(map(NAMELESS.fullmatch, (name, other_name)))
        alike = outlined == other_outlined
        other_id = alike and name.isdecimal() and other_name.isdecimal()
        fits = fold(name) == fold(other_name) or (nameless and not other_id)
        return fits, fits and (alike or nameless)

    rows, columns = ([(m.name, bool(m.outlined)) for m in marks] for marks in (ours, theirs))
    by_kind = {one: [compare(one, other) for other in columns] for one in set(rows)}
    table = np.array([by_kind[one] for one in rows])
    return table[..., 0], table[..., 1]


def _paint(lead: Labels, mark: Mark, other: Labels, source: Mark) -> bool:
    """Copy the outline that `other` has within a mark's box. Say whether there was any."""
    place = window(np.array(mark.box))
    if source.name not in other.areas or not other.areas[source.name][place].any():
        return False
    lead.area(mark.name)[place] |= other.areas[source.name][place]
    return True
