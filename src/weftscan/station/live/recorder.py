"""Storing a running roll, on a thread of its own so that inspection never waits for the disk."""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import simplejpeg

from weftscan.imaging.arrays import Pixels
from weftscan.rolls.events import Event
from weftscan.station.review.lapses import undo_outgrown
from weftscan.station.store.archive import Archive
from weftscan.station.store.cloth import Piece
from weftscan.station.store.pictures import Shot
from weftscan.station.store.rolls import Roll

EVERY_S = 0.2
MOST_UNSAVED = 128 << 20  # bytes of pixels; with more, inspection does wait
CLOTH_QUALITY = 88
GRADING_SHARE = 0.02  # of the time; a very long list is graded less often


@dataclass
class Batch:
    """What has happened since the last commit."""

    events: dict[int, Event] = field(default_factory=dict)  # each defect's latest
    shots: dict[int, Shot] = field(default_factory=dict)
    strips: list[Piece] = field(default_factory=list)
    is_worth_saving: bool = False

    @property
    def size(self) -> int:
        shots = sum(shot.pixels.nbytes for shot in self.shots.values())
        return shots + sum(strip.pixels.nbytes for strip in self.strips)


class Recorder:
    """Commits one batch at a time: files first, then the rows, and only then the news."""

    def __init__(self, archive: Archive, roll: Roll) -> None:
        self.batch = Batch()
        self.roll = roll  # as of the latest commit
        self._archive = archive
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._saving: Future[None] = self._thread.submit(lambda: None)
        self._next_commit = self._next_grade = 0.0
        self._is_graded = True

    @property
    def is_due(self) -> bool:
        if self._saving.done():
            self._saving.result()  # a failure to store ends the station, which restarts whole
            has_news = self.batch.is_worth_saving or not self._is_graded
            return has_news and time.monotonic() >= self._next_commit
        return self.batch.size > MOST_UNSAVED

    def commit(self, columns: dict[str, Any], facts: dict[str, Any], is_last: bool = False) -> None:
        """Store the batch, with the roll's columns and the facts that hold as of its end."""
        self._saving.result()
        self._saving = self._thread.submit(self._save, self.batch, columns, facts, is_last)
        self.batch, self._next_commit = Batch(), time.monotonic() + EVERY_S
        if is_last:
            self._thread.shutdown()
            self._saving.result()

    def _save(
        self, batch: Batch, columns: dict[str, Any], facts: dict[str, Any], is_last: bool
    ) -> None:
        archive, roll = self._archive, self.roll
        cloth, pictures = archive.cloth(roll), archive.pictures(roll)
        for strip in batch.strips:
            archive.cap.write(cloth.path_of(strip), _as_jpeg(strip.pixels))
        written = [(shot, pictures.write(shot)) for shot in batch.shots.values()]
        with archive.db.lock:
            with archive.db.transaction():
                self._enter(batch.events.values())
                changed = undo_outgrown(archive, roll, batch.events)
                unused = [pictures.enter(shot.defect, shot.area, small) for shot, small in written]
                archive.rolls.change(roll.id, **columns)
                for name, value in facts.items():
                    archive.db.set_fact(name, value)
                self._is_graded = is_last or time.monotonic() >= self._next_grade
                self.roll = self._regrade() if self._is_graded else archive.rolls.get(roll.id)
                has_reviews = self.roll.summary.get("confirmed") or self.roll.summary.get(
                    "rejected"
                )
                if has_reviews and (is_last or batch.events):
                    archive.rolls.note_corrections(roll.id)
            archive.tell_of_defects(self.roll, changed)
            if is_last or self.roll.summary.get("to_review") != roll.summary.get("to_review"):
                archive.tell_of_roll(self.roll)
        for path in filter(None, unused):
            archive.disk.delete(path)

    def _enter(self, events: Iterable[Event]) -> None:
        defects = self._archive.defects(self.roll)
        for event in events:
            if event.kind == "withdrawn":
                defects.withdraw(event.id)
            else:
                defects.put(event.id, event.defect, is_open=event.kind != "closed")

    def _regrade(self) -> Roll:
        started = time.thread_time()
        roll = self._archive.rolls.regrade(self.roll.id)
        self._next_grade = time.monotonic() + (time.thread_time() - started) / GRADING_SHARE
        return roll


def _as_jpeg(pixels: Pixels) -> bytes:
    """All the cloth passes through here, so it is spared the copy that OpenCV's colours need."""
    colours = ("GRAY", "Gray") if pixels.shape[2] == 1 else ("RGB", "420")
    return bytes(simplejpeg.encode_jpeg(pixels, CLOTH_QUALITY, *colours))
