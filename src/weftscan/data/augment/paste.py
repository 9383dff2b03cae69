"""Copying defects of rare classes onto other cloth."""

from collections.abc import Iterator

import cv2
import numpy as np

from weftscan.data.augment.geometry import cut
from weftscan.data.augment.settings import PasteSettings
from weftscan.data.dataset import Dataset, Record, Sample, class_counts
from weftscan.imaging import boxes as box_ops
from weftscan.imaging.arrays import Floats, Pixels

FEATHER = 6  # pixels around a defect over which it fades into its new cloth
SURROUND = 256  # pixels of the new cloth that are kept on each side
HOSTS_TRIED, PLACES_TRIED = 4, 8


def paste_rare_defects(
    dataset: Dataset, settings: PasteSettings, rng: np.random.Generator
) -> Iterator[Sample]:
    """New training images, each a piece of one image with a defect from another."""
    records = [record for record in dataset.split("train") if record.is_located]
    counts = class_counts(records)
    wanted = round(settings.rare_below * max(counts.values(), default=0))
    for label, count in sorted(counts.items()):
        defects = [(r, number) for r in records for number in np.flatnonzero(r.labels == label)]
        order = rng.permutation(count)
        for turn in range(min(wanted - count, settings.copies * count)):
            record, number = defects[order[turn % count]]
            hosts = _hosts(records, record, rng)
            pasted = paste(dataset.sample(record), number, list(map(dataset.sample, hosts)), rng)
            if pasted:
                yield pasted


def _hosts(records: list[Record], donor: Record, rng: np.random.Generator) -> list[Record]:
    drawn = rng.choice(len(records), min(HOSTS_TRIED, len(records)), replace=False)
    return [records[index] for index in drawn if records[index].group != donor.group]


def paste(
    donor: Sample, number: int, hosts: list[Sample], rng: np.random.Generator
) -> Sample | None:
    """Put a defect on the free place that looks most like its own cloth, if there is any."""
    rows, columns = box_ops.window(donor.boxes[number], FEATHER)
    if (box_ops.intersections(_box_of(rows, columns), donor.boxes) > 0).sum() > 1:
        return None  # a neighbour would come along without its label
    patch = cut(donor.keep(np.array([number])), rows, columns)
    marked = patch.filled_mask() > 0
    rim = np.ones_like(marked) if marked.all() else ~marked
    places = [(host, place) for host in hosts for place in _free_places(host, marked.shape, rng)]
    if not places:
        return None
    own_look = _look(patch.pixels, rim)
    host, place = min(
        places, key=lambda at: np.abs(_look(at[0].pixels[at[1]], rim) - own_look).sum()
    )

    ground = host.pixels[place].astype(np.float32)
    defect = patch.pixels * ((ground[rim].mean(0) + 1) / (patch.pixels[rim].mean(0) + 1))
    distance = cv2.distanceTransform((~marked).astype(np.uint8), cv2.DIST_L2, 3)
    opacity = (1 - distance / FEATHER).clip(0, 1)[..., None]
    pixels = host.pixels.copy()
    pixels[place] = (ground + opacity * (defect - ground)).round().clip(0, 255)
    mask = None if host.mask is None or patch.mask is None else host.mask.copy()
    if mask is not None:
        mask[place] = patch.mask
    target = _box_of(*place)[0]
    boxes = np.concatenate([host.boxes, patch.boxes + np.tile(target[:2], 2)])
    whole = Sample(pixels, boxes, np.concatenate([host.labels, patch.labels]), mask)
    return cut(whole, *box_ops.window(target, SURROUND))


def _free_places(
    host: Sample, shape: tuple[int, ...], rng: np.random.Generator
) -> Iterator[tuple[slice, slice]]:
    room = np.subtract(host.pixels.shape[:2], shape)
    if (room < 0).any():
        return
    for top, left in rng.integers(0, room + 1, (PLACES_TRIED, 2)):
        place = slice(top, top + shape[0]), slice(left, left + shape[1])
        if not box_ops.intersections(_box_of(*place), host.boxes).any():
            yield place


def _box_of(rows: slice, columns: slice) -> Floats:
    return box_ops.as_boxes([columns.start, rows.start, columns.stop, rows.stop])


def _look(pixels: Pixels, where: np.ndarray) -> Floats:
    """Measure colour and contrast, with contrast counting more: colour is matched afterwards."""
    return np.hstack([pixels[where].mean(0), 4 * pixels[where].std(0)])
