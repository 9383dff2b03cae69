"""The roll that is being inspected: its inspector, and the storing of what that finds."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from weftscan.jobs.roll import NO_OVERLAP
from weftscan.rolls.checkpoint import Checkpoint
from weftscan.rolls.events import Event
from weftscan.rolls.frames import Frame
from weftscan.rolls.gaps import Lost
from weftscan.rolls.inspector import RollInspector
from weftscan.rolls.lane import PlacedRows
from weftscan.rolls.record import RollRecord
from weftscan.rolls.threshold import expect
from weftscan.station.live.filming import Filming
from weftscan.station.live.health import Lamp
from weftscan.station.live.recorder import Recorder
from weftscan.station.models import Model
from weftscan.station.setup import Setup
from weftscan.station.store.archive import Archive
from weftscan.station.store.cloth import Piece
from weftscan.station.store.database import now
from weftscan.station.store.rolls import Roll
from weftscan.station.styles.sensitivity import Sensitivity

CHECKPOINT = "checkpoint"  # the fact that lets the running roll go on after a restart


class Readings(NamedTuple):
    """The inspector's gauges as of the latest frame. Other threads read these, and not it."""

    width_mm: float | None
    style: str | None
    problems: list[str | None]  # of each camera


class RunningRoll:
    """Feed it from one thread. It keeps its model and its threshold to its end."""

    def __init__(
        self,
        archive: Archive,
        setup: Setup,
        roll: Roll,
        model: Model,
        sensitivity: Sensitivity,
        on_cloth: Callable[[Piece], None],
    ) -> None:
        self.id, self.model = roll.id, model
        self.recorder = Recorder(archive, roll)
        self.lamps = [Lamp() for _ in setup.cameras]
        self.readings = Readings(None, None, [None] * len(setup.cameras))
        self._cautions = list(roll.record.cautions) if roll.has_cloth else []
        self._archive, self._setup, self._sensitivity = archive, setup, sensitivity
        self._on_cloth, self._style = on_cloth, roll.chosen_style
        self._started, self._started_at_mm = time.monotonic(), 0.0
        cloth = archive.live_cloth[roll.id] = archive.cloth(roll)
        self.filming = Filming(cloth, model.detector.bundle.task.levels, setup.settings.keep_cloth)
        if roll.has_cloth:
            resume = Checkpoint.model_validate(archive.db.fact(CHECKPOINT)["inspector"])
            self._inspect_from(resume, roll.record.expectation.threshold)
            self._started_at_mm = self.inspector.length_mm
        else:
            self._inspect_from(None, sensitivity.threshold(model, self._style))
        self._awaits_style = roll.style is None and bool(sensitivity.chosen)

    def _inspect_from(self, resume: Checkpoint | None, threshold: float) -> None:
        model, cameras = self.model, self._setup.cameras
        self.inspector = RollInspector(
            model.detector,
            cameras,
            model.rules,
            threshold,
            style=self._style,
            resume=resume,
            on_rows=self._film,
            keep=False,
        )
        bundle, thresholds = model.detector.bundle, self.inspector.thresholds
        self._expectation = expect(bundle, thresholds, cameras[0], model.rules)
        self._lost_at_start: list[Lost] = []

    def take(self, item: Frame | Lost) -> None:
        if self._awaits_style and isinstance(item, Frame):
            self._look_for_style(item)
        if isinstance(item, Lost) and not self.inspector.has_begun:
            self._lost_at_start.append(item)
        before = self.inspector.length_mm
        self.inspector.take(item)
        if isinstance(item, Frame):
            self.lamps[item.camera].add(self.inspector.lamp[item.camera], self.inspector.style_now)
        self.recorder.batch.is_worth_saving |= self.inspector.length_mm != before

    def _look_for_style(self, frame: Frame) -> None:
        """Take up a style's sensitivity at its first frame. No cloth before it could be judged."""
        is_sideways = self._setup.cameras[frame.camera].is_sideways
        if style := self.model.detector.examine(frame.pixels, None, is_sideways).style:
            self._awaits_style = False
            threshold = self._sensitivity.threshold(self.model, style)
            if threshold != self.inspector.thresholds.scored:
                self.gather()
                lost, has_begun = self._lost_at_start, self.inspector.has_begun
                self._inspect_from(self.inspector.checkpoint() if has_begun else None, threshold)
                for earlier in () if has_begun else lost:
                    self.inspector.take(earlier)

    def caution(self, text: str, applies: bool) -> None:
        """Have the report say this, if it ever applies."""
        if applies and text not in self._cautions:
            self._cautions.append(text)

    def _film(self, placed: PlacedRows) -> None:
        self._on_cloth(self.filming.add(placed))

    def gather(self) -> list[Event]:
        """Give the inspector's news, and add it to what is to be stored."""
        events, batch = self.inspector.events(), self.recorder.batch
        latest = {event.id: event for event in events}
        batch.events |= latest
        shots = filter(None, map(self.filming.shot_for, latest.values()))
        batch.shots |= {shot.defect: shot for shot in shots}
        batch.strips += self.filming.strips()
        batch.is_worth_saving |= bool(events or batch.strips)
        inspector = self.inspector
        self.filming.forget_before(inspector.judged_mm)
        self.readings = Readings(inspector.width_now_mm, inspector.style_now, inspector.problems)
        self.caution(NO_OVERLAP, inspector.lacks_overlap)
        return events

    def save(self, facts: dict[str, Any], is_last: bool = False, ends: bool = False) -> None:
        """Commit all that has been gathered. The last commit is waited for."""
        inspector, columns = self.inspector, dict[str, Any](ended=now() if ends else None)
        if is_last:
            self.recorder.batch.strips += self.filming.strips(is_last=True)
        if inspector.has_begun:
            columns["record"] = self._record().model_dump_json()
            columns |= {"width_mm": inspector.extent.width, "judged_mm": inspector.judged_mm}
            state = inspector.checkpoint().model_dump(mode="json")
            facts = facts | {CHECKPOINT: {"cameras": self._setup.cameras_id, "inspector": state}}
        self.recorder.commit(columns, facts, is_last)
        if is_last:
            del self._archive.live_cloth[self.id]

    def _record(self) -> RollRecord:
        inspector, roll, camera = self.inspector, self.recorder.roll, self._setup.cameras[0]
        metres = (inspector.length_mm - self._started_at_mm) / 1000
        return RollRecord(
            roll=roll.name,
            when=f"{datetime.fromisoformat(roll.started).astimezone():%Y-%m-%d %H:%M %Z}",
            model=self.model.used,
            expectation=self._expectation,
            mm_per_px=(camera.mm_per_px, camera.along),
            length_mm=inspector.length_mm,
            seen_mm=inspector.view_mm,
            cloth_width_mm=inspector.seen.width,
            styles=tuple(inspector.styles),
            metres_per_minute=metres / (time.monotonic() - self._started) * 60,
            cautions=self._cautions,
            defects=[],
            pictures=[],
        )
