"""AITEX in three folds: weftnet, or a ResNet-18 U-Net with the same crops, loop and time.

python benchmarks/aitex_folds.py AITEX SCRATCH [--minutes 10 | --steps N] [--unet]

`--unet` needs the peers' environment. Each image is tested once. A fifth of the rest calibrates.
"""

import argparse
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import torch
from labelled import HISTORY, train_and_score
from torch import Tensor

from weftscan.data.dataset import Dataset
from weftscan.data.history import Placement, write_history
from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import even_light
from weftscan.methods.weftnet.loss import mask_losses
from weftscan.methods.wnet.peaks import peaks
from weftscan.params import parse_params
from weftscan.steps.ingest import ingest

FOLDS, VALIDATION_EVERY = 3, 5


class UNet(Network):
    def __init__(self) -> None:
        import segmentation_models_pytorch as smp

        super().__init__()
        self.net = smp.Unet("tu-resnet18.a1_in1k", encoder_weights=True, in_channels=1)
        torch.nn.init.constant_(self.net.segmentation_head[0].bias, -5)

    def weights(self, pretrained: bool) -> list[torch.nn.Parameter]:
        return [w for name, w in self.named_parameters() if (".encoder." in name) == pretrained]

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        logits = self.net(even_light(tiles)).float()
        return *peaks(logits), logits[:, 0].sigmoid()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        logits = self.net(even_light(batch.tiles)).float()[:, 0]
        return mask_losses(logits, batch.masks > 0, batch.outlined)


def run(data: Path, scratch: Path, unet: bool, **length: float) -> None:
    method = {"int8": False, "teacher": None, "views": 0} if unet else {}
    params = parse_params({"train": length, "weftnet": method}, "")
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
        swap = mock.patch("weftscan.methods.weftnet.recipe._build", side_effect=lambda *_: UNet())
        with swap if unet else nullcontext():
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
