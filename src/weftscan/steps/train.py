"""One method, trained and exported."""

import inspect
import shutil
from pathlib import Path

import torch
from safetensors.torch import save_file

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import digest, output_folder
from weftscan.common.settings import DrawSettings, MethodSettings, TrainSettings
from weftscan.data import images
from weftscan.data.arrays import Pixels
from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset, class_counts
from weftscan.data.sufficiency import require_enough_images
from weftscan.inference.bundle import GRAPH, WEIGHTS, Bundle, DataSeen, Preprocessing, Task
from weftscan.inference.tiling import cut_tile, plan_tiles
from weftscan.methods import recipe_for
from weftscan.methods.common.pretrained import find_weights
from weftscan.methods.common.torch_runtime import load_network
from weftscan.priors.priors import Priors
from weftscan.training.batches import Batches
from weftscan.training.checkpoint import weights_of
from weftscan.training.export import check_export, export_onnx
from weftscan.training.hardware import pick_hardware
from weftscan.training.loop import fit
from weftscan.training.record import TrainingRecord

IMAGES_CHECKED = 3


def train(
    method: str,
    dataset_folder: Path,
    augmented: Path,
    priors_folder: Path,
    out: Path,
    checkpoints: Path,
    *,
    method_settings: MethodSettings,
    settings: TrainSettings,
    draw: DrawSettings,
    seed: int,
) -> TrainingRecord:
    """Write a bundle that lacks only its thresholds, and `training.json`."""
    priors = Priors.load(priors_folder)
    dataset = Dataset(dataset_folder, priors.merged_classes)
    pasted = Dataset(augmented / "pasted", priors.merged_classes)
    require_enough_images(dataset)
    info, records = dataset.info, dataset.split("train")
    if pasted.info.classes != info.classes:
        raise UserError(f"{augmented} was made from another data set. Run `augment` again.")
    task = Task(
        classes=info.classes, channels=info.channels, has_masks=info.has_masks, priors=priors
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
    hardware = pick_hardware(settings)
    torch.manual_seed(seed)
    network = recipe.build(find_weights(method_settings, settings.weights))
    hardware.prepare(network)
    crops = Crops(dataset, pasted, draw, recipe.preprocessing.scale, recipe.crop)

    steps = settings.steps
    if not steps and not settings.minutes:
        steps = recipe.default_steps(class_counts(records).total(), len(records))
    run = (bundle, pasted.info, settings, draw, seed, _code_digest(method_settings))
    scratch = checkpoints / f"{method}-{digest(*map(repr, run))}"
    note(f"train {method}: {hardware}, batches of {recipe.batch_size} crops of {recipe.crop} px")

    with output_folder(out, "train") as folder:
        record = fit(
            method,
            network,
            recipe.optimizer(network),
            Batches(dataset, crops, bundle, recipe, seed),
            hardware,
            scratch / "checkpoint.safetensors",
            steps=steps,
            minutes=settings.minutes,
        )
        bundle.save(folder)
        record.save(folder)
        save_file(weights_of(network), folder / WEIGHTS)
        tiles = _tiles_to_check(dataset, recipe.preprocessing)
        export_onnx(load_network(folder), tiles[0], recipe.preprocessing, folder / GRAPH)
        check_export(network, folder / GRAPH, tiles)
    shutil.rmtree(scratch)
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
    package = method.parents[1]
    folders = (
        method,
        method.parent / "common",
        package / "training",
        package / "data",
        package / "data/augment",
    )
    return digest(
        *(file.read_bytes() for folder in folders for file in sorted(folder.glob("*.py")))
    )
