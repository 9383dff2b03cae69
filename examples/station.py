"""The station on generated cloth, with nothing else set up. `make station` runs it.

It makes a small model the first time, and then plays the camera: it writes frames into a folder.
Arguments go on to `weftscan station`, as in `python examples/station.py --port 8000`.
"""

import itertools
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path

from weftscan.cli.app import main
from weftscan.common.console import note
from weftscan.common.files import SYNTHETIC_MARK, write_atomically
from weftscan.data.synthetic.roll import SyntheticRoll
from weftscan.imaging import images

HOME = Path(".weftscan/station")
WIDTH, ROWS, FRAMES_A_SECOND = 1024, 256, 2  # at 1 mm a pixel, 31 m a minute
PIECE, SPACING = 160, 16  # frames that are generated together, and from one defect to the next
GOOD_IMAGES, STEPS = 24, 10
FRAMES_KEPT = 200


def make_model(out: Path) -> None:
    """Run the pipeline's steps on good cloth alone, for far fewer steps than real cloth needs."""
    note("Making a small model of generated cloth. This is done only once.")
    from weftscan.steps.augment import augment
    from weftscan.steps.cluster import cluster
    from weftscan.steps.evaluate import evaluate
    from weftscan.steps.ingest import ingest
    from weftscan.steps.train import train
    from weftscan.workspace.edits import EditedParams

    params = EditedParams(None, {"train.steps": STEPS, "weftnet.int8": False}).params
    with tempfile.TemporaryDirectory() as scratch:
        names = ("cloth", "dataset", "augmented", "priors", "trained", "evaluated", "checkpoints")
        cloth, dataset, augmented, priors, trained, evaluated, checkpoints = (
            Path(scratch, name) for name in names
        )
        for seed in range(GOOD_IMAGES):
            frame = SyntheticRoll(1, WIDTH, ROWS, 10**6 + seed, spacing=None).frame(0)
            write_atomically(cloth / f"good/{seed}.jpg", images.encode(frame, ".jpg"))
        (cloth / SYNTHETIC_MARK).write_text("Generated cloth.\n")
        ingest(cloth, dataset, params.ingest, params.seed)
        augment(dataset, augmented, params.augment, params.seed)
        cluster(dataset, priors, params.cluster, params.seed)
        train(
            *("weftnet", dataset, augmented, priors, trained, checkpoints),
            method_settings=params.by_method["weftnet"],
            settings=params.train,
            draw=params.augment.draw,
            seed=params.seed,
        )
        evaluate(trained, dataset, evaluated, params.evaluate, params.seed)
        draft = shutil.copytree(evaluated / "bundle", f"{out}.part", dirs_exist_ok=True)
    Path(draft).rename(out)


def play_camera(folder: Path) -> None:
    """Write numbered frames for ever, and delete the old ones, as a camera's software does."""
    first = max((int(path.stem) + 1 for path in folder.glob("*.jpg")), default=0)
    for number in itertools.count(first):
        started = time.monotonic()
        piece, frame = divmod(number, PIECE)
        pixels = SyntheticRoll(PIECE, WIDTH, ROWS, piece, SPACING).frame(frame)
        write_atomically(folder / f"{number:08d}.jpg", images.encode(pixels, ".jpg"), durable=False)
        (folder / f"{number - FRAMES_KEPT:08d}.jpg").unlink(missing_ok=True)
        time.sleep(max(1 / FRAMES_A_SECOND - (time.monotonic() - started), 0))


if __name__ == "__main__":
    frames, model = HOME / "frames", HOME / "model"
    frames.mkdir(parents=True, exist_ok=True)
    if not model.exists() and "--model" not in sys.argv:
        make_model(model)
    threading.Thread(target=play_camera, args=(frames,), daemon=True).start()
    options = ["--mm-per-px=1", f"--model={model}", f"--data={HOME / 'data'}"]
    sys.argv[1:] = ["station", str(frames), *options, "--set=station.disk_gb=1", *sys.argv[1:]]
    main()
