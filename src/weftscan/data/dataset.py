"""The one data set type: a self-contained folder of Parquet tables and packed image files."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field

from weftscan.common.files import digest
from weftscan.common.stored import Stored
from weftscan.data.records import (
    NO_BOXES,
    ONE_STYLE,
    SPLITS,
    UNKNOWN,
    Known,
    Place,
    Record,
    Sample,
    Split,
    all_boxes,
    class_counts,
)
from weftscan.imaging import images
from weftscan.imaging.arrays import Mask, Pixels
from weftscan.imaging.boxes import as_boxes
from weftscan.imaging.depth import FULL_RANGE, Levels, eight_bit

__all__ = [
    "ONE_STYLE",
    "SPLITS",
    "UNKNOWN",
    "Dataset",
    "DatasetInfo",
    "DatasetWriter",
    "Known",
    "Record",
    "Sample",
    "Split",
    "all_boxes",
    "class_counts",
]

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
        "change_at": pa.list_(pa.int64()),
        "roll": pa.string(),
        "rejected": pa.list_(pa.list_(pa.float32())),
    }
)


class DatasetInfo(Stored):
    """What holds for the whole data set."""

    FILE = "dataset.json"
    MADE_BY = "ingest"

    format_version: int = 3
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
    """A folder written by `ingest`. Records are in memory, and images are decoded on demand."""

    def __init__(self, folder: Path, merged: Sequence[list[str]] = ()) -> None:
        """Open the folder, reading the classes in each of the `merged` lists as one."""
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
        """The image at its own depth and channels, with its drawn defect if it has one."""
        pixels = images.decode(_read(self.folder, record.image_at))
        if record.change_at:
            pixels += images.decode(_read(self.folder, record.change_at))  # it wraps round, exactly
        return pixels

    def pixels(self, record: Record) -> Pixels:
        """The image as networks see it: in 8 bits, with the data set's channels."""
        plain = eight_bit(self.original(record), self.info.levels)
        return images.with_channels(plain, self.info.channels)

    def mask(self, record: Record) -> Mask | None:
        """Each pixel's label + 1, and 0 for good cloth. None where no outline is known."""
        if not record.is_outlined:
            return None
        if record.mask_at:
            stored = images.decode(_read(self.folder, record.mask_at))[..., 0]
            values = (
                np.array([0, record.labels[0] + 1], np.uint8) if record.drawn else self._mask_values
            )
            return np.asarray(values.take(stored))
        return np.zeros((record.height, record.width), np.uint8)

    def sample(self, record: Record) -> Sample:
        return Sample(self.pixels(record), record.boxes, record.labels, self.mask(record))

    def _record(self, row: dict[str, Any]) -> Record:
        row |= {"boxes": as_boxes(row["boxes"]), "labels": self._relabel[row["labels"]]}
        row["rejected"] = as_boxes(row["rejected"]) if row.get("rejected") else NO_BOXES
        if self.info.format_version == 1 and row["labels"].size:
            row["known"] = "outlined" if self.info.has_masks else "boxed"
        if row.get("verdict_label") is not None:
            row["verdict_label"] = int(self._relabel[row["verdict_label"]])
        return Record(**row)


class DatasetWriter:
    """Writes a data set. Images are packed as they come, so only their records stay in memory."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self._pack = self._offset = 0
        self._packed = hashlib.sha256()

    def add(self, name: str, content: bytes, sample: Sample) -> Record:
        """Store an image file as it is. The record starts in training, grouped with its copies."""
        sha256 = hashlib.sha256(content).hexdigest()
        height, width = sample.pixels.shape[:2]
        mask = sample.mask if len(sample.boxes) else None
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
            mask_at=None if mask is None else self._append(images.encode(mask)),
        )

    def add_drawn(self, source: Record, name: str, change: Sample) -> Record:
        """Store a good image's copy with a drawn defect, as what to add to its pixels."""
        content = images.encode(change.pixels)
        return replace(
            source,
            name=name,
            sha256=hashlib.sha256(source.sha256.encode() + content).hexdigest(),
            boxes=change.boxes,
            labels=change.labels,
            known="outlined",
            drawn=True,
            presumed=False,
            roll="",
            change_at=self._append(content),
            mask_at=self._append(images.encode(change.filled_mask())),
        )

    def original(self, record: Record) -> Pixels:
        """Decode an image that was added."""
        return images.decode(_read(self._folder, record.image_at))

    def finish(self, records: list[Record], info: DatasetInfo) -> None:
        """Write the table of records, and `info` with the fingerprint of it all."""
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


def _row(record: Record) -> dict[str, object]:
    arrays = {name: getattr(record, name).tolist() for name in ("boxes", "labels", "rejected")}
    return {name: getattr(record, name) for name in SCHEMA.names} | arrays


def _read(folder: Path, place: Place) -> bytes:
    pack, offset, length = place
    with _pack_path(folder, pack).open("rb") as file:
        file.seek(offset)
        return file.read(length)


def _pack_path(folder: Path, pack: int) -> Path:
    return folder / f"pack-{pack:04d}.bin"
