"""TILDA in its own splits, with every other good image added. The rest of those are only scored.

python benchmarks/tilda.py TILDA GOOD SCRATCH [--minutes 15 | --steps N] [--seed 0] [--weekly]

`--weekly` trains a champion without a quarter of the training captures, and goes on from it with
all of them for a third as long.
"""

import argparse
import shutil
from pathlib import Path

from labelled import BUNDLE, HISTORY, train_and_score

import weftscan
from weftscan.params import parse_params
from weftscan.training.start import Start

NEW_EVERY = 4  # captures


def measure(
    data: list[Path], here: Path, unseen: list[Path], settings: dict, start: Start | None = None
) -> None:
    scores = train_and_score(data, here, parse_params(settings, ""), start)
    for name, split in scores.splits.items():
        figures = ", ".join(f"{m} {split.measures[m]:.3f}" for m in ("map10", "map50", "map50_95"))
        found = split.rates["defects_found"]
        print(f"{here.name}, {name}: {figures}, found {found.k} of {found.n}")
    flagged = sum(one.defective for one in weftscan.load(here / BUNDLE).predict_many(unseen))
    print(f"{here.name}, {scores.runtime}: flagged {flagged} of {len(unseen)} good", flush=True)


def without_new_captures(tilda: Path, out: Path) -> Path:
    """A copy that lacks some training captures, each with all of its flipped and turned files."""
    names = sorted({file.name.partition(".rf.")[0] for file in tilda.glob("train/images/*")})
    new = shutil.ignore_patterns(*(f"{name}.rf.*" for name in names[::NEW_EVERY]))
    return shutil.copytree(tilda, out, ignore=new, copy_function=shutil.copyfile)


def run(tilda: Path, good: Path, scratch: Path, seed: int, weekly: bool, **length: float) -> None:
    files = sorted(good.rglob("*.jpg"))
    (given := scratch / "given/good").mkdir(parents=True)
    for file in files[::2]:
        shutil.copyfile(file, given / file.name)
    data, settings = [tilda, given.parent], {"train": length, "seed": seed}
    if not weekly:
        measure(data, scratch / "full", files[1::2], settings)
        return
    last_week = [without_new_captures(tilda, scratch / "last week"), given.parent]
    measure(last_week, scratch / "champion", files[1::2], settings)
    (scratch / "weekly").mkdir()
    shutil.copyfile(scratch / "champion" / HISTORY, scratch / "weekly" / HISTORY)
    steps = length["steps"] and length["steps"] // 3
    settings["train"] = {"minutes": length["minutes"] / 3, "steps": steps}
    start = Start.of(scratch / "champion" / BUNDLE, "the champion")
    measure(data, scratch / "weekly", files[1::2], settings, start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("tilda", "good", "scratch"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weekly", action="store_true")
    run(**vars(parser.parse_args()))
