"""Decoding a folder's labelled images, and writing the usable ones into a data set."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weftscan.common.console import Progress
from weftscan.common.files import shown
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data import copies
from weftscan.data.dataset import DatasetWriter, Record, Sample, Split
from weftscan.formats.classes import Classes
from weftscan.formats.labels import BadLabel, Labels, Size
from weftscan.formats.listing import Entry
from weftscan.formats.settings import IngestSettings
from weftscan.formats.sources import Source
from weftscan.imaging import depth, images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.headers import open_header


class Problem(NamedTuple):
    file: str
    problem: str


@dataclass
class Packed:
    """Labels are numbered as they were met, until `ingest` has seen them all."""

    classes: Classes
    records: list[Record] = field(default_factory=list)
    signatures: list[bytes | None] = field(default_factory=list)
    own_splits: dict[str, Split] = field(default_factory=dict)
    extents: dict[str, depth.Levels] = field(default_factory=dict)  # of the 16-bit images
    problems: list[Problem] = field(default_factory=list)
    labelled: int = 0
    unusable: int = 0
    all_grey: bool = True


class _Loaded(NamedTuple):
    content: bytes
    pixels: Pixels
    labels: Labels
    signature: bytes | None
    is_grey: bool


def pack(sources: list[Source], writer: DatasetWriter, settings: IngestSettings) -> Packed:
    packed = Packed(Classes(settings))
    work = [(source, entry) for source in sources for entry in source.listing.entries]
    packed.labelled = len(work)
    roots: list[Path] = []
    with_outlines: set[Path] = set()  # the sources that have any
    with Progress("ingest") as progress:
        loads = ordered_map(lambda job: _load(*job), work, usable_cores())
        for done, ((source, entry), loaded) in enumerate(zip(work, loads, strict=True), 1):
            progress.update(done, len(work))
            if isinstance(loaded, BadLabel):
                packed.unusable += 1
                packed.problems += _problems(source, loaded.problems)
                continue
            sample, name = _sample(loaded, packed), shown(source.prefix / entry.image)
            if settings.drop_good and not len(sample.boxes):
                continue
            packed.records.append(writer.add(name, loaded.content, sample))
            if any(mark.outlined for mark in loaded.labels.marks):
                with_outlines.add(source.root)
            roots.append(source.root)
            packed.signatures.append(loaded.signature)
            packed.all_grey &= loaded.is_grey
            if entry.split:
                packed.own_splits[name] = entry.split
            if loaded.pixels.dtype != np.uint8:
                packed.extents[name] = depth.extent(loaded.pixels)
    for index, (root, record) in enumerate(zip(roots, packed.records, strict=True)):
        if record.known == "outlined" and root not in with_outlines:  # boxes written as polygons
            packed.records[index] = replace(record, known="boxed", mask_at=None)
    for source in sources:
        packed.problems += _problems(source, source.listing.problems)
    return packed


def relabel(records: list[Record], places: list[int]) -> list[Record]:
    table = np.array(places, int)
    return [replace(record, labels=table[record.labels]) for record in records]


def _problems(source: Source, found: list[tuple[Path, str]]) -> list[Problem]:
    return [Problem(shown(source.prefix / file), shown(text)) for file, text in found]


def _load(source: Source, entry: Entry) -> _Loaded | BadLabel:
    try:
        content = (
            entry.embedded() if entry.embedded else images.read_file(source.root / entry.image)
        )
        open_header(content)
        pixels = images.decode(content)
        labels = entry.read(Size(pixels.shape[1], pixels.shape[0])).checked()
    except images.UnreadableImage as error:
        return BadLabel(entry.image, str(error))
    except BadLabel as error:
        return error
    return _Loaded(content, pixels, labels, copies.signature(pixels), images.is_grey(pixels))


def _sample(loaded: _Loaded, packed: Packed) -> Sample:
    marks = sorted(loaded.labels.marks, key=lambda mark: (mark.box[1], mark.box))
    kept = [(m, number) for m in marks if (number := packed.classes.number(m.name)) is not None]
    areas, mask = loaded.labels.areas, None
    if kept and areas and all(mark.outlined is not False for mark, _ in kept):
        mask = np.zeros(loaded.pixels.shape[:2], np.uint8)
        numbers = {mark.name: number for mark, number in kept if mark.name in areas}
        for name in sorted(numbers, key=lambda n: -np.count_nonzero(areas[n])):  # small on top
            mask[areas[name]] = numbers[name] + 1
    boxes = as_boxes([mark.box for mark, _ in kept])
    return Sample(loaded.pixels, boxes, np.array([number for _, number in kept], int), mask)
