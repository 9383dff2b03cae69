"""The station's figures, for Prometheus."""

from collections.abc import Iterable

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    ProcessCollector,
    generate_latest,
)

from weftscan.rolls.defects import RollDefect
from weftscan.station.signals.status import LinkHealth, Status

GAUGES = {
    "roll_running": "1 while a roll is being inspected",
    "roll_length_meters": "The running roll's length",
    "roll_points": "The running roll's points",
    "speed_meters_per_second": "The cloth's speed",
    "camera_blind": "1 while cloth goes uninspected",
    "behind_seconds": "How long the oldest frame has waited",
    "line_stopped": "1 while a stop rule holds the line",
    "heartbeat_timestamp_seconds": "When inspection last gave a sign of life",
}
COUNTERS = {
    "cloth_meters": ("Cloth that went by", []),
    "uninspected_meters": ("The length of the gaps", ["reason"]),
    "defects": ("Defects that have ended", ["class", "doubtful"]),
    "rolls": ("Rolls that have ended", ["verdict"]),
    "stops": ("Stops of the line", ["rule"]),
}


class Metrics:
    """Counters run from the station's start. No label holds a roll's name, as those never end."""

    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._gauges = {
            name: Gauge(f"weftscan_{name}", text, registry=registry)
            for name, text in GAUGES.items()
        }
        self._counters = {
            name: Counter(f"weftscan_{name}", *about, registry=registry)
            for name, about in COUNTERS.items()
        }
        self._links = Gauge("weftscan_link_up", "1 while it answers", ["link"], registry=registry)
        self._length_m = 0.0

    def start_roll(self, length_m: float) -> None:
        self._length_m = length_m

    def update(self, status: Status) -> None:
        self._advance(status.length_m if status.roll is not None else 0)
        for name, value in (
            ("roll_running", status.roll is not None),
            ("roll_length_meters", status.length_m),
            ("roll_points", status.points),
            ("speed_meters_per_second", status.speed_m_min / 60),
            ("camera_blind", status.problem is not None),
            ("behind_seconds", status.behind_s),
        ):
            self._gauges[name].set(value)
        self._gauges["heartbeat_timestamp_seconds"].set_to_current_time()

    def count_row(self, row: RollDefect) -> None:
        if row.is_gap:
            self._counters["uninspected_meters"].labels(row.reason).inc(row.length_mm / 1000)
        else:
            labels = row.confirmed().label, str(row.is_doubtful).lower()
            self._counters["defects"].labels(*labels).inc()

    def count_roll(self, verdict: str, length_m: float) -> None:
        self._advance(length_m)
        self._counters["rolls"].labels(verdict).inc()

    def count_stop(self, rule: str) -> None:
        self._counters["stops"].labels(rule).inc()

    def render(self, is_stopped: bool, links: Iterable[LinkHealth]) -> tuple[bytes, str]:
        """The text for `/metrics`, and its content type."""
        self._gauges["line_stopped"].set(is_stopped)
        for link in links:
            self._links.labels(link.name.lower()).set(link.is_up)
        return generate_latest(self._registry), CONTENT_TYPE_LATEST

    def _advance(self, length_m: float) -> None:
        self._counters["cloth_meters"].inc(max(length_m - self._length_m, 0))
        self._length_m = max(self._length_m, length_m)
