"""Time each interface as users call it, on an idle machine.

python benchmarks/speed.py WORKSPACE [PART...]    # a workspace that `weftscan run` has finished
"""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import requests
from measuring import WEFTSCAN, median_seconds, process_cost

import weftscan
from weftscan.data.synthetic.defects import photograph
from weftscan.imaging import images

FOLDERS = {(512, 512): 96, (2446, 1000): 10, (4096, 256): 24}  # width and height: images
BOXES, SIZES = 100_000, 200
BIN = Path(sys.executable).parent


def cloth(scratch: Path, width: int, height: int, count: int) -> list[Path]:
    content = images.encode(
        photograph(height, width, [0, 3], np.random.default_rng(0)).pixels, ".jpg"
    )
    paths = [scratch / f"{width}/{number}.jpg" for number in range(count)]
    paths[0].parent.mkdir(exist_ok=True)
    for path in paths:
        path.write_bytes(content)
    return paths


def second_call(title: str, *command: object, cwd: Path) -> None:
    process_cost(*command, cwd=cwd)
    print(f"{title}: {process_cost(*command, cwd=cwd)}", flush=True)


def commands(workspace: Path, scratch: Path) -> None:
    [image] = cloth(scratch, 512, 512, 1)
    second_call("--help", *WEFTSCAN, "--help", cwd=workspace)
    for model in ("weftnet", "champion"):
        second_call(
            f"one image, {model}", *WEFTSCAN, "predict", image, "--model", model, cwd=workspace
        )
    second_call("models", *WEFTSCAN, "models", cwd=workspace)
    second_call("dvc repro, up to date", BIN / "dvc", "repro", cwd=workspace)


def steps(workspace: Path, scratch: Path) -> None:
    dataset = "--dataset=outputs/dataset"
    data = "versioned-data" if (workspace / "versioned-data").exists() else "outputs/sample"
    for step, *inputs in (
        ("ingest", data),
        ("augment", "outputs/dataset"),
        ("cluster", "outputs/dataset"),
        ("evaluate", "outputs/trained/weftnet", dataset),
        ("compare", "outputs/evaluated", dataset),
        ("register", "outputs/comparison", "--evaluated=outputs/evaluated", dataset),
    ):
        cost = process_cost(*WEFTSCAN, step, *inputs, "--out", scratch / step, cwd=workspace)
        print(f"{step}: {cost}", flush=True)


def python_api(workspace: Path, scratch: Path) -> None:
    detector = weftscan.load("weftnet", workspace=workspace)
    print(f"weftnet, {detector.runtime.name}, scale {detector.bundle.preprocessing.scale}")
    for (width, height), count in FOLDERS.items():
        paths, megapixels = cloth(scratch, width, height, count), count * width * height / 1e6
        many = median_seconds(lambda paths=paths: list(detector.predict_many(paths)))
        singly = median_seconds(lambda paths=paths: list(map(detector.predict, paths)))
        print(f"{width} x {height}: {megapixels / many:.0f} MP/s, {megapixels / singly:.0f} singly")


def many_sizes(workspace: Path, scratch: Path) -> None:
    """A first `predict` of a folder, with nothing compiled yet. Both hold as many pixels."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(300, 1300, (SIZES, 2))
    side = round(sizes.prod(1).mean() ** 0.5)
    pieces = [photograph(1300, 1300, labels, rng).pixels for labels in ([0], [], [], [])]
    for name, own in (("one size", [(side, side)] * SIZES), (f"{SIZES} sizes", sizes)):
        (folder := scratch / name).mkdir()
        for number, (height, width) in enumerate(own):
            piece = pieces[number % len(pieces)][:height, :width]
            (folder / f"{number}.jpg").write_bytes(images.encode(piece, ".jpg"))
        empty = os.environ | {"XDG_CACHE_HOME": str(scratch / f"cache of {name}")}
        cost = process_cost(
            *WEFTSCAN, "predict", folder, "--model=weftnet", cwd=workspace, env=empty
        )
        print(f"{name}: {cost}", flush=True)


def methods(workspace: Path, scratch: Path) -> None:
    paths = cloth(scratch, 512, 512, 4)
    for folder in sorted(workspace.glob("outputs/evaluated/*")):
        detector = weftscan.load(folder / "bundle")
        seconds = median_seconds(lambda detector=detector: list(detector.predict_many(paths)))
        print(f"{folder.name}, {detector.runtime.name}: {4 * 512**2 / 1e6 / seconds:.2f} MP/s")


def mlflow_model(workspace: Path, scratch: Path) -> None:
    import mlflow
    import pandas as pd

    name = json.loads((workspace / "outputs/registration/registration.json").read_bytes())["name"]
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{workspace}/mlflow.db"
    uri, content = f"models:/{name}@champion", cloth(scratch, 512, 512, 1)[0].read_bytes()
    model = mlflow.pyfunc.load_model(uri)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    serve = [BIN / "mlflow", "models", "serve", "-m", uri, "--env-manager=local", f"--port={port}"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
    server = subprocess.Popen(serve, env=os.environ | {"PATH": f"{BIN}:{os.defpath}"}, **quiet)

    def post(count: int) -> None:
        body = {"dataframe_records": [{"image": base64.b64encode(content).decode()}] * count}
        requests.post(f"http://127.0.0.1:{port}/invocations", json=body).raise_for_status()

    try:
        while server.poll() is None:
            with suppress(requests.ConnectionError):
                post(1)
                break
            time.sleep(0.5)
        for count in (1, 32):
            table = pd.DataFrame({"image": [content] * count})
            for way, work in (
                ("pyfunc", partial(model.predict, table)),
                ("HTTP", partial(post, count)),
            ):
                print(f"{way}, {count} of 512 x 512: {1000 * median_seconds(work, 7):.0f} ms")
    finally:
        os.killpg(server.pid, signal.SIGKILL)


def clustering(_: Path, scratch: Path) -> None:
    rng = np.random.default_rng(0)
    labels = rng.integers(30, size=BOXES)
    sizes = rng.lognormal(rng.normal(4, 1, (30, 2))[labels], 0.5) + 1
    entries = [
        {"defect_name": f"class {label}", "bbox": [0, 0, *size]}
        for label, size in zip(labels, sizes.tolist(), strict=True)
    ]
    (scratch / "boxes.json").write_text(json.dumps(entries))
    cost = process_cost(*WEFTSCAN, "cluster", scratch / "boxes.json", "--out", scratch / "priors")
    print(f"cluster, {BOXES} boxes in 30 classes: {cost}")


if __name__ == "__main__":
    parts = {
        p.__name__: p
        for p in (commands, steps, python_api, many_sizes, methods, clustering, mlflow_model)
    }
    for part in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[part](Path(sys.argv[1]).resolve(), Path(temporary))
