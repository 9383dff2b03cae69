"""One method, trained and exported."""

import inspect
import math
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import digest, output_folder
from weftscan.common.storage import open_storage
from weftscan.data.augment.crops import Crops
from weftscan.data.augment.settings import DrawSettings
from weftscan.data.dataset import Dataset, class_counts
from weftscan.data.sufficiency import require_enough_images
from weftscan.imaging import images
from weftscan.imaging.arrays import Pixels
from weftscan.inference.bundle import (
    GRAPH,
    INT8_GRAPH,
    WEIGHTS,
    Bundle,
    DataSeen,
    Preprocessing,
    Task,
)
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.methods import recipe_for
from weftscan.methods.common.pretrained import find_weights
from weftscan.methods.common.settings import MethodSettings
from weftscan.methods.common.torch_runtime import load_network
from weftscan.priors.priors import Priors
from weftscan.training.batches import Batches
from weftscan.training.checkpoint import Checkpoint, weights_of
from weftscan.training.distributed import join_process_group
from weftscan.training.export import check_export, export_onnx
from weftscan.training.hardware import pick_hardware
from weftscan.training.loop import fit
from weftscan.training.mining import Miner
from weftscan.training.quantise import quantise
from weftscan.training.record import TrainingRecord
from weftscan.training.settings import TrainSettings

IMAGES_CHECKED = 3
CROPS_FOR_INT8 = 200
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
) -> TrainingRecord:
    """Write a bundle that lacks only its thresholds, and `training.json`.

    `checkpoints` is a folder or an S3 address. Under `torchrun`, only the first process writes.
    """
    hardware = pick_hardware(settings)
    priors = Priors.load(priors_folder)
    dataset = Dataset(dataset_folder, priors.merged_classes)
    pasted = Dataset(augmented / "pasted", priors.merged_classes)
    require_enough_images(dataset)
    info, records = dataset.info, dataset.split("train")
    if pasted.info.classes != info.classes:
        raise UserError(f"{augmented} was made from another data set. Run `augment` again.")
    task = Task(
        classes=info.classes,
        channels=info.channels,
        has_masks=info.has_masks,
        priors=priors,
        levels=info.levels,
    )
    recipe = recipe_for(method_settings, task)
    bundle = Bundle(
        method=method,
        settings=method_settings.model_dump(),
        task=task,
        preprocessing=recipe.preprocessing,
        data=DataSeen(
            fingerprint=info.fingerprint,
            synthetic=info.synthetic,
            trained_on=sorted({record.sha256[:16] for record in records}),
        ),
    )
    torch.manual_seed(seed)
    network = recipe.build(find_weights(method_settings, settings.weights))
    crops = Crops(dataset, pasted, draw, recipe.preprocessing.scale, recipe.crop, recipe.warps)

    with ExitStack() as stack:
        processes = stack.enter_context(join_process_group(hardware.device))
        hardware.prepare(network)
        steps = settings.steps
        if not steps and not settings.minutes:
            images_each = math.ceil(len(records) / processes.size)
            steps = recipe.default_steps(class_counts(records).total(), images_each)
        run = (
            bundle,
            pasted.info,
            settings,
            draw,
            seed,
            processes.size,
            _code_digest(method_settings),
        )
        storage = open_storage(str(checkpoints))
        checkpoint = Checkpoint(storage, f"{method}-{digest(*map(repr, run))}")
        folder = stack.enter_context(output_folder(out, "train")) if processes.is_main else None
        note(
            f"train {method}: {hardware}, batches of {processes.size * recipe.batch_size} crops "
            f"of {recipe.crop} px"
        )
        record = fit(
            method,
            network,
            recipe.optimizer(network),
            Batches(crops, recipe.batch_size, seed),
            Miner(dataset, bundle, recipe, seed),
            checkpoint,
            hardware=hardware,
            processes=processes,
            steps=steps,
            minutes=settings.minutes,
        )
        if folder is None:
            return record
        bundle.save(folder)
        record.save(folder)
        save_file(weights_of(network), folder / WEIGHTS)
        tiles = _tiles_to_check(dataset, recipe.preprocessing)
        export_onnx(load_network(folder), tiles[0], recipe.preprocessing, folder / GRAPH)
        check_export(network, folder / GRAPH, tiles)
        if recipe.try_int8:
            rng = np.random.default_rng(seed)
            examples = [crops.draw(rng).pixels for _ in range(CROPS_FOR_INT8)]
            quantise(folder / GRAPH, examples, folder / INT8_GRAPH)
    checkpoint.remove()
    note(f"train {method}: {record.steps} steps in {record.seconds / 60:.1f} minutes")
    return record


def _tiles_to_check(dataset: Dataset, spec: Preprocessing) -> list[Pixels]:
    """Defective cloth, also at a second size: tracing can freeze the first one into a graph."""
    tiles = []
    for record in [r for r in dataset.split("train") if not r.is_good][:IMAGES_CHECKED]:
        whole = images.shrink(dataset.pixels(record), spec.scale)
        for pixels in (whole, whole[:, : whole.shape[1] // 2 + 1]):
            tile = plan_tiles(pixels.shape[0], pixels.shape[1], spec)[0]
            tiles.append(cut_tile(pixels, tile, spec.multiple))
    return tiles


def _code_digest(method_settings: MethodSettings) -> str:
    """Of the code that shapes the weights, so that an edit never resumes an older code's run."""
    method = Path(inspect.getfile(type(method_settings))).parent
    folders = (method, *(method.parents[1] / name for name in SHARED_CODE))
    return digest(*(file.read_bytes() for one in folders for file in sorted(one.rglob("*.py"))))
