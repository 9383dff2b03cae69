"""Builders of small inputs. Files are written with Pillow, which weftscan doesn't read with."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from weftscan.data.dataset import Record
from weftscan.imaging.boxes import as_boxes
from weftscan.inference.bundle import Bundle, DataSeen, Preprocessing, Task, Thresholds
from weftscan.inference.detector import Detector
from weftscan.inference.result import Detections
from weftscan.inference.runtime import TileResult
from weftscan.methods import recipe_for
from weftscan.priors.priors import Priors
from weftscan.workspace.edits import EditedParams, changes_from_flags

BIN = Path(sys.executable).parent
CHECKOUT = Path(__file__).parents[1]


def write_image(path, pixels=None, seed=None):
    if pixels is None:
        seed = list(os.fsencode(path)[-40:]) if seed is None else seed
        pixels = np.random.default_rng(seed).integers(90, 160, (40, 50), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def cloth(height, width, *boxes, level=0, seed=0, pitch=5):
    """Woven grey cloth that passes the checks of the picture, with these boxes set to `level`."""
    rng = np.random.default_rng(seed)
    warp, weft = (
        np.sin(2 * np.pi * np.arange(length) / pitch + rng.uniform(0, 7)).astype(np.float32)
        for length in (width, height)
    )
    grain = rng.integers(-10, 11, (height, width), np.int8)
    pixels = (170 + 24 * weft[:, None] * warp + grain).astype(np.uint8)
    for x1, y1, x2, y2 in boxes:
        pixels[y1:y2, x1:x2] = level
    return pixels


def write_text(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def record(name="a", boxes=(), labels=None, split="train", group=None):
    boxes = as_boxes(boxes)
    labels = np.array([0] * len(boxes) if labels is None else labels, int)
    return Record(name, name, split, group or name, 1000, 500, boxes, labels, (0, 0, 0), None)


def detections(*rows):
    """Each row is x1, y1, x2, y2, score and label."""
    table = np.array(rows, float).reshape(-1, 6)
    return Detections(as_boxes(table[:, :4]), table[:, 4], table[:, 5].astype(int)).best_first()


class DarkPatches:
    """A runtime whose answers are known: each dark patch in a tile is a defect."""

    name, lanes, is_exact = "dark patches", 2, True

    def __init__(self, gives_mask):
        self.gives_mask = gives_mask
        self.largest_tile = 0

    def run(self, tile):
        from scipy import ndimage

        self.largest_tile = max(self.largest_tile, tile.size)
        dark = tile[..., 0] < 60
        patches = ndimage.find_objects(ndimage.label(dark)[0])
        rows = [
            (x.start, y.start, x.stop, y.stop, 0.9 - tile[y, x].min() / 100, 0) for y, x in patches
        ]
        return TileResult(detections(*rows), dark.astype(np.float32) if self.gives_mask else None)


def stand_in_detector(gives_mask=False, scale=1.0):
    bundle = Bundle(
        method="stand-in",
        settings={},
        task=Task(classes=["dark"], channels=1, has_masks=gives_mask, priors=priors(scale=scale)),
        preprocessing=Preprocessing(
            scale=scale, tile=256, multiple=32, overlap=64, reach=128, gives_mask=gives_mask
        ),
        data=DataSeen(fingerprint="", synthetic=True, trained_on=[]),
        thresholds=Thresholds(score=0.5, rule=""),
    )
    return Detector(bundle, DarkPatches(gives_mask))


def call(program, *arguments, status=0, **options):
    done = subprocess.run(
        [BIN / program, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def priors(**fields):
    coverage = {"anchor_ratios": [0.1, 1, 10], "anchor_sizes": [8, 16, 32, 64, 128], "coverage": {}}
    windows = {"windows": {"a": [(20, 20), (12, 90)]}, "window_match": {}}
    plain = {"scale": 1, "median_length": 20, "groups": [], "regroup": False}
    return Priors(**coverage | windows | plain | {"coarse_scale": 1} | fields)


def untrained(method, *assignments, preset=None, classes=1):
    """A method's recipe and its network with random weights, under these settings."""
    changes = changes_from_flags([f"{method}.{one}" for one in assignments], preset=preset)
    settings = EditedParams(None, changes).params.by_method[method]
    task = Task(classes=list(map(str, range(classes))), channels=3, has_masks=True, priors=priors())
    recipe = recipe_for(settings, task)
    return recipe, recipe.build({})


def count_parameters(network):
    return sum(weight.numel() for weight in network.parameters())


def mask(value=255):
    """For `write_image`'s cloth, with a defect at [20, 10, 30, 30]."""
    pixels = np.zeros((40, 50, *np.shape(value)), np.uint8)
    pixels[10:30, 20:30] = value
    return pixels


def ingest_settings(**changes):
    return EditedParams(None, {f"ingest.{key}": v for key, v in changes.items()}).params.ingest
