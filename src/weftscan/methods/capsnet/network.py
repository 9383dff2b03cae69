"""Figure 2: cut windows, classify each by capsules, reject the clean ones, suppress the rest."""

import torch
from torch import Tensor, nn

from weftscan.methods.capsnet import loss
from weftscan.methods.capsnet.capsules import length
from weftscan.methods.capsnet.settings import WINDOW
from weftscan.methods.capsnet.sliding_windows import SlidingWindows
from weftscan.methods.capsnet.voting import suppress
from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import Normalise

WINDOWS_AT_ONCE = 512

# Windows of each crop that a training step learns from.
DEFECTIVE, CLEAN_TRIED, CLEAN_KEPT = 8, 64, 16
BATCH_MULTIPLE = 16  # cuDNN plans anew for each size of batch


class CapsNet(Network):
    def __init__(
        self,
        windows: SlidingWindows,
        encoder: nn.Module,
        outputs: int,
        channels: int,
        normalise: Normalise,
        voting: bool,
    ) -> None:
        """`encoder` maps windows to class capsules, which hold `outputs` numbers in all."""
        super().__init__()
        self.windows = windows
        self.encoder = encoder
        self.decoder = nn.Sequential(
            nn.Linear(outputs, 512),
            nn.ReLU(),
            nn.Linear(512, 1024),
            nn.ReLU(),
            nn.Linear(1024, channels * WINDOW**2),
            nn.Sigmoid(),
        )
        self.normalise = normalise
        self.voting = voting

    def capsules(self, windows: Tensor) -> Tensor:
        """(windows, classes, dimensions). A capsule's length is its class's chance."""
        capsules: Tensor = self.encoder(windows.contiguous(memory_format=torch.channels_last))
        return capsules

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        pixels = self.normalise(tiles)[0]
        windows = torch.cat([self.windows.cut_grid(pixels, grid) for grid in self.windows.grids])
        lengths = torch.cat(
            [length(self.capsules(some)) for some in windows.split(WINDOWS_AT_ONCE)]
        )
        with torch.autocast(tiles.device.type, enabled=False):  # votes are sums of coordinates
            found = suppress(self.windows.boxes, lengths, self.voting)
        return tuple(part[None] for part in found)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        defective, classes, clean = [], [], []
        for pixels, defects in zip(self.normalise(batch.tiles), batch.defects(), strict=True):
            labels = loss.label_windows(self.windows.boxes, *defects)
            chosen = self._draw(labels >= 0, DEFECTIVE)
            defective.append(self.windows.cut(pixels, chosen))
            classes.append(labels[chosen])
            clean.append(self.windows.cut(pixels, self._draw(labels == loss.CLEAN, CLEAN_TRIED)))
        shown, label = torch.cat(defective), torch.cat(classes)
        tried = torch.cat(clean)
        count = len(tried) * CLEAN_KEPT // CLEAN_TRIED
        count = min(count + -(len(shown) + count) % BATCH_MULTIPLE, len(tried))
        capsules = self.capsules(torch.cat([shown, self._hardest(tried, count)]))

        present = torch.zeros_like(capsules[..., 0], dtype=torch.bool)
        present[torch.arange(len(shown), device=label.device), label] = True
        drawn = self.decoder((capsules * present[..., None])[: len(shown)].flatten(1))
        return {
            "margin": loss.margin_loss(length(capsules), present),
            "reconstruction": loss.reconstruction_loss(drawn, shown),
        }

    def _draw(self, allowed: Tensor, count: int) -> Tensor:
        odds = self.windows.odds * allowed
        order = (odds / torch.empty_like(odds).exponential_()).topk(min(count, len(odds)))
        return order.indices[order.values > 0]

    @torch.no_grad()
    def _hardest(self, clean: Tensor, count: int) -> Tensor:
        """Pick the hardest clean windows, as nearly all are easy and would teach nothing."""
        self.encoder.eval()
        scores = length(self.capsules(clean)).amax(1)
        self.encoder.train()
        return clean[scores.topk(count).indices]
