"""Bundles on disk for tests that need no trained model."""

import torch
from helpers import priors, stand_in_detector
from safetensors.torch import save_file

from weftscan.inference.bundle import GRAPH, INT8_GRAPH, WEIGHTS, Task
from weftscan.loading.probes import probe_tiles
from weftscan.methods import recipe_for
from weftscan.params import load_params
from weftscan.training.checkpoint import weights_of
from weftscan.training.export import export_onnx


def write_dummy_bundle(folder):
    """A real bundle.json, beside files that hold only their own names."""
    bundle = stand_in_detector().bundle
    bundle.float_thresholds = bundle.thresholds
    bundle.save(folder)
    (folder / "styles").mkdir()
    for name in (WEIGHTS, GRAPH, INT8_GRAPH, "styles/twill.bin"):
        (folder / name).write_text(name)
    return folder


def write_untrained_bundle(folder):
    """A weftnet with random weights, and its exported graph."""
    torch.manual_seed(0)
    settings = load_params().by_method["weftnet"]
    task = Task(classes=["hole", "stain"], channels=1, has_masks=True, priors=priors())
    recipe = recipe_for(settings, task)
    network = recipe.build({})
    spec = recipe.preprocessing.model_copy(update={"tile": 256, "overlap": 64})
    bundle = stand_in_detector().bundle
    bundle.method, bundle.settings = "weftnet", settings.model_dump()
    bundle.task, bundle.preprocessing = task, spec
    bundle.save(folder)
    save_file(weights_of(network), folder / WEIGHTS)
    export_onnx(network, probe_tiles(spec, task.channels)[0], spec, folder)
    return folder
