"""The `train` step: one method is trained and exported."""

import inspect
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import digest, output_folder
from weftscan.common.storage import open_storage
from weftscan.data.augment.crops import Crops
from weftscan.data.augment.direction import trained_views
from weftscan.data.augment.lessons import LessonCrops
from weftscan.data.augment.plain import PlainCrops
from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import Dataset
from weftscan.data.sufficiency import require_enough_images
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import (
    WEIGHTS,
    Bundle,
    DataSeen,
    Preprocessing,
    Task,
)
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.methods import recipe_for
from weftscan.methods.common.interface import Network, Recipe
from weftscan.methods.common.pretrained import find_weights
from weftscan.methods.common.settings import MethodSettings
from weftscan.methods.common.torch_runtime import load_network
from weftscan.priors.priors import Priors
from weftscan.training.checkpoint import Checkpoint, weights_of
from weftscan.training.distributed import join_process_group
from weftscan.training.export import check_export, export_onnx
from weftscan.training.hardware import pick_hardware
from weftscan.training.quantise import quantise
from weftscan.training.record import TrainingRecord
from weftscan.training.settings import TrainSettings
from weftscan.training.start import RATE_SHARE, Start
from weftscan.training.trainer import Trainer

IMAGES_CHECKED = 3
CROPS_FOR_INT8 = 200
OUTLINED_SHARE, ENOUGH_OUTLINED = 0.25, 30  # of the images with defects; either will teach masks
SHARED_CODE = ("methods/common", "training", "inference", "priors", "data", "imaging")


def train(
    method: str,
    dataset_folder: Path,
    augmented: Path,
    priors_folder: Path,
    out: Path,
    checkpoints: Path | str,
    *,
    method_settings: MethodSettings,
    settings: TrainSettings,
    draw: DrawSettings,
    seed: int,
    champion: Start | None = None,
) -> TrainingRecord:
    """Write a bundle that lacks only its thresholds, and `training.json`.

    `checkpoints` is a folder or an S3 address. Under `torchrun`, only the first process writes.
    """
    hardware = pick_hardware(settings)
    priors = Priors.load(priors_folder)
    dataset = Dataset(dataset_folder, priors.merged_classes)
    pasted = Dataset(augmented / "pasted", priors.merged_classes)
    require_enough_images(dataset)
    if pasted.info.classes != dataset.info.classes:
        raise UserError(f"{augmented} was made from another data set. Run `augment` again.")
    if method_settings.needs_boxes and not priors.has_boxes:
        raise UserError(
            f"{method} learns from boxes or masks, and {dataset_folder} has too few. "
            "Use --methods weftnet, which needs none."
        )
    task = _task(dataset, priors)
    recipe = recipe_for(method_settings, task)
    views = trained_views(recipe.preprocessing.views, dataset.split("train"), draw)
    spec = recipe.preprocessing.model_copy(update={"views": views})
    bundle = Bundle(
        method=method,
        settings=method_settings.model_dump(),
        task=task,
        preprocessing=spec,
        data=DataSeen(
            fingerprint=dataset.info.fingerprint,
            synthetic=dataset.info.synthetic,
            trained_on=sorted({record.sha256[:16] for record in dataset.split("train")}),
        ),
    )
    torch.manual_seed(seed)
    weights = find_weights(method_settings, settings.weights)
    network = recipe.build(weights)
    start = _inherit(champion, bundle, network) if champion and recipe.inherits else None
    scale, side = recipe.preprocessing.scale, recipe.crop
    crops = _crops(dataset, pasted, draw, recipe) if priors.has_boxes else None

    with ExitStack() as stack:
        processes = stack.enter_context(join_process_group(hardware.device))
        hardware.prepare(network)
        optimizer = recipe.optimizer(network)
        for group in optimizer.param_groups if start else ():
            group["lr"] *= RATE_SHARE
        size = processes.size * hardware.batch_factor(recipe) * recipe.batch_size
        inputs = (bundle, pasted.info, settings, draw, seed, processes.size, size)
        key = f"{method}-{digest(*map(repr, inputs), _code_digest(method_settings))}"
        checkpoint = Checkpoint(open_storage(str(checkpoints)), key, network, optimizer)
        folder = stack.enter_context(output_folder(out, "train")) if processes.is_main else None
        note(f"train {method}: {hardware}, batches of {size} crops of {side} px")
        parts = (bundle, recipe, network, weights, dataset, crops)
        record = Trainer(*parts, settings, hardware, processes, seed, start).run(
            optimizer, checkpoint
        )
        if folder is None:
            return record
        bundle.data.steps += record.done
        bundle.save(folder)
        record.save(folder)
        (folder / WEIGHTS).write_bytes(save(weights_of(network)))
        tiles = _tiles_to_check(dataset, spec)
        export_onnx(load_network(folder), tiles[0], spec, folder)
        check_export(network, spec, folder, tiles)
        if recipe.try_int8:
            rng, source = np.random.default_rng(seed), crops or LessonCrops(dataset, scale, side)
            examples = [source.draw(rng).pixels for _ in range(CROPS_FOR_INT8)]
            for graph, twin in zip(bundle.graphs(False), bundle.graphs(True), strict=True):
                quantise(folder / graph, examples, folder / twin)
    checkpoint.remove()
    note(f"train {method}: {record.steps} steps in {record.seconds / 60:.1f} minutes")
    if not settings.steps and settings.minutes:
        note(f"train {method}: to repeat this run, --set 'train.steps={record.steps_setting}'")
    return record


def _inherit(champion: Start, bundle: Bundle, network: Network) -> Start | None:
    """Give the network the champion's weights, and note that in the bundle, if nothing forbids."""
    title, old = f"train {bundle.method}", champion.bundle
    if obstacle := champion.obstacle(bundle):
        note(f"{title}: starting afresh, and not from {champion.name}: {obstacle}")
        return None
    numbers = {name: number for number, name in enumerate(old.task.classes)}
    network.inherit(load(champion.weights), [numbers.get(name) for name in bundle.task.classes])
    bundle.data.started_from, bundle.data.steps = champion.name, old.data.steps
    note(f"{title}: going on from {champion.name}")
    return champion


def _task(dataset: Dataset, priors: Priors) -> Task:
    """What to build a network for. A few outlines among many boxes are taken as boxes."""
    boxed = [record for record in dataset.split("train") if len(record.boxes)]
    outlined = sum(record.is_outlined for record in boxed)
    enough_outlines = outlined >= min(OUTLINED_SHARE * len(boxed), ENOUGH_OUTLINED)
    return Task(
        classes=dataset.info.classes,
        channels=dataset.info.channels,
        has_masks=priors.has_boxes and enough_outlines,
        priors=priors,
        levels=dataset.info.levels,
        longest_side=max(max(record.width, record.height) for record in dataset.split("train")),
    )


def _crops(dataset: Dataset, pasted: Dataset, draw: DrawSettings, recipe: Recipe) -> Crops:
    if recipe.diet:
        scale = recipe.preprocessing.scale
        return PlainCrops(dataset, recipe.diet, scale, recipe.crop, recipe.outlines_only)
    return Crops(
        dataset,
        pasted,
        draw,
        recipe.preprocessing.scale,
        recipe.crop,
        warps=recipe.warps,
        outlines_only=recipe.outlines_only,
        hides_ground=recipe.preprocessing.gives_features,
    )


def _tiles_to_check(dataset: Dataset, spec: Preprocessing) -> list[Pixels]:
    """Tiles to check the export on, in two sizes, as tracing can freeze the first into a graph."""
    tiles = []
    for record in sorted(dataset.split("train"), key=lambda r: r.is_good)[:IMAGES_CHECKED]:
        whole = images.shrink(dataset.pixels(record), spec.scale)
        for pixels in (whole, whole[:, : whole.shape[1] // 2 + 1]):
            tile = plan_tiles(pixels.shape[0], pixels.shape[1], spec)[0]
            tiles.append(cut_tile(pixels, tile, spec.multiple))
    return tiles


def _code_digest(method_settings: MethodSettings) -> str:
    """A hash of the code that shapes the weights, so that an edit never resumes an older run."""
    method = Path(inspect.getfile(type(method_settings))).parent
    folders = (method, *(method.parents[1] / name for name in SHARED_CODE))
    return digest(*(file.read_bytes() for one in folders for file in sorted(one.rglob("*.py"))))
