"""The one data set type: a self-contained folder of Parquet tables and packed image files."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from weftscan.common.files import digest
from weftscan.common.stored import Stored
from weftscan.imaging import images
from weftscan.imaging.arrays import Boxes, Integers, Mask, Pixels
from weftscan.imaging.boxes import as_boxes, mask_from_boxes
from weftscan.imaging.depth import FULL_RANGE, Levels, eight_bit

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)  # from least to most held out
Place = tuple[int, int, int]  # pack, offset, length
Known = Literal["good", "defective", "boxed", "outlined"]  # "defective": somewhere, with no boxes

ONE_STYLE = "default"  # the style of cloth that was never told apart
UNKNOWN = "unknown"  # the class of drawn defects

PACK_BYTES = 256 << 20  # DVC and Kubeflow pay per file, so images are packed into few
BATCH_ROWS = 2048  # as Python objects, a whole table would take many times its size
TABLE = "images.parquet"
SCHEMA = pa.schema(
    {
        "name": pa.string(),
        "sha256": pa.string(),
        "split": pa.string(),
        "group": pa.string(),
        "width": pa.int32(),
        "height": pa.int32(),
        "boxes": pa.list_(pa.list_(pa.float32())),
        "labels": pa.list_(pa.int32()),
        "image_at": pa.list_(pa.int64()),
        "mask_at": pa.list_(pa.int64()),
        "known": pa.string(),
        "verdict_label": pa.int32(),
        "style": pa.string(),
        "drawn": pa.bool_(),
        "presumed": pa.bool_(),
    }
)


@dataclass(frozen=True, eq=False)
class Sample:
    """Pixels with their labels."""

    pixels: Pixels
    boxes: Boxes
    labels: Integers
    mask: Mask | None = None  # None where the outlines of its defects are not known

    def filled_mask(self) -> Mask:
        """The true mask, or else the boxes filled in."""
        if self.mask is not None:
            return self.mask
        return mask_from_boxes(self.boxes, self.labels, *self.pixels.shape[:2])

    def keep(self, chosen: np.ndarray) -> "Sample":
        return replace(self, boxes=self.boxes[chosen], labels=self.labels[chosen])


@dataclass(frozen=True, eq=False, slots=True)
class Record:
    """All that is known of an image without decoding it."""

    name: str  # the path inside the user's folder
    sha256: str
    split: Split
    group: str  # images of one group never lie in different splits
    width: int
    height: int
    boxes: Boxes
    labels: Integers
    image_at: Place
    mask_at: Place | None
    known: Known = "good"  # or, if it is given boxes, "outlined" with a mask and else "boxed"
    verdict_label: int | None = None  # a "defective" image's class, where its folder names one
    style: str = ONE_STYLE
    drawn: bool = False  # a held-out copy of a good image, with a drawn defect
    presumed: bool = False  # unlabelled, and good only because the user said that most are

    def __post_init__(self) -> None:
        if self.known == "good" and len(self.boxes):
            object.__setattr__(self, "known", "outlined" if self.mask_at else "boxed")

    @property
    def is_good(self) -> bool:
        return self.known == "good"

    @property
    def is_located(self) -> bool:
        """Whether its boxes are all its defects, so that the rest is good cloth."""
        return self.known != "defective"

    @property
    def is_outlined(self) -> bool:
        """Whether every pixel is known to be good or defective."""
        return self.known in ("good", "outlined")


class DatasetInfo(Stored):
    FILE = "dataset.json"
    MADE_BY = "ingest"

    format_version: int = 2
    classes: list[str]  # the user's, from boxes, masks and folders; none for good cloth alone
    styles: list[str] = Field([ONE_STYLE])
    channels: int
    has_masks: bool  # some real defects are outlined
    synthetic: bool
    levels: Levels = FULL_RANGE  # of 16-bit images
    mask_labels: list[int] | None = None  # each stored mask value's class, if not in order
    twins: dict[str, str] = Field(default_factory=dict)  # groups of dropped copies, by short hash
    fingerprint: str = ""  # of images, labels and splits

    @property
    def labels(self) -> list[str]:
        """The names of the records' labels: the classes, and that of drawn defects."""
        return self.classes if UNKNOWN in self.classes else [*self.classes, UNKNOWN]


class Dataset:
    def __init__(self, folder: Path, merged: Sequence[list[str]] = ()) -> None:
        """The classes in each of the `merged` lists are read as one."""
        self.folder = folder
        self.info = DatasetInfo.load(folder)
        joint = {name: " + ".join(group) for group in merged for name in group}
        names = [joint.get(name, name) for name in self.info.labels]
        self.info.classes = list(dict.fromkeys(names[: len(self.info.classes)]))
        self._relabel = np.array([self.info.labels.index(name) for name in names], int)
        masked = self._relabel[self.info.mask_labels or slice(None)]
        self._mask_values = np.r_[0, masked + 1].astype(np.uint8)
        self.records = [
            self._record(row)
            for batch in pq.ParquetFile(folder / TABLE).iter_batches(BATCH_ROWS)
            for row in batch.to_pylist()
        ]

    def split(self, split: Split) -> list[Record]:
        return [record for record in self.records if record.split == split]

    def original(self, record: Record) -> Pixels:
        return images.decode(self._read(record.image_at))

    def pixels(self, record: Record) -> Pixels:
        plain = eight_bit(self.original(record), self.info.levels)
        return images.with_channels(plain, self.info.channels)

    def mask(self, record: Record) -> Mask | None:
        """Each pixel's label + 1, and 0 for good cloth. None where no outline is known."""
        if not record.is_outlined:
            return None
        if record.mask_at:
            stored = images.decode(self._read(record.mask_at))[..., 0]
            return np.asarray(self._mask_values.take(stored))
        return np.zeros((record.height, record.width), np.uint8)

    def sample(self, record: Record) -> Sample:
        return Sample(self.pixels(record), record.boxes, record.labels, self.mask(record))

    def _record(self, row: dict[str, Any]) -> Record:
        row |= {"boxes": as_boxes(row["boxes"]), "labels": self._relabel[row["labels"]]}
        if self.info.format_version == 1 and row["labels"].size:
            row["known"] = "outlined" if self.info.has_masks else "boxed"
        if row.get("verdict_label") is not None:
            row["verdict_label"] = int(self._relabel[row["verdict_label"]])
        return Record(**row)

    def _read(self, place: Place) -> bytes:
        pack, offset, length = place
        with _pack_path(self.folder, pack).open("rb") as file:
            file.seek(offset)
            return file.read(length)


class DatasetWriter:
    """Packs images as they come, so that only their records stay in memory."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._pack = self._offset = 0
        self._packed = hashlib.sha256()

    def add(self, name: str, content: bytes, sample: Sample) -> Record:
        """Store an image file as it is. The record starts in training, grouped with its copies."""
        sha256 = hashlib.sha256(content).hexdigest()
        height, width = sample.pixels.shape[:2]
        drawn = sample.mask if len(sample.boxes) else None
        return Record(
            name=name,
            sha256=sha256,
            split="train",
            group=sha256[:16],
            width=width,
            height=height,
            boxes=sample.boxes,
            labels=sample.labels,
            image_at=self._append(content),
            mask_at=None if drawn is None else self._append(images.encode(drawn)),
        )

    def finish(self, records: list[Record], info: DatasetInfo) -> None:
        with pq.ParquetWriter(self._folder / TABLE, SCHEMA) as table:
            for start in range(0, len(records), BATCH_ROWS):
                rows = list(map(_row, records[start : start + BATCH_ROWS]))
                table.write_table(pa.Table.from_pylist(rows, SCHEMA))
                self._packed.update(repr(rows).encode())
        fingerprint = digest(self._packed.digest(), repr(info.classes))
        info.model_copy(update={"fingerprint": fingerprint}).save(self._folder)

    def _append(self, content: bytes) -> Place:
        if self._offset > PACK_BYTES:
            self._pack, self._offset = self._pack + 1, 0
        with _pack_path(self._folder, self._pack).open("ab") as file:
            file.write(content)
        self._packed.update(content)
        self._offset += len(content)
        return self._pack, self._offset - len(content), len(content)


def all_boxes(records: list[Record]) -> tuple[Boxes, Integers]:
    boxes = as_boxes([box for record in records for box in record.boxes])
    return boxes, np.array([label for record in records for label in record.labels], int)


def class_counts(records: list[Record]) -> Counter[int]:
    return Counter(label for record in records for label in record.labels.tolist())


def _row(record: Record) -> dict[str, object]:
    arrays = {"boxes": record.boxes.tolist(), "labels": record.labels.tolist()}
    return {name: getattr(record, name) for name in SCHEMA.names} | arrays


def _pack_path(folder: Path, pack: int) -> Path:
    return folder / f"pack-{pack:04d}.bin"
