"""anomalib's PatchCore and PaDiM on the trials of good_cloth.py, and their speed beside ours.

PEERS/bin/python benchmarks/good_cloth_peers.py DATA [--sets aitex tilda mill]
PEERS/bin/python benchmarks/good_cloth_peers.py DATA --speed BUNDLE

Each fabric gets a model of its own. The peers see tiles of 256 px at full size, in bf16, with the
ground mirrored away as it is for weftnet. `--speed` takes a bundle that knows AITEX's fabrics.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import torch
from anomalib.models.image.padim.torch_model import PadimModel
from anomalib.models.image.patchcore.torch_model import PatchcoreModel
from good_cloth_sets import SETS, aitex, summarise
from measuring import median_seconds

import weftscan
from weftscan.imaging import images
from weftscan.imaging.ground import find_edges
from weftscan.imaging.sources import read_source
from weftscan.inference.anomaly.canvas import as_all_cloth
from weftscan.methods.common.light import standardise

TILE, RIM, CORESET = 256, 8, 0.01
SELVEDGE = 96  # pixels that are not scored for a peer, whose highest scores would all lie there
MOST_PIXELS = 1_100_000  # PatchCore's coreset of larger images would take hours,
SHRUNK_PIXELS = 400_000  # so those are shrunk to this many
STRIPS_TIMED = 16


class Peer:
    """One of anomalib's models, fitted to a fabric."""

    def __init__(self, model: torch.nn.Module, fit: Callable[[], None], good: list[Path]) -> None:
        self._model = model.to(memory_format=torch.channels_last).train()
        model.feature_extractor.eval()
        model.feature_extractor.forward = partial(in_bf16, model.feature_extractor.forward)
        with torch.no_grad():
            for image in good:
                model(tiles_of(prepared(image)[0])[0])
            fit()
        model.eval()

    @torch.no_grad()
    def heat(self, image: Path) -> np.ndarray:
        """The anomaly map at the image's size, which is 0 on selvedges and at the tiles' rims."""
        pixels, on_cloth = prepared(image)
        tiles, places = tiles_of(pixels)
        heat = np.zeros(pixels.shape[:2], np.float32)
        inner = np.s_[RIM:-RIM, RIM:-RIM]
        for place, own in zip(places, self._model(tiles).anomaly_map[:, 0].numpy(), strict=True):
            heat[place][inner] = np.maximum(heat[place][inner], own[inner])
        return cv2.resize(heat, on_cloth.shape[::-1]) * on_cloth


def patchcore(good: list[Path]) -> Peer:
    model = PatchcoreModel(["layer2", "layer3"], "wide_resnet50_2")
    return Peer(model, partial(model.subsample_embedding, CORESET), good)


def padim(good: list[Path]) -> Peer:
    model = PadimModel("resnet18", ["layer1", "layer2", "layer3"])
    return Peer(model, model.fit, good)


def in_bf16(extract: Callable, tiles: torch.Tensor) -> dict[str, torch.Tensor]:
    with torch.autocast("cpu", torch.bfloat16):
        return {layer: features.float() for layer, features in extract(tiles).items()}


def prepared(image: Path) -> tuple[np.ndarray, np.ndarray]:
    pixels = images.with_channels(read_source(image), 1)
    edges = find_edges(pixels)
    scale = (SHRUNK_PIXELS / pixels.size) ** 0.5 if pixels.size > MOST_PIXELS else 1
    on_cloth = edges.mask(*pixels.shape[:2]).astype(np.uint8)
    inside_selvedges = cv2.erode(on_cloth, np.ones((2 * SELVEDGE + 1,) * 2, np.uint8))
    return images.shrink(as_all_cloth(pixels, edges, 1), scale), inside_selvedges


def tiles_of(pixels: np.ndarray) -> tuple[torch.Tensor, list[tuple[slice, slice]]]:
    starts = (np.linspace(0, side - TILE, -(-side // TILE), dtype=int) for side in pixels.shape[:2])
    places = [np.s_[top : top + TILE, left : left + TILE] for top, left in product(*starts)]
    tiles = torch.from_numpy(np.stack([pixels[place] for place in places]))
    return standardise(tiles.expand(-1, -1, -1, 3)), places


def accuracy(data: Path, sets: list[str]) -> None:
    for name, make in product(sets, (padim, patchcore)):
        scores = []
        for fabric in SETS[name](data):
            torch.manual_seed(0)
            peer = make(fabric.learnt)
            good = [peer.heat(image).max() for image in fabric.good]
            heats = ((defect, peer.heat(defect.image)) for defect in fabric.defective)
            scores.append((good, [heat[d.near_defect(heat.shape)].max() for d, heat in heats]))
        print(f"{name}, {make.__name__}: {summarise(scores, None)}", flush=True)


def speed(data: Path, bundle: Path) -> None:
    fabric = next(aitex(data))
    strips = (fabric.good * STRIPS_TIMED)[:STRIPS_TIMED]
    megapixels = sum(np.prod(read_source(strip).shape[:2]) for strip in strips) / 1e6
    detector = weftscan.load(bundle)
    contenders = {"weftnet": lambda: list(detector.predict_many(strips))}
    for make in (padim, patchcore):
        peer = make(fabric.learnt)
        contenders[make.__name__] = lambda peer=peer: list(map(peer.heat, strips))
    contenders["weftnet"]()  # compiles its graph
    for name, work in contenders.items():
        print(f"{name}: {megapixels / median_seconds(work):.2f} megapixels a second", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=list(SETS), default=list(SETS))
    parser.add_argument("--speed", type=Path, metavar="BUNDLE")
    given = parser.parse_args()
    speed(given.data, given.speed) if given.speed else accuracy(given.data, given.sets)
