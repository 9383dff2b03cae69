"""A study's trials. Each is one variant under one seed, with all its settings worked out."""

import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.common.files import digest
from weftscan.data.dataset import Dataset
from weftscan.data.sufficiency import has_enough_boxes
from weftscan.evaluation.measures import BOX_MEASURES
from weftscan.params import DEFAULTS, Params
from weftscan.studies.definition import Study, Variant
from weftscan.workspace.edits import Changes, with_changes

VARIED = ("augment", "cluster", "train", "evaluate")  # and the method's own section
OF_THE_SPLIT = ("data", "seed", "sample", "ingest")
REASONS_FIXED = {
    "train.seed": "`seeds` sets it",
    "train.from_champion": "every variant starts afresh",
    "evaluate.bootstrap_draws": "variants are paired draw by draw",
}


@dataclass(frozen=True)
class Trial:
    variant: str
    seed: int
    params: Params

    def __str__(self) -> str:
        return f"{self.variant}, seed {self.seed}"

    @property
    def method(self) -> str:
        return self.params.methods[0]

    @property
    def settings(self) -> dict[str, object]:
        """The sections of params.yaml that shape its results, once the data set is made."""
        written = self.params.as_written()
        return {name: written[name] for name in ("seed", *VARIED, self.method)}

    def with_training(self, **changes: object) -> Trial:
        """The trial with these changes to the `train` section."""
        train = self.params.train.model_copy(update=changes)
        return replace(self, params=self.params.model_copy(update={"train": train}))

    def key(self, dataset_id: str) -> str:
        """A name that it shares with any trial of the same data, settings and code."""
        return digest(dataset_id, json.dumps(self.settings, sort_keys=True), _code_digest())


def plan_trials(study: Study, source: str, base: Params, flags: Changes) -> list[Trial]:
    """The trials, seed by seed, so that a study that is cut short has every variant.

    `flags` go over the study's own `set`, and a variant's `set` over both. Messages call the
    study `source`.
    """
    if "train.seed" in study.changes | flags:
        raise UserError(f"{source}: the study's `seeds` set train.seed. Change those.")
    shared = with_changes(with_changes(base, study.changes, source), flags, "--set")
    variants = {}
    for name, variant in study.variants.items():
        where = f"{source}, variant `{name}`"
        _check_keys(variant, where)
        variants[name] = with_changes(
            shared, variant.changes | {"methods": [variant.method]}, where
        )
    return [
        Trial(name, seed, params).with_training(seed=seed, from_champion=False)
        for seed in study.seeds
        for name, params in variants.items()
    ]


def keeps_the_split(workspace: Params, study: Params) -> bool:
    """Whether a study leaves alone the settings by which the workspace's data was split."""
    return all(getattr(workspace, name) == getattr(study, name) for name in OF_THE_SPLIT)


def accept_dataset(study: Study, trials: list[Trial], folder: Path) -> str:
    """The data set's id for the trials' keys. It must be one that the study can be run on."""
    dataset = Dataset(folder)
    if not dataset.split("test"):
        raise UserError("A study is scored on test images, and there are none. Raise ingest.test.")
    demanding = sorted({name for trial in trials for name in trial.params.methods_that_need_boxes})
    if demanding and not has_enough_boxes(dataset):
        raise UserError(
            f"{', '.join(demanding)} can learn only from boxes or masks, and the data has too few "
            "images with any. Give the study labelled DATA."
        )
    of_pixels = study.measure not in BOX_MEASURES and not study.measure.startswith(
        ("found", "image_")
    )
    if of_pixels and not dataset.info.has_masks:
        raise UserError(
            f"This study measures {study.measure}, which needs masks, and the data has none. "
            "Give DATA with masks, or change `measure` in a copy of the study."
        )
    return digest(dataset.info.model_dump_json())


def _check_keys(variant: Variant, where: str) -> None:
    sections = (*VARIED, variant.method)
    for key in variant.changes:
        section, _, name = key.partition(".")
        if section in OF_THE_SPLIT:
            raise UserError(
                f"{where}: `{key}` would change the split, which all variants share. Move it to "
                "the study's own `set`."
            )
        if key in REASONS_FIXED:
            raise UserError(f"{where}: `{key}` can't vary, as {REASONS_FIXED[key]}. Remove it.")
        if section not in sections or not name:
            raise UserError(
                f"{where}: `{key}` is no setting of this variant. Write SECTION.NAME, with a "
                f"section among {', '.join(sections)}."
            )


@functools.cache
def _code_digest() -> str:
    return digest(*(file.read_bytes() for file in sorted(DEFAULTS.parent.rglob("*.py"))))
