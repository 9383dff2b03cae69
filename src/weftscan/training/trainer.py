"""One training run, put together from a method's recipe: its batches, loop and checkpoints."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from weftscan.common.console import Progress, note
from weftscan.data.augment.crops import Crops
from weftscan.data.dataset import Dataset, class_counts
from weftscan.inference.bundle import Bundle
from weftscan.inference.detector import Detector
from weftscan.methods.common.interface import DataSize, Network, Recipe, TrainingContext, Weights
from weftscan.methods.common.torch_runtime import TorchRuntime
from weftscan.training.batches import Batches
from weftscan.training.checkpoint import Checkpoint
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.loop import fit
from weftscan.training.mining import Miner
from weftscan.training.pacing import Pacer
from weftscan.training.record import TrainingRecord
from weftscan.training.settings import TrainSettings
from weftscan.training.start import Start


@dataclass(frozen=True)
class Trainer:
    """All that one run of training needs."""

    bundle: Bundle
    recipe: Recipe
    network: Network
    weights: Weights
    dataset: Dataset
    crops: Crops | None  # None if the data has no boxes
    settings: TrainSettings
    hardware: Hardware
    processes: ProcessGroup
    seed: int
    start: Start | None = None  # the model that the network has its weights from

    def run(self, optimizer: torch.optim.Optimizer, checkpoint: Checkpoint) -> TrainingRecord:
        """Train to the end, from the checkpoint if there is one."""
        title, hardware = f"train {self.bundle.method}", self.hardware
        record = checkpoint.restore() or self._new_record()
        if record.done:
            note(f"{title}: resuming at step {record.done} of {record.steps}")
        factor = hardware.batch_factor(self.recipe)
        context = TrainingContext(
            self.dataset,
            self.weights,
            hardware.device,
            hardware.precision,
            self.seed,
            hardware.loaders(self.processes.size),
            factor,
        )
        objective = self.recipe.objective(self.network, context)
        minutes = None if self.settings.steps else self.settings.minutes
        after_step: list[Callable[[TrainingRecord], None]] = [
            Pacer(minutes, self.processes).after_step
        ]
        if self.crops and self.recipe.mining_share:
            after_step.append(self._miner(self.crops).after_step)
        if self.processes.is_main:
            after_step.append(checkpoint.after_step)
        with Progress(title, record.done) as progress:
            fit(
                objective,
                optimizer,
                Batches(self.crops, factor * self.recipe.batch_size, self.seed),
                record,
                hardware=hardware,
                processes=self.processes,
                after_step=[*after_step, lambda record: _show(progress, record)],
                gradient_limit=self.recipe.gradient_limit,
                anneals=self.recipe.anneals,
            )
        return record

    def _new_record(self) -> TrainingRecord:
        plan, count = self.settings.plan, self.processes.size
        if not plan and not self.settings.minutes:
            records = self.dataset.split("train")
            images = math.ceil(len(records) / count)
            size = DataSize(class_counts(records).total(), images, len(self.dataset.info.styles))
            steps = self.recipe.default_steps(size)
            plan = [(0, self.start.steps_left(steps, self.bundle) if self.start else steps)]
        return TrainingRecord(
            steps=plan[-1][1] if plan else None,
            plan=plan,
            hardware=f"{count} x {self.hardware}" if count > 1 else str(self.hardware),
        )

    def _miner(self, crops: Crops) -> Miner:
        recipe = self.recipe
        trained_on = recipe.batch_size * (recipe.crop / recipe.preprocessing.scale) ** 2
        pixels = recipe.mining_share * trained_on
        return Miner(self._detector, self.dataset, crops.records, pixels, self.seed, self.processes)

    @contextmanager
    def _detector(self) -> Iterator[Detector]:
        runtime = TorchRuntime(self.network, self.hardware.device, self.hardware.precision)
        spec = self.bundle.preprocessing
        one_view = spec.model_copy(update={"views": spec.views[:1]})  # more would hide some alarms
        yield Detector(self.bundle.model_copy(update={"preprocessing": one_view}), runtime)
        self.network.train()


def _show(progress: Progress, record: TrainingRecord) -> None:
    if record.steps:
        detail = f"loss {record.curve[-1]['loss']:.3f}" if record.curve else ""
        progress.update(record.done, record.steps, detail)
