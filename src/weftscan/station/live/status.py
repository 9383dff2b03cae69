"""The station at this moment, as the live page shows it."""

import time
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from weftscan.inference.examination import UNKNOWN_STYLE
from weftscan.rolls.gaps import CAMERA_DOWN, FELL_BEHIND
from weftscan.station.live.line import Line
from weftscan.station.models import Models
from weftscan.station.store.archive import Archive
from weftscan.station.store.disk import GB

LOSS_SHOWN_S = 10  # lost frames are over at once, and their alarm must stay to be seen


class Alarm(NamedTuple):
    kind: str
    level: Literal["stop", "warn"]  # "stop" means that cloth is passing uninspected
    text: str


def status_of(line: Line, archive: Archive, models: Models) -> dict[str, Any]:
    """The roll in it is as stored, so that a screen never shows what a power cut would lose."""
    running, roll, stop = line.running, archive.rolls.running(), line.signals.stop
    model, newest = running.model if running else models.newest, models.newest
    cameras = _cameras(line)
    drifts = [camera["drift"] for camera in cameras if camera["drift"] is not None]
    since = line.last_frame_at and round(time.monotonic() - line.last_frame_at, 1)
    learning = line.learning
    return {
        "roll": roll and roll.as_json(),
        "speed_m_per_min": round(line.speed.m_per_min, 2),
        "moving": line.speed.m_per_min > 0,
        "width_mm": running and running.readings.width_mm,
        "style": running and running.readings.style,
        "alarms": [alarm._asdict() for alarm in _alarms(line, cameras, archive, models)],
        "camera": {
            "level": line.view.level,
            "drift": max(drifts, key=abs, default=None),
            "frames": line.frames,
            "last_frame_s": since,
        },
        "cameras": cameras,
        "signals": [
            {"name": link.name, "ok": link.is_up, "text": link.detail}
            for link in line.signals.health()
        ],
        "stop": stop and {"reasons": [stop.why], "defect": stop.defect_id},
        "learning": learning and learning.as_json(),
        "model": {
            "name": model.used.name,
            "next": newest.used.name if newest.used.bundle_id != model.used.bundle_id else None,
        },
        "disk": {"used_gb": round(archive.cap.used / GB, 2), "cap_gb": archive.cap.most / GB},
        "classes": list(dict.fromkeys([*model.detector.bundle.labels, *archive.named_classes])),
        "styles": list(newest.detector.bundle.styles),
        "frame": line.view.frame,
    }


def _cameras(line: Line) -> list[dict[str, Any]]:
    running = line.running
    return [
        {
            **source._asdict(),
            "problem": running and running.readings.problems[number],
            "drift": running and running.lamps[number].drift,
            "has_drifted": bool(running and running.lamps[number].has_drifted),
        }
        for number, source in enumerate(line.sources.health())
    ]


def _alarms(
    line: Line, cameras: list[dict[str, Any]], archive: Archive, models: Models
) -> Iterator[Alarm]:
    if line.fault:
        yield Alarm("fault", "stop", f"Frames are not being inspected. {line.fault}")
    lost, when = line.last_loss or (None, 0)
    if lost and lost.reason != CAMERA_DOWN and time.monotonic() < when + LOSS_SHOWN_S:
        kind = "behind" if lost.reason == FELL_BEHIND else "source"
        yield Alarm(kind, "stop", f"Cloth has passed uninspected: {lost.reason}.")
    for number, camera in enumerate(cameras, 1):
        if lost and camera["problem"] == lost.reason:
            camera = camera | {"problem": None}  # it has had its alarm
        yield from _of_camera("The camera" if len(cameras) == 1 else f"Camera {number}", camera)
    for link in line.signals.health():
        if not link.is_up:
            yield Alarm("signal", "warn", f"{link.name} is down, and gets no stop: {link.detail}")
    if warning := archive.cap.warning or archive.warning:
        yield Alarm("disk", "warn", warning)
    if models.warning:
        yield Alarm("model", "warn", models.warning)


def _of_camera(name: str, camera: dict[str, Any]) -> Iterator[Alarm]:
    if camera["state"] == "down":
        yield Alarm("source", "stop", f"{name} is down: {camera['detail']}")
    if camera["state"] == "behind":
        yield Alarm("behind", "stop", f"Inspection is falling behind. {camera['detail']}")
    if camera["problem"] == UNKNOWN_STYLE:
        remedy = "Check the roll's style, or learn this cloth under Styles."
        yield Alarm("unknown_cloth", "stop", f"Unknown cloth is passing uninspected. {remedy}")
    elif camera["problem"]:
        yield Alarm("blind", "stop", f"{name} can't see the cloth: {camera['problem']}.")
    elif camera["has_drifted"]:
        change = f"{abs(camera['drift']):.0%} {'brighter' if camera['drift'] > 0 else 'darker'}"
        yield Alarm("lamp", "warn", f"{name}'s picture is {change} than it was. Check the lamp.")
