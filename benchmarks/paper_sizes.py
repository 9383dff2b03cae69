"""Each published method at `--preset paper`, through training steps, export and evaluation.

python benchmarks/paper_sizes.py DATA SCRATCH [--steps 30] [--methods wnet,capsnet] [--device cuda]
    [--generate SIDE] [--limit SECONDS] [--set KEY=VALUE]...

A crop is never larger than the images, so the largest takes images of 832 px. `--generate 832`
first makes DATA from a few images of synthetic cloth. A backbone that can't be fetched gets random
weights, which cost the same. Each method has its own process, so a failure doesn't stop the rest.
"""

import argparse
import multiprocessing
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
from labelled import prepare, train_method
from safetensors.torch import save_file
from torch.optim.optimizer import register_optimizer_step_post_hook

from weftscan.common.errors import UserError
from weftscan.common.files import SYNTHETIC_MARK
from weftscan.data.synthetic.defects import DEFECTS, photograph
from weftscan.formats.masks import NAMES
from weftscan.imaging import images
from weftscan.inference.bundle import WEIGHTS, Bundle
from weftscan.methods.common.pretrained import find_weights
from weftscan.methods.common.torch_runtime import load_network
from weftscan.params import Params
from weftscan.steps.evaluate import evaluate
from weftscan.workspace.edits import EditedParams, changes_from_flags

GENERATED = 20  # images
DRAWN_AT = 256  # px; enlarged from this, defects are about the size of the papers'


def generate(data: Path, side: int) -> None:
    for part in ("images", "masks"):
        (data / part).mkdir(parents=True)
    for number in range(GENERATED):
        labels = [number % len(DEFECTS)]
        cloth = photograph(DRAWN_AT, DRAWN_AT, labels, np.random.default_rng(number))
        for part, pixels in (("images", cloth.pixels), ("masks", cloth.filled_mask())):
            enlarged = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_NEAREST)
            (data / part / f"{number}.png").write_bytes(images.encode(np.atleast_3d(enlarged)))
    (data / NAMES).write_text("\n".join(DEFECTS))
    (data / SYNTHETIC_MARK).touch()


def with_weights(params: Params, method: str, folder: Path) -> Params:
    """The settings, pointed at random weights if the method's own can't be had."""
    settings = params.by_method[method]
    try:
        find_weights(settings, params.train.weights)
    except UserError:
        print(f"{method}: random weights for {', '.join(settings.backbones())}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        for name in settings.backbones():
            save_file(timm.create_model(name).state_dict(), folder / f"{name}.safetensors")
        train = params.train.model_copy(update={"weights": str(folder)})
        return params.model_copy(update={"train": train})
    return params


def measure(method: str, params: Params, scratch: Path) -> None:
    here = scratch / method
    params = with_weights(params, method, here / "weights")
    stepped = []
    register_optimizer_step_post_hook(lambda *_: stepped.append(time.perf_counter()))
    record = train_method(method, scratch, here, params)
    trained = here / "trained"
    exporting = time.time() - (trained / WEIGHTS).stat().st_mtime  # they are written just before
    # The first steps also pay for starting the loaders and choosing kernels.
    step = np.median(np.diff(stepped)) if stepped[2:] else record.seconds / record.done
    count = sum(weight.numel() for weight in load_network(trained).parameters())
    crop = Bundle.load(trained).preprocessing.reach
    print(
        f"{method}: {count / 1e6:.1f} M parameters; {step:.3f} s a step on crops of {crop} px "
        f"({record.hardware}; {record.done} steps in {record.seconds:.0f} s, {record.skipped} "
        f"skipped){peak_memory()}; export and its check {exporting:.0f} s",
        flush=True,
    )
    started, device = time.perf_counter(), params.train.device
    out = here / "evaluated"
    scores = evaluate(trained, scratch / "dataset", out, params.evaluate, params.seed, device)
    print(
        f"{method}: {scores.megapixels_per_second} megapixels a second ({scores.runtime}); "
        f"evaluation {time.perf_counter() - started:.0f} s{peak_memory()}",
        flush=True,
    )


def peak_memory() -> str:
    """The most GPU memory in use since the last call, as a clause."""
    if not torch.cuda.is_initialized():
        return ""
    most = torch.cuda.max_memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    return f", at most {most / 2**30:.1f} GiB"


def main(options: argparse.Namespace) -> int:
    changes = [f"train.steps={options.steps}", f"train.device={options.device}", *options.set]
    params = EditedParams(None, changes_from_flags(changes, options.methods, "paper")).params
    if options.generate and not options.data.exists():
        generate(options.data, options.generate)
    prepare([options.data], options.scratch, params)
    failed = []
    for method in params.methods:
        spawn = multiprocessing.get_context("spawn")
        process = spawn.Process(target=measure, args=(method, params, options.scratch))
        process.start()
        process.join(options.limit)
        if process.exitcode != 0:
            process.kill()
            print(f"{method}: {'failed' if process.exitcode else 'ran out of time'}", flush=True)
            failed.append(method)
    return len(failed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--methods")
    parser.add_argument("--device", default="auto", choices=("auto", "cpu", "cuda"))
    parser.add_argument("--generate", type=int, metavar="SIDE")
    parser.add_argument("--limit", type=float, metavar="SECONDS", help="for each method")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    sys.exit(main(parser.parse_args()))
