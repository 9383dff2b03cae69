"""Figure 3: ResNet and a feature pyramid, a proposal network, and three heads in a row."""

import torch
from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import FeaturePyramidNetwork
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from weftscan.methods.cascade_rcnn.loss import Regions, head_loss, sample_regions
from weftscan.methods.cascade_rcnn.stages import STAGES, BoxHead
from weftscan.methods.common.interface import Batch, Network
from weftscan.methods.common.light import Normalise

LEVELS = ["P2", "P3", "P4", "P5"]
Pyramid = dict[str, Tensor]


class CascadeRcnn(Network):
    def __init__(
        self,
        backbone: nn.Module,
        widths: list[int],
        rpn: nn.Module,
        pool: nn.Module,
        pyramid_width: int,
        head_width: int,
        classes: int,
        regions: int,
        normalise: Normalise,
    ) -> None:
        """Each head learns from `regions` boxes of each crop."""
        super().__init__()
        self.backbone = backbone
        self.pyramid = FeaturePyramidNetwork(widths, pyramid_width, LastLevelMaxPool())
        self.rpn = rpn
        self.pool = pool
        self.heads = [BoxHead(stage, pyramid_width, head_width, classes) for stage in STAGES]
        self.cascade = nn.ModuleList(self.heads)
        self.regions = regions
        self.normalise = normalise

    def features(self, tiles: Tensor) -> tuple[ImageList, Pyramid]:
        pixels = self.normalise(tiles)
        sizes = [(int(tiles.shape[1]), int(tiles.shape[2]))] * len(tiles)
        levels = dict(zip(LEVELS, self.backbone(pixels), strict=True))
        return ImageList(pixels, sizes), {k: v.float() for k, v in self.pyramid(levels).items()}

    def forward(self, tiles: Tensor) -> tuple[Tensor, ...]:
        images, pyramid = self.features(tiles)
        [boxes], _ = self.rpn(images, pyramid)
        for head in self.heads:
            pooled = self.pool(pyramid, [boxes], images.image_sizes)
            boxes = head.refine(boxes, head(pooled)[1], images.image_sizes[0][0])
        # All three heads judge the boxes that the last one was given.
        chances = torch.stack([head(pooled)[0].softmax(-1) for head in self.heads]).mean(0)
        scores, labels = chances[:, 1:].max(-1)
        return boxes[None], scores[None], labels[None]

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        images, pyramid = self.features(batch.tiles)
        defects = batch.defects()
        proposals, rpn = self.rpn(images, pyramid, [{"boxes": boxes} for boxes, _ in defects])
        terms = {"objectness": rpn["loss_objectness"], "proposal": rpn["loss_rpn_box_reg"]}
        pyramid = {name: pyramid[name].contiguous() for name in LEVELS}  # once, not for each head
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
