"""Throughput from file to result beside YOLO26n and a ResNet-18 U-Net, in one run.

PEERS/bin/python benchmarks/peers_speed.py WORKSPACE [--strips AITEX --strip-workspace WORKSPACE]

docs/results.md says how to make the peers' environment. The peers' weights are random, which
costs them nothing: they then find no boxes to process. The workspaces' weftnet must work at
scale 1, and is timed in both precisions, whichever it ships in.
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
from measuring import WEFTSCAN, process_cost

from weftscan.common.parallel import ordered_map
from weftscan.data.synthetic.defects import photograph
from weftscan.imaging import images
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.runtime import OpenVinoRuntime

os.environ |= {"YOLO_OFFLINE": "1", "YOLO_VERBOSE": "0", "YOLO_AUTOINSTALL": "0"}
os.environ |= {"CI": "true", "NNCF_CI": "1"}  # no telemetry
import openvino  # before weftscan does, which leaves out the converter that the peers need

FOLDERS = {(512, 512): 48, (2446, 1000): 8, (4096, 256): 16}  # width and height: images
ROUNDS = 5
BUNDLE, TRAINED = "outputs/evaluated/weftnet/bundle", "outputs/trained/weftnet"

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


def ours(workspace: Path, files: list[Path], **options: bool) -> dict[str, Work]:
    bundle, graphs = Bundle.load(workspace / BUNDLE), workspace / TRAINED
    assert bundle.preprocessing.scale == 1, "the peers would see more pixels"
    exact = partial(OpenVinoRuntime, graphs / GRAPH, True)
    floating = Detector(bundle.as_float(), OpenVinoRuntime(graphs / GRAPH), exact)
    int8 = Detector(bundle, OpenVinoRuntime(graphs / INT8_GRAPH, True))
    return {
        f"weftscan, {d.runtime.name}": lambda d=d: list(d.predict_many(files, **options))
        for d in (floating, int8)
    }


def write_cloth(width: int, height: int, count: int) -> list[Path]:
    folder, rng = Path(f"{width}x{height}/images"), np.random.default_rng(0)
    folder.mkdir(parents=True)
    kinds = [images.encode(photograph(height, width, k, rng).pixels, ".jpg") for k in ([], [0, 3])]
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(kinds[number % 2])
    return sorted(folder.iterdir())


def against_yolo(workspace: Path) -> None:
    from ultralytics import YOLO

    for (width, height), count in FOLDERS.items():
        files, size = (
            write_cloth(width, height, count),
            [height + -height % 32, width + -width % 32],
        )
        Path("set.yaml").write_text(f"{{train: &a {files[0].parent.resolve()}, val: *a, nc: 80}}")
        runners = ours(workspace, files)
        YOLO("yolo26n.yaml").save(weights := f"yolo{width}.pt")
        int8 = {"int8": True, "data": "set.yaml", "fraction": 2 / count}
        for name, options in (("float", {}), ("int8", int8)):
            exported = YOLO(weights).export(format="openvino", imgsz=size, **options)
            model = YOLO(exported, task="detect")
            runners[f"YOLO26n, OpenVINO {name}"] = partial(
                model.predict, files[0].parent, imgsz=size
            )
        race(f"{width} x {height}", count * width * height / 1e6, runners)

    image, yolo = "512x512/images/1.jpg", Path(sys.executable).with_name("yolo")
    commands = {"weftscan predict": [*WEFTSCAN, "predict", image, "--model", workspace / BUNDLE]}
    for model in ("yolo512.pt", "yolo512_openvino_model"):
        arguments = [f"model={model}", f"source={image}", "imgsz=512", "save=False", "task=detect"]
        commands[f"yolo predict, {model}"] = [yolo, "predict", *arguments]
    for name, command in commands.items():
        costs = sorted([process_cost(*command) for _ in range(4)][1:])
        print(f"one image, {name}: {costs[1]}", flush=True)


def against_unet(workspace: Path, strips: Path) -> None:
    import nncf
    import segmentation_models_pytorch as smp
    import torch

    files = sorted(strips.glob("Defect_images/*.png"))[:3] + sorted(strips.glob("NoD*/*/*.png"))[:3]

    def read(file: Path) -> np.ndarray:
        return images.with_channels(images.decode(file.read_bytes()), 1)[
            None, None, ..., 0
        ] / np.float32(255)

    network = smp.Unet("tu-resnet18.a1_in1k", encoder_weights=None, in_channels=1).eval()
    torch.onnx.export(network, (torch.tensor(read(files[0])),), "unet.onnx", dynamo=False)
    core, runners = openvino.Core(), ours(workspace, files, mask=True)
    floating = core.read_model("unet.onnx")
    int8 = nncf.quantize(floating, nncf.Dataset(files[:2], read), subset_size=2)
    for name, graph in (("float", floating), ("int8", int8)):
        compiled = core.compile_model(graph, "CPU", {"NUM_STREAMS": "2"})

        def segment(file: Path, compiled: object = compiled) -> np.ndarray:
            return compiled.create_infer_request().infer(read(file))[0] > 0

        runners[f"U-Net, OpenVINO {name}"] = lambda run=segment: list(ordered_map(run, files, 3))
    race("AITEX strips, with masks", len(files) * 4096 * 256 / 1e6, runners)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("workspace", "--strips", "--strip-workspace"):
        parser.add_argument(argument, type=lambda text: Path(text).resolve())
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        against_yolo(given.workspace)
        if given.strips:
            against_unet(given.strip_workspace, given.strips)
