"""Throughput from file to result beside YOLO26n and a ResNet-18 U-Net, in one run.

PEERS/bin/python benchmarks/peers_speed.py [--sample MODEL] [--aitex|--tilda DATA MODEL]...

A MODEL is the folder that `evaluate` wrote for a weftnet of that data. docs/results.md says how to
make the peers' environment. The peers' weights are random, which costs them nothing: they then find
no boxes to process.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from folders import FOLDERS, as_folder, write_cloth
from measuring import WEFTSCAN, process_cost

from weftscan.common.parallel import ordered_map
from weftscan.imaging import images
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import OpenVinoRuntime

os.environ |= {"YOLO_OFFLINE": "1", "YOLO_VERBOSE": "0", "YOLO_AUTOINSTALL": "0"}
os.environ |= {"CI": "true", "NNCF_CI": "1"}  # no telemetry
import openvino  # before weftscan does, which leaves out the converter that the peers need

ROUNDS = 5
TILDA_SIDE = 416

Work = Callable[[], object]


def race(title: str, megapixels: float, runners: dict[str, Work]) -> None:
    """In turns, so that a busy moment costs all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(1 + ROUNDS):  # the first warms up
        for name, work in runners.items():
            started = time.perf_counter()
            work()
            seconds[name].append(time.perf_counter() - started)
    print(title)
    for name, own in seconds.items():
        print(f"  {name}: {megapixels / statistics.median(own[1:]):.1f} MP/s", flush=True)


def ours(evaluated: Path, files: list[Path], **options: bool) -> dict[str, Work]:
    """weftscan in both precisions, each with its own thresholds."""
    folder = evaluated / "bundle"
    bundle = Bundle.load(folder)
    assert bundle.runs_int8, f"{folder} has no thresholds for int8"
    exact = partial(OpenVinoRuntime, folder / GRAPH, True)
    floating = Detector(bundle.as_float(), OpenVinoRuntime(folder / GRAPH), exact)
    int8 = Detector(bundle, OpenVinoRuntime(folder / INT8_GRAPH, True))
    return {
        f"weftscan, {d.runtime.name}": lambda d=d: list(d.predict_many(files, **options))
        for d in (floating, int8)
    }


def yolo(files: list[Path], height: int, width: int) -> dict[str, Work]:
    """YOLO26n in both precisions, on a folder that holds only these files."""
    from ultralytics import YOLO

    folder, size = files[0].parent, [height + -height % 32, width + -width % 32]
    Path("set.yaml").write_text(f"{{train: {folder.resolve()}, val: {folder.resolve()}, nc: 80}}")
    YOLO("yolo26n.yaml").save(weights := f"yolo{width}.pt")
    int8 = {"int8": True, "data": "set.yaml", "fraction": 2 / len(files)}
    runners = {}
    for name, options in (("float", {}), ("int8", int8)):
        model = YOLO(YOLO(weights).export(format="openvino", imgsz=size, **options), task="detect")
        runners[f"YOLO26n at {width} px, {name}"] = partial(model.predict, folder, imgsz=size)
    return runners


def on_synthetic_cloth(evaluated: Path) -> None:
    for (width, height), count in FOLDERS.items():
        files = write_cloth(Path(), width, height, count)
        runners = ours(evaluated, files) | yolo(files, height, width)
        race(f"{width} x {height}", count * width * height / 1e6, runners)

    image, command = "512x512/images/0.jpg", Path(sys.executable).with_name("yolo")
    commands = {"weftscan predict": [*WEFTSCAN, "predict", image, "--model", evaluated / "bundle"]}
    for model in ("yolo512.pt", "yolo512_openvino_model"):
        arguments = [f"model={model}", f"source={image}", "imgsz=512", "save=False", "task=detect"]
        commands[f"yolo predict, {model}"] = [command, "predict", *arguments]
    for name, line in commands.items():
        costs = sorted([process_cost(*line) for _ in range(4)][1:])
        print(f"one image, {name}: {costs[1]}", flush=True)


def on_tilda(data: Path, evaluated: Path) -> None:
    """YOLO26n is timed on the whole images, and on as many pixels as weftnet scans."""
    files = as_folder(Path("tilda"), [f.read_bytes() for f in data.glob("valid/images/*")], ".jpg")
    scanned = round(TILDA_SIDE * Bundle.load(evaluated / "bundle").preprocessing.scale)
    runners = ours(evaluated, files) | yolo(files, TILDA_SIDE, TILDA_SIDE)
    race("TILDA", len(files) * TILDA_SIDE**2 / 1e6, runners | yolo(files, scanned, scanned))


def on_aitex(data: Path, evaluated: Path) -> None:
    """A quarter of the strips are defective."""
    good, defective = (sorted(data.glob(g)) for g in ("NoD*/*/*.png", "Defect_images/*.png"))
    chosen = good[::5][:18] + defective[::12][:6]
    files = as_folder(Path("aitex"), [file.read_bytes() for file in chosen], ".png")
    megapixels = 4096 * 256 / 1e6
    race("AITEX", len(files) * megapixels, ours(evaluated, files) | yolo(files, 256, 4096))
    few = as_folder(Path("few"), [file.read_bytes() for file in chosen[::6]], ".png")
    race("AITEX, with masks", len(few) * megapixels, ours(evaluated, few, mask=True) | unet(few))


def unet(files: list[Path]) -> dict[str, Work]:
    import nncf
    import segmentation_models_pytorch as smp
    import torch

    def read(file: Path) -> np.ndarray:
        grey = images.with_channels(images.decode(file.read_bytes()), 1)
        return grey[None, None, ..., 0] / np.float32(255)

    network = smp.Unet("tu-resnet18.a1_in1k", encoder_weights=None, in_channels=1).eval()
    torch.onnx.export(network, (torch.tensor(read(files[0])),), "unet.onnx", dynamo=False)
    core, runners = openvino.Core(), {}
    floating = core.read_model("unet.onnx")
    int8 = nncf.quantize(floating, nncf.Dataset(files[:2], read), subset_size=2)
    for name, graph in (("float", floating), ("int8", int8)):
        compiled = core.compile_model(graph, "CPU", {"NUM_STREAMS": "2"})

        def segment(file: Path, compiled: object = compiled) -> np.ndarray:
            return compiled.create_infer_request().infer(read(file))[0] > 0

        runners[f"U-Net, OpenVINO {name}"] = lambda run=segment: list(ordered_map(run, files, 3))
    return runners


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for option, count in (("--sample", 1), ("--aitex", 2), ("--tilda", 2)):
        parser.add_argument(option, nargs=count, type=lambda text: Path(text).resolve())
    given = parser.parse_args()
    parts = {on_synthetic_cloth: given.sample, on_aitex: given.aitex, on_tilda: given.tilda}
    for part, folders in parts.items():
        if folders:
            with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
                part(*folders)
