"""Figure 3: ResNet and a feature pyramid, a proposal network, and up to three heads in a row."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import MultiScaleRoIAlign

from weftscan.methods.cascade_rcnn.loss import Regions, head_loss, sample_regions
from weftscan.methods.cascade_rcnn.stages import BoxHead
from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import Normalise

Pyramid = dict[str, Tensor]


class CascadeRcnn(Network):
    def __init__(
        self,
        backbone: nn.Module,
        pyramid: nn.Module,
        rpn: nn.Module,
        pool: MultiScaleRoIAlign,
        heads: Sequence[BoxHead],
        regions: int,
        normalise: Normalise,
        freeze_norms: bool,
    ) -> None:
        """Each head learns from `regions` boxes of each crop."""
        super().__init__()
        self.backbone = backbone
        self.pyramid = pyramid
        self.rpn = rpn
        self.pool = pool
        self.heads = list(heads)
        self.cascade = nn.ModuleList(self.heads)
        self.regions = regions
        self.normalise = normalise
        self.freeze_norms = freeze_norms
        self.levels: list[str] = pool.featmap_names

    def train(self, mode: bool = True) -> Self:
        """With `freeze_norms`, the backbone's batch norms keep their pretrained statistics."""
        super().train(mode)
        self.backbone.train(mode and not self.freeze_norms)
        return self

    def features(self, tiles: Tensor) -> tuple[ImageList, Pyramid]:
        pixels = self.normalise(tiles)
        sizes = [(int(tiles.shape[1]), int(tiles.shape[2]))] * len(tiles)
        levels = dict(zip(self.levels, self.backbone(pixels), strict=True))
        return ImageList(pixels, sizes), {k: v.float() for k, v in self.pyramid(levels).items()}

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        images, pyramid = self.features(tiles)
        [boxes], _ = self.rpn(images, pyramid)
        for head in self.heads:
            pooled = self.pool(pyramid, [boxes], images.image_sizes)
            boxes = head.refine(boxes, head(pooled)[1], images.image_sizes[0][0])
        # All heads judge the boxes that the last one was given.
        chances = torch.stack([head(pooled)[0].softmax(-1) for head in self.heads]).mean(0)
        scores, labels = chances[:, 1:].max(-1)
        return boxes[None], scores[None], labels[None]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        images, pyramid = self.features(batch.tiles)
        defects = batch.defects()
        proposals, rpn = self.rpn(images, pyramid, [{"boxes": boxes} for boxes, _ in defects])
        terms = {"objectness": rpn["loss_objectness"], "proposal": rpn["loss_rpn_box_reg"]}
        pyramid = {name: pyramid[name].contiguous() for name in self.levels}  # once for all heads
        for number, head in enumerate(self.heads, 1):
            by_crop = [
                sample_regions(own, *truth, head.stage.iou, self.regions)
                for own, truth in zip(proposals, defects, strict=True)
            ]
            pooled = self.pool(pyramid, [own.boxes for own in by_crop], images.image_sizes)
            logits, offsets = head(pooled)
            regions = Regions(*(torch.cat(parts) for parts in zip(*by_crop, strict=True)))
            terms[f"stage{number}"] = head_loss(head, logits, offsets, regions)
            refined = head.refine(regions.boxes, offsets, images.image_sizes[0][0])
            proposals = refined.split([len(own.boxes) for own in by_crop])
        return terms
