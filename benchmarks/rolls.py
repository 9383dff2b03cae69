"""Rolls of synthetic cloth: known defects, a clean roll, memory, speed and the checks' cost.

python benchmarks/rolls.py BUNDLE    # one trained on the sample
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyvips
from measuring import WEFTSCAN, process_cost

import weftscan
from weftscan.data.synthetic.roll import SyntheticRoll
from weftscan.imaging import images
from weftscan.imaging.boxes import iou
from weftscan.imaging.repeats import RepeatWatch
from weftscan.params import load_params
from weftscan.rolls.camera import Camera
from weftscan.rolls.continuity import SeamWatch
from weftscan.rolls.defects import RollDefect, read_defects
from weftscan.rolls.examiner import Examiner
from weftscan.rolls.grading import grade

SEEDS = range(4)
LINE_MM_PER_PX, LINE_PIXELS, LINE_ROWS = 0.2, 9000, 1024  # 1.8 m of cloth


def write(roll: SyntheticRoll, folder: Path, times: int = 1) -> Path:
    folder.mkdir()
    for number in range(roll.frames):
        content = images.encode(roll.frame(number), ".jpg", 90)
        for turn in range(times):
            (folder / f"{turn * roll.frames + number}.jpg").write_bytes(content)
    return folder


def inspect(bundle: Path, frames: Path, mm_per_px: float = 1) -> tuple[object, dict, dict]:
    out = frames.with_name(f"{frames.name}-out")
    options = [f"--mm-per-px={mm_per_px}", "--model", bundle, "--out", out]
    cost = process_cost(*WEFTSCAN, "roll", frames, *options)
    result, record = (json.loads((out / f"{n}.json").read_bytes()) for n in ("grade", "inspection"))
    return cost, result, record


def known_defects(bundle: Path, scratch: Path) -> None:
    for seed in SEEDS:
        roll = SyntheticRoll(66, 1024, 256, seed)
        _, result, _ = inspect(bundle, write(roll, scratch / f"known{seed}"))
        rows = read_defects(scratch / f"known{seed}-out/defects.csv", 1000 * result["length_m"])
        found = [row for row in rows if not row.is_doubtful]
        boxes = np.array(
            [(d.x_mm, d.y_mm, d.x_mm + d.width_mm, d.y_mm + d.length_mm) for d in found]
        )
        truth = np.array([flaw.box for flaw in roll.flaws])
        errors = np.abs(boxes[iou(truth, boxes).argmax(1)] - truth).max(1)
        listed = [RollDefect(f.name, 1, *f.box[:2], *(f.box[2:] - f.box[:2])) for f in roll.flaws]
        points = grade(listed, 66 * 256, 1024, load_params().grade).points
        print(
            f"known defects: {len(found)} found for {len(truth)}, {result['doubtful']} doubtful, "
            f"{(errors <= 2).sum()} within 2 px (worst {errors.max():.0f}), "
            f"{result['points']} points for {points}"
        )


def clean_rolls(bundle: Path, scratch: Path) -> None:
    for seed in SEEDS:
        roll = SyntheticRoll(320, 1024, 256, seed, spacing=None)  # 100 square yards
        _, result, _ = inspect(bundle, write(roll, scratch / f"clean{seed}"))
        print(f"clean, {result['length_m']:.0f} m: {result['points_per_100_yd2']} per 100 yd2")


def memory(bundle: Path, scratch: Path) -> None:
    roll = SyntheticRoll(40, 1024, 256, 0)
    piece = np.vstack([roll.frame(number) for number in range(roll.frames)])
    for times in (4, 40):
        pyvips.Image.new_from_array(piece).replicate(1, times).write_to_file(scratch / "long.tif")
        for source in (write(roll, scratch / f"memory{times}", times), scratch / "long.tif"):
            cost, result, _ = inspect(bundle, source)
            print(f"{result['length_m']:.0f} m as {source.suffix or 'frames'}: {cost}")


def speed(bundle: Path, scratch: Path) -> None:
    for width, rows, times in ((LINE_PIXELS, LINE_ROWS, 20), (4096, 256, 160), (512, 512, 600)):
        frames = write(SyntheticRoll(2, width, rows, 0), scratch / f"speed{width}", times)
        for _ in range(2):  # the first compiles the graphs
            cost, _, record = inspect(bundle, frames, LINE_MM_PER_PX)
            predicting = process_cost(*WEFTSCAN, "predict", frames, "--model", bundle)
        print(
            f"{width} x {rows}: {record['metres_per_minute']:.1f} m/min at {LINE_MM_PER_PX} mm a "
            f"pixel, {predicting.seconds / cost.seconds:.0%} of predict's throughput ({cost})"
        )


def checks(bundle: Path, scratch: Path) -> None:
    detector, camera = weftscan.load(bundle), Camera(LINE_MM_PER_PX)
    folder = write(SyntheticRoll(48, 4096, 256, 0), scratch / "checks")
    files = sorted(folder.iterdir(), key=lambda file: int(file.stem))
    for _ in range(2):  # the first compiles the graphs
        roll, started = weftscan.start_roll(detector, camera), time.process_time()
        for file in files:
            roll.feed(file)
        roll.finish()
        whole = time.process_time() - started
    channels = detector.bundle.task.channels
    frames = [images.with_channels(images.decode(file.read_bytes()), channels) for file in files]
    examiner, seams, started = Examiner(detector, camera, None), SeamWatch(), time.process_time()
    repeats = RepeatWatch()
    for frame in frames:
        repeats.compare(frame)
        examiner.examine(frame)
        seams.runs_on(frame)
    print(f"the checks take {(time.process_time() - started) / whole:.1%} of a roll's CPU time")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known_defects, clean_rolls, memory, speed, checks)}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[name](Path(sys.argv[1]), Path(temporary))
