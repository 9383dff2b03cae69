"""The teacher: DINOv2 (Oquab et al., 2023), whose middle blocks tell cloth from defects well."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from weftscan.methods.common.backbones import timm_model
from weftscan.methods.common.interface import Weights
from weftscan.methods.common.light import CELL
from weftscan.methods.weftnet.heads import DIRECTIONS

PATCH = 14  # DINOv2's; crops are shrunk so that a patch is one of our cells
BLOCKS = 6  # later ones tell what a thing is, and less of how it looks
RIDGE = 1e-3
WINDOW = 256  # pixels that the teacher takes at once, when it inspects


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
        shrunk = F.interpolate(detail, (self._side, self._side), mode="bilinear")
        rgb = shrunk.expand(-1, 3, -1, -1).to(self.transformer.pos_embed.dtype)
        tokens = self.transformer.forward_features(rgb)[:, self.transformer.num_prefix_tokens :]
        side = self._side // PATCH
        return _less_median(tokens.float()).reshape(-1, side, side, self.transformer.embed_dim)


class Projection(nn.Module):
    """Reduces the teacher's tokens to the directions in which defects stand out most."""

    whitening: Tensor
    directions: Tensor

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.register_buffer("whitening", torch.eye(depth))
        self.register_buffer("directions", torch.eye(depth, DIRECTIONS))

    def fit(self, on_cloth: Tensor, on_defects: Tensor) -> None:
        """Choose the directions from tokens, both (cells, depth)."""
        covariance = torch.cov(on_cloth.T.double())
        covariance.diagonal().add_(RIDGE * covariance.diagonal().mean())
        self.whitening = torch.linalg.inv(torch.linalg.cholesky(covariance)).T.float()
        spread = torch.cov((on_defects @ self.whitening).T.double())
        self.directions = torch.linalg.eigh(spread).eigenvectors[:, -DIRECTIONS:].float()

    def forward(self, tokens: Tensor) -> Tensor:
        """Each cell's place along the directions, and last, its distance in all of them."""
        white = tokens @ self.whitening
        distance = white.square().mean(-1, keepdim=True).sqrt()
        beyond_usual = _less_median(distance.flatten(1, 2)).reshape(distance.shape)
        return torch.cat([white @ self.directions, beyond_usual], dim=-1)


class InspectingTeacher(nn.Module):
    """Gives a tile's features from the teacher itself, in place of the feature head's."""

    def __init__(self, name: str, weights: Weights) -> None:
        super().__init__()
        self.teacher = Teacher(name, WINDOW, weights)
        self.projection = Projection(self.teacher.transformer.embed_dim)

    def forward(self, tiles: Tensor) -> Tensor:
        """From tiles whose sides are multiples of WINDOW to (batch, rows, columns, depth)."""
        batch, height, width, channels = tiles.shape
        down, across, cells = height // WINDOW, width // WINDOW, WINDOW // CELL
        windows = tiles.reshape(batch, down, WINDOW, across, WINDOW, channels).transpose(2, 3)
        features = self.projection(self.teacher(windows.reshape(-1, WINDOW, WINDOW, channels)))
        in_place = features.reshape(batch, down, across, cells, cells, -1).transpose(2, 3)
        joined: Tensor = in_place.reshape(batch, down * cells, across * cells, -1)
        return joined


def _less_median(values: Tensor) -> Tensor:
    """Subtract the median along axis 1, which ONNX has no operator for."""
    middle = (int(values.shape[1]) + 1) // 2
    return values - values.topk(middle, dim=1, largest=False).values[:, -1:]
