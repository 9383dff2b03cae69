"""Section 2.3: torchvision's region proposal network, on anchors of our choosing."""

from collections.abc import Sequence

from torch import Tensor
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.rpn import RegionProposalNetwork, RPNHead


class Float32RpnHead(RPNHead):  # type: ignore[misc]
    """The proposal head, with outputs in float32, as half precision would blur its boxes."""

    def forward(self, levels: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        logits, offsets = super().forward(levels)
        return [level.float() for level in logits], [level.float() for level in offsets]


def proposal_network(
    sizes: Sequence[Sequence[float]], ratios: Sequence[float], width: int, proposals: int
) -> RegionProposalNetwork:
    """Build the RPN, with each level's sizes in every ratio (height over width)."""
    # torchvision rounds corners to whole pixels, which would flatten anchors under two across.
    thinnest = min(min(ratios), 1 / max(ratios)) ** 0.5
    by_level = tuple(tuple(max(size, 2 / thinnest) for size in level) for level in sizes)
    counts = {"training": proposals, "testing": proposals // 2}
    return RegionProposalNetwork(
        AnchorGenerator(by_level, (tuple(ratios),) * len(sizes)),
        Float32RpnHead(width, len(sizes[0]) * len(ratios)),
        fg_iou_thresh=0.7,
        bg_iou_thresh=0.3,
        batch_size_per_image=256,
        positive_fraction=0.5,
        pre_nms_top_n=counts,
        post_nms_top_n=counts,
        nms_thresh=0.7,
    )
