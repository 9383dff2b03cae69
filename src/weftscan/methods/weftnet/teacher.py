"""The teacher: DINOv2 (Oquab et al., 2023), whose middle blocks tell cloth from defects well."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.backbones import timm_model
from weftscan.methods.common.interface import Weights
from weftscan.methods.common.light import CELL

PATCH = 14  # DINOv2's; crops are shrunk so that a patch is one of our cells
BLOCKS = 6  # later ones tell what a thing is, and less of how it looks
RIDGE = 1e-3


class Teacher(nn.Module):
    """Gives a token for each cell of a square crop, less what the crop's cells have in common."""

    def __init__(self, name: str, side: int, weights: Weights) -> None:
        super().__init__()
        self._side = side // CELL * PATCH
        self.transformer: Any = timm_model(name, 3, weights, img_size=self._side)
        self.transformer.blocks = self.transformer.blocks[:BLOCKS]
        self.eval().requires_grad_(False)

    def forward(self, crops: Tensor) -> Tensor:
        """From uint8 (batch, side, side, channels) to (batch, rows, columns, depth)."""
        pixels = crops.permute(0, 3, 1, 2).float()
        detail = pixels - pixels.mean((2, 3), keepdim=True)
        # Faint cloth is brought halfway to the contrast of a photograph.
        detail = detail / (detail.std((1, 2, 3), keepdim=True) + 1).sqrt() / 9
        shrunk = F.interpolate(detail, self._side, mode="bilinear", antialias=True)
        rgb = shrunk.expand(-1, 3, -1, -1).to(self.transformer.pos_embed.dtype)
        tokens = self.transformer.forward_features(rgb)[:, self.transformer.num_prefix_tokens :]
        tokens = tokens.float() - tokens.float().median(1, keepdim=True).values
        cells: Tensor = tokens.unflatten(1, (self._side // PATCH, -1))
        return cells


class Projection:
    """Reduces the teacher's tokens to the directions in which defects stand out most."""

    def __init__(self, on_cloth: Tensor, on_defects: Tensor, directions: int) -> None:
        """Both are (cells, depth)."""
        covariance = torch.cov(on_cloth.T.double())
        covariance.diagonal().add_(RIDGE * covariance.diagonal().mean())
        self._whitening = torch.linalg.inv(torch.linalg.cholesky(covariance)).T.float()
        spread = torch.cov((on_defects @ self._whitening).T.double())
        self._directions = torch.linalg.eigh(spread).eigenvectors[:, -directions:].float()

    def __call__(self, tokens: Tensor) -> Tensor:
        """Each cell's place along the directions, and last, its distance in all of them."""
        white = tokens @ self._whitening
        distance = white.square().mean(-1).sqrt()
        usual = distance.flatten(1).median(1).values[:, None, None]
        return torch.cat([white @ self._directions, (distance - usual)[..., None]], dim=-1)
