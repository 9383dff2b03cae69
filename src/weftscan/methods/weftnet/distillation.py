"""weftnet's objective: the teacher's view of unlabelled crops, and the labels if there are any."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from weftscan.data.augment.lessons import LessonCrops
from weftscan.methods.common.ahead import drawn_ahead
from weftscan.methods.common.interface import Batch, Objective
from weftscan.methods.common.light import CELL
from weftscan.methods.weftnet.heads import DIRECTIONS
from weftscan.methods.weftnet.loss import mask_losses
from weftscan.methods.weftnet.network import Weftnet, spread
from weftscan.methods.weftnet.teacher import Projection, Teacher

GROUP = 16  # lessons go through the teacher together
FIRST_GROUPS = 20  # these choose the projection
RECENT_GROUPS = 64  # a step draws from so many
REPEATS = 5  # how often a lesson is used, on average: the teacher is the dearer part
WEIGHTS = {"teacher": 1.0, "distance": 10.0, "drawn": 3.0}
OUTLINE_WEIGHT = 0.5
DRAWN_LOGIT = -4.0  # nearly every cell is good cloth


class Lesson(NamedTuple):
    """A crop and what to answer for each of its cells. With a first axis, several."""

    pixels: Tensor  # uint8 (side, side, channels)
    targets: Tensor  # (rows, columns, depth), from the teacher
    on_defect: Tensor  # (rows, columns)
    on_cloth: Tensor  # the cells beside a defect are neither
    outline: Tensor  # (side, side): the defects' pixels
    is_outlined: Tensor  # whether those are all of its defects' pixels, and no others


class Lessons:
    """An endless series of lessons, made as a run needs them. Each depends on its number alone."""

    def __init__(self, crops: LessonCrops, teacher: Teacher, seed: int, loaders: int = 0) -> None:
        self._teacher = teacher
        self._draw_from = partial(drawn_ahead, partial(_draw_group, crops, seed), loaders=loaders)
        self._coming, self._next = self._draw_from(0, 1), 0
        first = [self._ask_teacher(number) for number in range(FIRST_GROUPS)]
        self.projection = Projection(first[0].targets.shape[-1])
        self.projection.fit(
            torch.cat([group.targets[group.on_cloth] for group in first]),
            torch.cat([group.targets[group.on_defect] for group in first]),
        )
        self._groups = dict(enumerate(map(self._project, first)))

    def draw(self, count: int, step: int) -> Lesson:
        """Draw `count` of the lessons that are recent at this step, by torch's generator."""
        end = FIRST_GROUPS + step * count // (REPEATS * GROUP)
        recent = range(max(0, end - RECENT_GROUPS), end)
        self._groups = {
            number: self._groups.get(number) or self._project(self._ask_teacher(number))
            for number in recent
        }
        chosen = torch.randint(recent.start * GROUP, recent.stop * GROUP, (count,)).tolist()
        lessons = ([part[n % GROUP] for part in self._groups[n // GROUP]] for n in chosen)
        return Lesson(*map(torch.stack, zip(*lessons, strict=True)))

    def _ask_teacher(self, group: int) -> Lesson:
        if group != self._next:  # a run that resumes has no use for the groups between
            self._coming = self._draw_from(group, 1)
        self._next = group + 1
        device = next(self._teacher.parameters()).device
        parts = (part.to(device, non_blocking=True) for part in next(self._coming))
        pixels, defects, is_complete, is_outlined = parts
        on_defect = F.max_pool2d(defects.float(), CELL)
        on_cloth = (F.max_pool2d(on_defect, 3, 1, 1) == 0) & is_complete[:, None, None]
        return Lesson(pixels, self._teacher(pixels), on_defect > 0, on_cloth, defects, is_outlined)

    def _project(self, group: Lesson) -> Lesson:
        return group._replace(targets=self.projection(group.targets))


def _draw_group(crops: LessonCrops, seed: int, group: int) -> list[Tensor]:
    """A group's crops, as one tensor for each of a crop's fields."""
    rng = np.random.default_rng([seed, group, 2])
    fields = zip(*(crops.draw(rng) for _ in range(GROUP)), strict=True)
    return [torch.from_numpy(np.stack(field)) for field in fields]


class Distillation(Objective):
    """The losses on lessons, and on labelled crops if there are any.

    Both pass the backbone together, so that batch norm sees one mixture.
    """

    network: Weftnet

    def __init__(
        self, network: Weftnet, lessons: Lessons, count: int, side: int, label_weight: float = 1.0
    ) -> None:
        """Each step takes `count` lessons, cut down to the labelled crops' `side`."""
        super().__init__(network)
        self._lessons, self._count, self._side = lessons, count, side
        self._label_weight = label_weight

    def forward(self, batch: Batch | None, step: int) -> dict[str, Tensor]:
        with torch.autocast(next(self.parameters()).device.type, enabled=False):
            lesson = _cut(self._lessons.draw(self._count, step), self._side)
        network, count = self.network, self._count
        tiles = lesson.pixels if batch is None else torch.cat([lesson.pixels, batch.tiles])
        outlines = batch is not None and network.mask_head is not None
        going_on = slice(0 if outlines else count, None)
        levels = network.levels(tiles, None if batch is None else going_on)
        cells = network.scan_head(levels.at8, levels.scanned)
        terms = lesson_losses(network.scan_head.features(cells[:count]), lesson)
        if batch is None:
            return terms
        maps = network.maps(levels._replace(at4=levels.at4[going_on], at8=levels.at8[going_on]))
        if maps.mask_logits is not None:
            terms["drawn_mask"] = _outline_loss(spread(maps.mask_logits[:count]), lesson)
            maps = maps.of_tiles(slice(count, None))
        labelled = network.label_losses(maps, cells[count:], batch)
        return terms | {name: self._label_weight * term for name, term in labelled.items()}


def lesson_losses(features: Tensor, lesson: Lesson) -> dict[str, Tensor]:
    """Compare the features with the teacher's directions, its distance, and the drawn defects."""
    terms = {
        "teacher": F.mse_loss(features[..., :DIRECTIONS], lesson.targets[..., :DIRECTIONS]),
        "distance": F.mse_loss(features[..., DIRECTIONS], lesson.targets[..., DIRECTIONS]),
        "drawn": F.binary_cross_entropy_with_logits(
            features[..., -1] + DRAWN_LOGIT,
            lesson.on_defect.float(),
            weight=(lesson.on_defect | lesson.on_cloth).float(),
        ),
    }
    return {name: WEIGHTS[name] * term for name, term in terms.items()}


def _outline_loss(logits: Tensor, lesson: Lesson) -> Tensor:
    """Drawn defects teach the mask head shapes of which a few dozen real ones show too little."""
    known = lesson.is_outlined
    if not known.any():
        return logits.sum() * 0
    terms = mask_losses(logits[known], lesson.outline[known], known[known])
    return OUTLINE_WEIGHT * (terms["mask"] + terms["dice"])


def _cut(lesson: Lesson, side: int) -> Lesson:
    """A random square of each lesson. The teacher needs more surroundings than a small crop has."""
    cells = side // CELL
    top, left = torch.randint(lesson.targets.shape[1] - cells + 1, (2,)).tolist()
    of_cells = np.s_[:, top : top + cells, left : left + cells]
    of_pixels = np.s_[:, top * CELL : top * CELL + side, left * CELL : left * CELL + side]
    return Lesson(
        lesson.pixels[of_pixels],
        lesson.targets[of_cells],
        lesson.on_defect[of_cells],
        lesson.on_cloth[of_cells],
        lesson.outline[of_pixels],
        lesson.is_outlined,
    )
