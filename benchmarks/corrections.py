"""Whether an operator's corrections teach the next model, on TILDA's real cloth.

python benchmarks/corrections.py DATA SCRATCH [--rolls 4] [--mark ring] [--set train.steps=400]

DATA holds tilda/ and tilda-good/. A champion learns from good cloth alone. A station then inspects
rolls that have real holes and oil spots, and a harmless mark that is painted on. An operator's
script rejects the marks, names the defects, and leaves all else unreviewed. `weftscan run` gets the
running station's folder, and both models inspect cloth that neither has seen.
"""

import argparse
import json
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from good_cloth import copy_images
from good_cloth_sets import tilda
from measuring import WEFTSCAN
from station import Running, station

import weftscan
from weftscan.common.files import write_atomically
from weftscan.imaging import images
from weftscan.imaging.arrays import Flags, Pixels
from weftscan.imaging.boxes import window
from weftscan.imaging.sources import read_source
from weftscan.inference.detector import Detector

MARKS = ("ring", "cross", "letters", "chalk", "dot")
NAMES = {"e1": "hole", "e2": "oil spot"}  # by the kind that TILDA's file names give
EACH = 6  # marks, and defects of each name, on a roll


class Frame(NamedTuple):
    pixels: Pixels
    kind: str  # "good", "mark", "other", or a defect's name
    place: Flags


def painted(image: Path, mark: str, rng: np.random.Generator) -> Frame:
    """Good cloth with a mark, whose place, size, angle and strength all vary."""
    pixels = read_source(image)
    ink = np.zeros(pixels.shape[:2], np.uint8)
    x, y = rng.integers(60, np.subtract(ink.shape[::-1], 60)).tolist()
    if mark == "ring":
        cv2.circle(ink, (x, y), 14, 255, 3)
    elif mark == "cross":
        cv2.drawMarker(ink, (x, y), 255, cv2.MARKER_TILTED_CROSS, 26, 2)
    elif mark == "letters":
        cv2.putText(ink, "QC7", (x - 35, y + 10), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 255, 2)
    elif mark == "chalk":
        cv2.line(ink, (x - 25, y), (x + 25, y), 255, 5)
    else:
        cv2.circle(ink, (x, y), 5, 255, cv2.FILLED)
    turn = cv2.getRotationMatrix2D((x, y), rng.uniform(-10, 10), rng.uniform(0.9, 1.1))
    ink = cv2.GaussianBlur(cv2.warpAffine(ink, turn, ink.shape[::-1]), (0, 0), 0.8)
    cover = ink[..., None] / 255 * rng.uniform(0.45, 0.65)
    colour = 255 if mark == "chalk" else 0
    return Frame(
        (pixels + cover * (colour - pixels.astype(float))).astype(np.uint8), "mark", ink > 0
    )


def defective(data: Path, splits: tuple[str, ...]) -> Iterator[Frame]:
    """One copy of each capture."""
    copies = (one for fabric in tilda(data, splits) for one in fabric.defective)
    for one in {one.image.name.split("_")[0]: one for one in copies}.values():
        pixels = read_source(one.image)
        kind = NAMES.get(one.image.name[4:6], "other")
        yield Frame(pixels, kind, one.near_defect(pixels.shape))


def review(screen: Running, source: Path, frames: list[Frame]) -> None:
    """Run the frames through the station as a roll, and review it. A pixel is a millimetre."""
    roll, done = screen.post("rolls", by="operator")["id"], len(list(source.glob("*.png")))
    for number, frame in enumerate(frames, done):
        write_atomically(source / f"{number:04d}.png", images.encode(frame.pixels))
        screen.wait_for(number + 1)
    screen.post(f"rolls/{roll}/end", by="operator")
    length = len(frames[0].place)
    for row in screen.get(f"rolls/{roll}/defects"):
        number, y = divmod(row["y_mm"] + row["length_mm"] / 2, length)
        frame, middle = frames[int(number)], np.array([row["x_mm"] + row["width_mm"] / 2, y])
        half = np.array([row["width_mm"], row["length_mm"]]) / 2
        is_on_it = frame.place[window(np.r_[middle - half, middle + half])].any()
        if is_on_it and row["kind"] == "defect":
            action = {"action": "relabel", "label": frame.kind}
            action = {"action": "reject"} if frame.kind == "mark" else action
            screen.post(f"rolls/{roll}/reviews", by="operator", defect=row["id"], **action)


def score(detector: Detector, frames: list[Frame]) -> str:
    """For each kind of frame, how many are flagged in the right place, and by which names."""
    lines = []
    for kind in ("mark", "good", *NAMES.values(), "other"):
        names = []
        for frame in (frame for frame in frames if frame.kind == kind):
            result = detector.predict(frame.pixels)
            is_good = kind in ("mark", "good")  # then anything at all is a false alarm
            found = (
                k for box, _, k in result.detections if is_good or frame.place[window(box)].any()
            )
            names.append(
                next((result.classes[k] for k in found), result.problem if is_good else None)
            )
        called = Counter(filter(None, names))
        lines.append(f"  {kind}: {called.total()} of {len(names)} flagged, as {dict(called)}")
    return "\n".join(lines)


def train(data: Path, workspace: Path, changes: list[str]) -> dict:
    flags = [f"--set={change}" for change in changes]
    command = [*WEFTSCAN, "run", data, "--workspace", workspace, *flags]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads((workspace / "outputs/registration/registration.json").read_bytes())


def run(data: Path, scratch: Path, rolls: int, mark: str, changes: list[str]) -> None:
    rng, fabrics = np.random.default_rng(0), list(tilda(data))
    workspace, line = scratch / "workspace", scratch / "station"
    if not (scratch / "first").exists():  # it is kept, for trials of other marks
        good = copy_images([f for fabric in fabrics for f in fabric.learnt], scratch / "good")
        train(good, workspace, changes)
        shutil.copytree(workspace, scratch / "first", symlinks=True)
    for folder in (workspace, line):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(scratch / "first", workspace, symlinks=True)
    line.mkdir()
    champion = weftscan.load("champion", workspace=workspace)

    spare = [image for fabric in fabrics for image in fabric.good]
    on_rolls, unseen = rng.permutation(spare[::2]), spare[1::2]
    faults = list(defective(data, ("train",)))
    shuffled = [faults[number] for number in rng.permutation(len(faults))]
    by_name = [[frame for frame in shuffled if frame.kind == name] for name in NAMES.values()]
    options = ("--mm-per-px=1", f"--workspace={workspace}")
    with station("champion", line, line / "frames", *options) as screen:
        for roll in range(rolls):
            own = slice(roll * EACH, (roll + 1) * EACH)
            frames = [painted(image, mark, rng) for image in on_rolls[own]]
            review(screen, line / "frames", frames + [f for named in by_name for f in named[own]])
        print("Reviewed:", screen.get("corrections"), flush=True)
        registration = train(line / "data", workspace, changes)
    print(f"Version {registration['version']} {registration['decision']}.")
    print(*(f"  {reason}" for reason in registration["reasons"]), sep="\n")
    trial = [painted(image, mark, rng) for image in unseen for _ in range(2)]
    trial += [Frame(own, "good", np.ones(own.shape[:2], bool)) for own in map(read_source, unseen)]
    trial += defective(data, ("valid", "test"))
    after = weftscan.load(str(registration["version"]), workspace=workspace)
    print(f"Before:\n{score(champion, trial)}\nAfter:\n{score(after, trial)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--rolls", type=int, default=4, choices=range(1, 5))
    parser.add_argument("--mark", choices=MARKS, default=MARKS[0])
    parser.add_argument("--set", dest="changes", action="append", default=[], metavar="KEY=VALUE")
    run(**vars(parser.parse_args()))
