"""weftscan from good cloth alone, through its commands and with default settings.

python benchmarks/good_cloth.py DATA SCRATCH [--sets aitex tilda mill] [--pictures]

DATA holds aitex/, tilda/, tilda-good/ and mill/. Each set gets a workspace in SCRATCH. Then
models learn the fabrics of other sets, which they have never seen, with `weftscan learn`.
"""

import argparse
import shutil
from pathlib import Path

import cv2
import numpy as np
from good_cloth_sets import SETS, Defective, Fabric, summarise
from measuring import WEFTSCAN, process_cost

import weftscan
from weftscan.imaging import images
from weftscan.imaging.boxes import window
from weftscan.imaging.sources import read_source
from weftscan.inference.detector import Detector
from weftscan.reports.drawing import PREDICTED, Closeup

LEARNT_FROM = 20
LEARNS = {"aitex": ("tilda", "mill"), "tilda": ("aitex",)}  # the sets that each one's model learns
PICTURES, PICTURE_SIDE = 10, 160

Sighting = tuple[float, Path, np.ndarray]  # a score, and the image and box that it belongs to


def highest(detector: Detector, image: Path, defective: Defective | None = None) -> Sighting:
    """The best candidate of a good image, or the best one that touches a defect."""
    result = detector.predict(image, min_score=0)
    shape = (result.height, result.width)
    near = defective.near_defect(shape) if defective else np.ones(shape, bool)
    for box, score, _ in result.detections:
        if near[window(box)].any():
            return score, image, box
    left, top, width, height = cv2.boundingRect(near.view(np.uint8))
    unjudged = result.problem and not defective  # that is a false alarm, but finds no defect
    return float(bool(unjudged)), image, np.array([left, top, left + width, top + height], float)


def score(detector: Detector, fabrics: list[Fabric], sheet: Path | None = None) -> str:
    good = [[highest(detector, image) for image in fabric.good] for fabric in fabrics]
    defects = [[highest(detector, d.image, d) for d in fabric.defective] for fabric in fabrics]
    if sheet:
        worst_good = sorted((s for own in good for s in own), key=lambda s: -s[0])
        worst_missed = sorted((s for own in defects for s in own), key=lambda s: s[0])
        rows = [np.hstack(list(map(picture, row[:PICTURES]))) for row in (worst_good, worst_missed)]
        sheet.write_bytes(images.encode(np.vstack(rows)))
    scores = [
        ([s[0] for s in own], [s[0] for s in found])
        for own, found in zip(good, defects, strict=True)
    ]
    return summarise(scores, detector.bundle.thresholds.score)


def picture(sighting: Sighting) -> np.ndarray:
    value, image, box = sighting
    view = Closeup(read_source(image), box, PICTURE_SIDE)
    cv2.normalize(view.picture, view.picture, 0, 255, cv2.NORM_MINMAX)
    view.draw(box[None], PREDICTED, [f"{value:.2f}"])
    return cv2.resize(view.picture, (PICTURE_SIDE, PICTURE_SIDE))


def copy_images(files: list[Path], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def run(data: Path, scratch: Path, sets: list[str], pictures: bool) -> None:
    fabrics = {name: list(read(data)) for name, read in SETS.items()}
    for name in sets:
        here = scratch / name
        good = copy_images([f for fabric in fabrics[name] for f in fabric.learnt], here / "good")
        cost = process_cost(*WEFTSCAN, "run", good, "--workspace", here / "workspace")
        detector = weftscan.load("champion", workspace=here / "workspace")
        sheet = here / "mistakes.png" if pictures else None
        print(f"{name}: `run` took {cost}, {detector.runtime.name},", list(detector.bundle.styles))
        print(f"  {score(detector, fabrics[name], sheet)}", flush=True)

        for other in LEARNS.get(name, ()):
            bundle = here / f"with-{other}"
            shutil.rmtree(bundle, ignore_errors=True)
            process_cost(*WEFTSCAN, "export", "--workspace", here / "workspace", "--out", bundle)
            costs = []
            for fabric in fabrics[other]:
                folder = copy_images(fabric.learnt[:LEARNT_FROM], scratch / "new" / fabric.name)
                learn = ("learn", folder, "--style", fabric.name, "--model", bundle)
                costs.append(process_cost(*WEFTSCAN, *learn))
            print(f"  after `learn` of {other}, at most {max(costs)} a fabric:")
            print(f"    {score(weftscan.load(bundle), fabrics[other])}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--sets", nargs="+", choices=list(SETS), default=list(SETS))
    parser.add_argument("--pictures", action="store_true", help="of false alarms and misses")
    run(**vars(parser.parse_args()))
