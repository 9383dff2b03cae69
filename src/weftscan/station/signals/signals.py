"""All that the station tells the line. Any thread may call it, and no call waits for a network."""

import math
import threading
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from weftscan.rolls.events import Event
from weftscan.rolls.grading import Grade
from weftscan.station.signals.metrics import Metrics
from weftscan.station.signals.modbus import ModbusLink
from weftscan.station.signals.mqtt import MqttLink
from weftscan.station.signals.rules import Stop, Watchman
from weftscan.station.signals.settings import SignalSettings
from weftscan.station.signals.status import LinkHealth, Status

__all__ = ["LinkHealth", "Signals", "Status", "Stop"]


class Signals:
    """Publishes events, and holds the line from when a stop rule fires until it is released."""

    def __init__(self, settings: SignalSettings, stop: Stop | None = None) -> None:
        """`stop` is one that an earlier process had not released."""
        self.stop = stop
        self._interval, self._last_beat, self._beats = settings.heartbeat_s, -math.inf, 0
        self._watchman, self._metrics = Watchman(settings.stop), Metrics()
        self._roll: str | None = None
        self._lock = threading.Lock()
        self._mqtt = MqttLink(settings.mqtt) if settings.mqtt.host else None
        self._plc = ModbusLink(settings.modbus, bool(stop)) if settings.modbus.host else None
        self._links = [link for link in (self._mqtt, self._plc) if link]
        self._set_stop(stop)

    def start_roll(self, name: str, length_m: float = 0) -> None:
        """Begin a roll, or go on with one from this length."""
        with self._lock:
            self._roll = name
            self._watchman.start_roll()
            self._metrics.start_roll(length_m)
            self._send("roll", {"event": "resumed" if length_m else "started"}, keep=True)

    def end_roll(self, grade: Grade | None) -> None:
        """A roll that had no cloth has no grade."""
        with self._lock:
            if grade:
                self._metrics.count_roll(grade.verdict, grade.length_m)
            content = {"event": "ended", "grade": grade and grade.model_dump(mode="json")}
            self._send("roll", content, keep=True)
            self._roll = None

    def announce(self, events: Iterable[Event]) -> None:
        with self._lock:
            for event in events:
                self._hold(self._watchman.judge(event))
                kind, number, row = event
                content = {"event": kind, "id": number, **row._asdict()}
                self._send("defect", content, keep=kind != "updated")
                if kind == "closed":
                    self._metrics.count_row(row)

    def beat(self, status: Status) -> None:
        """Call it from the loop that inspects, so that the heartbeat ends if that loop hangs."""
        with self._lock:
            self._roll = status.roll
            self._hold(self._watchman.judge_camera(status.problem))
            self._metrics.update(status)
            if (now := time.monotonic()) - self._last_beat < self._interval:
                return
            self._last_beat, self._beats = now, self._beats + 1
            content = {"beat": self._beats, "stop": bool(self.stop), **status._asdict()}
            self._send("heartbeat", content, keep=False)
            if self._plc:
                self._plc.beat()

    def release(self) -> None:
        """Let the line run again."""
        with self._lock:
            if self.stop:
                self._watchman.release()
                self._set_stop(None)

    def health(self) -> list[LinkHealth]:
        return [link.health for link in self._links]

    def metrics(self) -> tuple[bytes, str]:
        """The text for `/metrics`, and its content type."""
        return self._metrics.render(bool(self.stop), self.health())

    def close(self) -> None:
        for link in self._links:
            link.close()

    def _hold(self, stop: Stop | None) -> None:
        if stop and not self.stop:
            self._metrics.count_stop(stop.rule)
            self._set_stop(stop)

    def _set_stop(self, stop: Stop | None) -> None:
        self.stop = stop
        if self._plc:
            self._plc.set_stop(bool(stop))
        if self._mqtt:
            content = {"stop": bool(stop), **(stop._asdict() if stop else {})}
            self._mqtt.set_state("stop", self._stamped(content))

    def _send(self, name: str, content: Mapping[str, object], keep: bool) -> None:
        if self._mqtt:
            self._mqtt.send(name, self._stamped(content), keep)

    def _stamped(self, content: Mapping[str, object]) -> dict[str, object]:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        return {"time": now, "roll": self._roll, **content}
