"""AITEX in three folds: weftnet, or a ResNet-18 U-Net with the same loop and time.

python benchmarks/aitex_folds.py AITEX SCRATCH [--minutes 10 | --steps N] [--unet]

Each image is tested once. A fifth of the rest calibrates.
"""

import argparse
from pathlib import Path

from labelled import HISTORY, train_and_score

from weftscan.data.dataset import Dataset
from weftscan.data.history import Placement, write_history
from weftscan.params import parse_params
from weftscan.steps.ingest import ingest

FOLDS, VALIDATION_EVERY = 3, 5
UNET = {"decoder": "unet", "swin": None, "detail": None, "loss": "plain", "crop": "auto"}


def run(data: Path, scratch: Path, unet: bool, **length: float) -> None:
    method = {"methods": ["wnet"], "wnet": UNET} if unet else {}
    params = parse_params({"train": length, **method}, "")
    ingest(data, scratch / "all", params.ingest, params.seed)
    photographed = (record for record in Dataset(scratch / "all").records if not record.drawn)
    records = sorted(photographed, key=lambda record: (record.is_good, record.sha256))
    found = defective = flagged = good = dice = 0
    for fold in range(FOLDS):
        rest = [record for index, record in enumerate(records) if index % FOLDS != fold]
        splits = {record.sha256: "test" for record in records}
        splits |= {r.sha256: "train" if i % VALIDATION_EVERY else "val" for i, r in enumerate(rest)}
        here = scratch / f"fold{fold}"
        write_history(here / HISTORY, {sha: Placement(at) for sha, at in splits.items()})
        scores = train_and_score([data], here, params)
        test = scores.splits["test"]
        hits, alarms = test.rates["defective_found"], test.rates["good_flagged"]
        found, defective = found + hits.k, defective + hits.n
        flagged, good = flagged + alarms.k, good + alarms.n
        dice += test.measures["mean_dice"] * hits.n
        print(
            f"after fold {fold + 1} ({scores.runtime}): found {found} of {defective}, "
            f"flagged {flagged} of {good} good, mean Dice {dice / defective:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--unet", action="store_true")
    run(**vars(parser.parse_args()))
