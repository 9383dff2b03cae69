"""How soon a defect is announced, on synthetic cloth that goes by in real time.

python benchmarks/events.py BUNDLE    # one trained on the sample
"""

import sys
import time

import numpy as np

import weftscan
from weftscan.data.synthetic.roll import SyntheticRoll
from weftscan.imaging.boxes import intersections
from weftscan.inference.detector import Detector
from weftscan.rolls.camera import Camera
from weftscan.rolls.events import Event

MM_PER_PX, PIXELS, ROWS = 0.2, 4096, 256
SPEEDS_AND_FRAMES = ((5, 24), (20, 60), (60, 60))  # in metres a minute
TICK_S = 0.05


def delays(detector: Detector, roll: SyntheticRoll, frames: list, speed: float) -> list[float]:
    """For each defect that was found, the seconds from its first frame until it was announced."""
    inspector, heard = weftscan.start_roll(detector, Camera(MM_PER_PX)), []
    frame_s, started = ROWS * MM_PER_PX / 1000 / speed * 60, time.monotonic()

    def listen_until(moment: float) -> None:
        while True:
            heard.extend((event, time.monotonic() - started) for event in inspector.events())
            if (left := started + moment - time.monotonic()) <= 0:
                return
            time.sleep(min(left, TICK_S))

    for number, frame in enumerate(frames):
        listen_until(number * frame_s)
        inspector.feed(frame)
    listen_until(len(frames) * frame_s + 1)
    inspector.finish()
    found = []
    for flaw in roll.flaws:
        times = [when for event, when in heard if shows(event, flaw.box * MM_PER_PX)]
        found += [min(times) - flaw.box[1] // ROWS * frame_s] if times else []
    return found


def shows(event: Event, box: np.ndarray) -> bool:
    x, y, width, length = event.defect[2:6]
    return bool(intersections(np.array([[x, y, x + width, y + length]]), box[None]).any())


if __name__ == "__main__":
    detector = weftscan.load(sys.argv[1])
    roll = SyntheticRoll(max(count for _, count in SPEEDS_AND_FRAMES), PIXELS, ROWS, seed=0)
    frames = [roll.frame(number) for number in range(roll.frames)]
    delays(detector, roll, frames[:16], speed=10)  # compiles the graphs
    for speed, count in SPEEDS_AND_FRAMES:
        seconds = delays(detector, roll, frames[:count], speed)
        print(
            f"{speed} m/min: {len(seconds)} defects, announced after {np.median(seconds):.2f} s, "
            f"and at worst {max(seconds):.2f} s or {max(seconds) * speed / 60:.2f} m"
        )
