"""The inspection loop: frames in, rolls out. It owns the running roll, and takes orders in turn."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from weftscan.common.errors import UserError
from weftscan.jobs.roll import UNCOUNTED
from weftscan.rolls.frames import Frame
from weftscan.rolls.gaps import CAMERA_DOWN, INTERRUPTED, Lost
from weftscan.rolls.grading import Grade
from weftscan.station.errors import Conflict
from weftscan.station.live.health import Speed
from weftscan.station.live.recovery import interrupted_roll
from weftscan.station.live.running import RunningRoll
from weftscan.station.live.view import LiveView
from weftscan.station.models import Model, Models
from weftscan.station.setup import Setup
from weftscan.station.signals.signals import Signals, Status, Stop
from weftscan.station.sources.sources import Sources
from weftscan.station.store.archive import Archive
from weftscan.station.store.cloth import Piece
from weftscan.station.store.rolls import Details, Roll
from weftscan.station.styles.learning import Learning
from weftscan.station.styles.sensitivity import Sensitivity

PATIENCE_S = 20  # that a request waits for its order to be carried out
NOTICE_S = 0.2  # for a source to notice a frame that came just before an order
MOST_EARLY_LOSSES = 1000
UNFIT = "frames that don't fit the camera's settings"


class Order(NamedTuple):
    due: float  # once no frame that waits came before this time
    carry_out: Callable[[], Any]
    outcome: Future[Any]


class Line:
    """`run` is the loop. `start_roll`, `end_roll` and `stop` are for other threads."""

    def __init__(self, setup: Setup, archive: Archive, models: Models) -> None:
        self._setup, self._archive, self._models = setup, archive, models
        self.sensitivity = Sensitivity(archive, setup.cameras[0], setup.threshold)
        self.view, self.speed = LiveView(), Speed()
        self.running: RunningRoll | None = None
        self.learning: Learning | None = None
        self.fault: str | None = None  # why the latest frame could not be used
        self.frames = 0
        self.last_frame_at: float | None = None
        self.last_loss: tuple[Lost, float] | None = None  # and when it was
        self._orders: deque[Order] = deque()
        self._early_losses: deque[Lost] = deque(maxlen=MOST_EARLY_LOSSES)
        self._is_stopping = threading.Event()
        self.sources = Sources(
            setup.sources,
            setup.cameras,
            bookmark=archive.db.fact("bookmark"),
            check_numbers=setup.check_numbers,
        )
        self._has_ended = False  # the sources' end has been acted on
        self._stop = Stop(*stored) if (stored := archive.db.fact("stop")) else None
        self.signals = Signals(setup.settings.signals, stop=self._stop)
        if interrupted := interrupted_roll(archive, setup, models):
            self._follow(*interrupted)

    def run(self) -> None:
        """Inspect until `stop`. The running roll is then left to go on at the next start."""
        try:
            for item in self.sources:
                self._turn(item)
                if self._is_stopping.is_set():
                    break
            if running := self.running:
                if running.inspector.has_begun:
                    running.inspector.pause()
                self.signals.announce(running.gather())
                running.save(self._facts(), is_last=True)
        finally:
            self.sources.close()
            self.signals.close()

    def stop(self) -> None:
        self._is_stopping.set()

    def start_roll(self, details: Details, style: str | None, by: str) -> dict[str, Any]:
        """End the running roll, and start the next."""
        self._models.newest.detector.bundle.require_style(style)

        def change_rolls() -> dict[str, Any]:
            self._models.newest.detector.bundle.require_style(style)
            if self.running:
                self._end(by)
            self._early_losses.clear()  # they were before this roll
            return self._start(details, style, by).as_json()

        return self._order(change_rolls)

    def end_roll(self, number: int, by: str) -> dict[str, Any]:
        def end() -> dict[str, Any]:
            if not self.running or self.running.id != number:
                raise Conflict("This roll has already ended.")
            return self._end(by)

        return self._order(end)

    def _order(self, carry_out: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        outcome: Future[dict[str, Any]] = Future()
        self._orders.append(Order(time.monotonic() + NOTICE_S, carry_out, outcome))
        try:
            return outcome.result(PATIENCE_S)
        except TimeoutError:
            raise Conflict(
                "Inspection is behind. This will be done once the cloth that had passed the "
                "camera is inspected. Don't repeat it."
            ) from None

    def _turn(self, item: Frame | Lost | None) -> None:
        before = self.running.inspector.length_mm if self.running else 0
        if item is not None:
            self._take(item)
        if running := self.running:
            self.signals.announce(running.gather())
            running.caution(UNCOUNTED, item is not None and self.sources.would_miss_a_loss)
            if running.recorder.is_due:
                running.save(self._facts())
        self.speed.advance(running.inspector.length_mm - before if running else 0)
        behind_s = max(source.behind_s for source in self.sources.health())
        # Frames that were waiting when the operator ended a roll belong to it.
        while self._orders and self._orders[0].due <= time.monotonic() - behind_s:
            self._carry_out(self._orders.popleft())
        if self.sources.has_ended and not self._has_ended:
            self._has_ended = True
            if self.running and self.running.inspector.has_begun:
                self._end(by="")
        self._beat(behind_s)

    def _take(self, item: Frame | Lost) -> None:
        if isinstance(item, Frame):
            self.frames, self.last_frame_at = self.frames + 1, time.monotonic()
            if not self.running:
                self._start(Details(), self._setup.style, by="")
        else:
            self.last_loss = item, time.monotonic()
        if not self.running:
            assert isinstance(item, Lost)
            if item.reason not in (INTERRUPTED, CAMERA_DOWN):  # which are of no roll's cloth
                self._early_losses.append(item)
            return
        while self._early_losses:
            self.running.take(self._early_losses.popleft())
        try:
            self.running.take(item)
            self.fault = None
        except UserError as error:
            self.fault = str(error)
            self.running.take(Lost(self.fault, reason=UNFIT, camera=item.camera))

    def _carry_out(self, order: Order) -> None:
        try:
            order.outcome.set_result(order.carry_out())
        except UserError as error:
            order.outcome.set_exception(error)

    def _start(self, details: Details, style: str | None, by: str) -> Roll:
        archive, model = self._archive, self._models.newest
        with archive.db.transaction():
            camera, name = self._setup.cameras[0], model.used.name
            roll = archive.rolls.create(details, style, by, model.rules, camera, name)
            archive.history(roll).add(by, "start", f"Started {roll.name}")
        self._follow(roll, model)
        archive.tell_of_roll(roll)
        return roll

    def _follow(self, roll: Roll, model: Model) -> None:
        self.running = RunningRoll(
            self._archive, self._setup, roll, model, self.sensitivity, self._show
        )
        self._models.drop_copies_but(model.used)
        self.signals.start_roll(roll.name, self.running.inspector.length_mm / 1000)

    def _show(self, piece: Piece) -> None:
        assert self.running is not None
        self.view.follow(self.running.filming.cloth)
        if learning := self.learning:
            learning.add(piece)

    def _end(self, by: str) -> dict[str, Any]:
        archive, running = self._archive, self.running
        assert running is not None
        if running.inspector.has_begun:
            running.inspector.finish()
            self.signals.announce(running.gather())
        running.save(self._facts(), is_last=True, ends=True)
        self.running, roll = None, running.recorder.roll
        if roll.has_cloth:
            archive.history(roll).add(by, "end", f"Ended {roll.name}")
            self.signals.end_roll(Grade.model_validate(roll.summary["grade"]))
            return roll.as_json()
        self.signals.end_roll(None)
        archive.rolls.delete(roll.id)
        archive.broadcast.publish("roll", dropped := roll.as_json() | {"dropped": True})
        return dropped

    def _facts(self) -> dict[str, Any]:
        return {"bookmark": self.sources.bookmark()}

    def _beat(self, behind_s: float) -> None:
        """Show the signals that inspection is alive, and store a stop to outlast a crash."""
        running = self.running
        roll = running.recorder.roll if running else None
        blind = running.inspector.problem if running else None
        down = (source.detail for source in self.sources.health() if source.state == "down")
        self.signals.beat(
            Status(
                roll=roll.name if roll else None,
                length_m=running.inspector.length_mm / 1000 if running else 0,
                speed_m_min=self.speed.m_per_min,
                points=roll.summary.get("grade", {}).get("points", 0) if roll else 0,
                problem=next(down, None) or self.fault or blind,
                behind_s=behind_s,
            )
        )
        if (stop := self.signals.stop) != self._stop:
            self._archive.db.set_fact("stop", stop)
            self._stop = stop
