"""What WNet and its baseline share: a mask for each class, and candidates from its peaks."""

from abc import abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import Normalise
from weftscan.methods.wnet.encoder import Encoder
from weftscan.methods.wnet.peaks import peaks

PRIOR_LOGIT = -4.0  # nearly every pixel is good cloth

Loss = Callable[[list[Tensor], Tensor], dict[str, Tensor]]


def class_logits(width: int, classes: int) -> nn.Conv2d:
    layer = nn.Conv2d(width, classes, 3, padding=1)
    layer.bias = nn.Parameter(torch.full((classes,), PRIOR_LOGIT))
    return layer


class Segmenter(Network):
    def __init__(self, backbone: Encoder, normalise: Normalise, loss: Loss) -> None:
        super().__init__()
        self.backbone = backbone
        self.normalise = normalise
        self.loss = loss

    @abstractmethod
    def logits(self, tiles: Tensor) -> list[Tensor]:
        """The outputs that are supervised, at the tiles' size. The last is the prediction."""

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        final = self.logits(tiles)[-1]
        return *peaks(final), final.amax(1).sigmoid()

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        outputs = self.logits(batch.tiles)
        values = torch.arange(1, outputs[0].shape[1] + 1, device=batch.masks.device)
        return self.loss(outputs, (batch.masks[:, None] == values[:, None, None]).float())
