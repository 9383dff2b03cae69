"""Decoding a folder's labelled images, and writing the usable ones into a data set."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from weftscan.common.console import Progress
from weftscan.common.files import shown
from weftscan.common.parallel import ordered_map, usable_cores
from weftscan.data.copies.traces import Trace, Traces
from weftscan.data.dataset import DatasetWriter, Record, Sample, Split
from weftscan.data.sufficiency import FEWEST_BOXED
from weftscan.formats.classes import Classes
from weftscan.formats.labels import BadLabel, Labels, LeftOut, Size
from weftscan.formats.listing import Entry, Verdict
from weftscan.formats.settings import IngestSettings
from weftscan.formats.sources import Source
from weftscan.formats.tags import weigh
from weftscan.imaging import depth, images
from weftscan.imaging.arrays import Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.headers import open_header
from weftscan.imaging.look import Look, look_of


class Problem(NamedTuple):
    file: str
    problem: str


@dataclass
class Packed:
    """What `pack` has written and learnt. Classes are numbered as they were met, for now."""

    classes: Classes
    traces: Traces
    records: list[Record] = field(default_factory=list)
    looks: list[Look] = field(default_factory=list)
    own_styles: dict[str, str] = field(default_factory=dict)
    own_splits: dict[str, Split] = field(default_factory=dict)
    extents: dict[str, depth.Levels] = field(default_factory=dict)  # of the 16-bit images
    problems: list[Problem] = field(default_factory=list)
    listed: int = 0
    unusable: int = 0
    all_grey: bool = True


class _Loaded(NamedTuple):
    content: bytes
    pixels: Pixels
    labels: Labels
    verdict: Verdict | None
    trace: Trace
    look: Look
    extent: depth.Levels | None  # of a 16-bit image
    is_grey: bool


def pack(sources: list[Source], writer: DatasetWriter, settings: IngestSettings) -> Packed:
    """Decode and check every listed image, and write the usable ones."""
    listed = sum(len(source.listing.entries) for source in sources)
    packed = Packed(Classes(settings), Traces(listed), listed=listed)
    done = 0
    with Progress("ingest") as progress:
        for source in sources:
            entries, start, has_outlines = source.listing.entries, len(packed.records), False
            loads = ordered_map(partial(_load, source, settings), entries, usable_cores())
            for entry, loaded in zip(entries, loads, strict=True):
                done += 1
                progress.update(done, packed.listed)
                if isinstance(loaded, BadLabel):
                    packed.unusable += not isinstance(loaded, LeftOut)
                    packed.problems += _problems(source, loaded.problems)
                    continue
                packed.classes.meet(tag.name for tag in loaded.labels.tags)
                has_outlines |= any(mark.outlined for mark in loaded.labels.marks)
                sample = _sample(loaded, packed.classes)
                known = _known(loaded.verdict, packed.classes)
                is_good = not len(sample.boxes) and known.get("known") != "defective"
                if not (settings.drop_good and is_good):
                    record = writer.add(shown(source.prefix / entry.image), loaded.content, sample)
                    _keep(replace(record, **known), entry, loaded, packed)
            if not has_outlines:  # its polygons, if any, are all just boxes written as polygons
                packed.records[start:] = map(_without_outline, packed.records[start:])
            packed.problems += _problems(source, source.listing.problems)
    return packed


def has_enough_boxes(sources: list[Source], settings: IngestSettings) -> bool:
    """Whether enough images have boxes or outlines to teach from. It reads no more than it must."""
    classes = Classes(settings)
    labelled = ((s, entry) for s in sources for entry in s.listing.entries if not entry.verdict)
    loads = (_load(source, settings, entry) for source, entry in labelled)
    boxed = (one for one in loads if isinstance(one, _Loaded) and len(_sample(one, classes).boxes))
    return len(list(islice(boxed, FEWEST_BOXED))) == FEWEST_BOXED


def relabel(records: list[Record], places: list[int]) -> list[Record]:
    """The records with each class's number replaced by its place."""
    table = np.array(places, int)
    return [
        replace(
            record,
            labels=table[record.labels],
            verdict_label=None if record.verdict_label is None else places[record.verdict_label],
        )
        for record in records
    ]


def _keep(record: Record, entry: Entry, loaded: _Loaded, packed: Packed) -> None:
    if entry.roll:
        record = replace(record, roll=entry.roll, rejected=loaded.labels.rejected)
    packed.records.append(record)
    packed.traces.append(loaded.trace)
    packed.looks.append(loaded.look)
    packed.all_grey &= loaded.is_grey
    if entry.split:
        packed.own_splits[record.name] = entry.split
    if entry.style:
        packed.own_styles[record.name] = entry.style
    if loaded.extent:
        packed.extents[record.name] = loaded.extent


def _known(verdict: Verdict | None, classes: Classes) -> dict[str, Any]:
    """The fields of a record that its folder or tags decide. An ignored class is good cloth."""
    if verdict is None or verdict.is_good:
        return {"presumed": bool(verdict and verdict.presumed)}
    if verdict.class_name is None:
        return {"known": "defective"}
    label = classes.number(shown(verdict.class_name))
    return {} if label is None else {"known": "defective", "verdict_label": label}


def _without_outline(record: Record) -> Record:
    return replace(record, known="boxed", mask_at=None) if record.mask_at else record


def _problems(source: Source, found: list[tuple[Path, str]]) -> list[Problem]:
    return [Problem(shown(source.prefix / file), shown(text)) for file, text in found]


def _load(source: Source, settings: IngestSettings, entry: Entry) -> _Loaded | BadLabel:
    try:
        content = (
            entry.embedded() if entry.embedded else images.read_file(source.root / entry.image)
        )
        open_header(content)
        pixels = images.decode(content)
        labels = entry.read(Size(pixels.shape[1], pixels.shape[0])).checked()
        verdict = entry.verdict
        if verdict is None or verdict.is_good:
            verdict = weigh(labels, entry.doubt, settings) or verdict
    except images.UnreadableImage as error:
        return BadLabel(entry.image, str(error))
    except BadLabel as error:
        return error
    extent = None if pixels.dtype == np.uint8 else depth.extent(pixels)
    plain = depth.eight_bit(pixels, depth.choose_levels([extent] if extent else []))
    trace, look = Trace.of(plain), look_of(plain)
    return _Loaded(content, pixels, labels, verdict, trace, look, extent, images.is_grey(pixels))


def _sample(loaded: _Loaded, classes: Classes) -> Sample:
    """The image with its numbered defects, and with a mask if none of them is a bare box."""
    marks = sorted(loaded.labels.marks, key=lambda mark: (mark.box[1], mark.box))
    kept = [(m, number) for m in marks if (number := classes.number(m.name)) is not None]
    areas, mask = loaded.labels.areas, None
    if kept and areas and all(mark.outlined is not False for mark, _ in kept):
        mask = np.zeros(loaded.pixels.shape[:2], np.uint8)
        numbers = {mark.name: number for mark, number in kept if mark.name in areas}
        for name in sorted(numbers, key=lambda n: -np.count_nonzero(areas[n])):  # small on top
            mask[areas[name]] = numbers[name] + 1
    boxes = as_boxes([mark.box for mark, _ in kept])
    return Sample(loaded.pixels, boxes, np.array([number for _, number in kept], int), mask)
