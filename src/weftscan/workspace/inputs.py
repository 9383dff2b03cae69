"""Checks of a run's inputs, so that a mistake is found before any change or training."""

from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.formats.archives import as_folders
from weftscan.formats.corrections import is_station
from weftscan.formats.packing import has_enough_boxes
from weftscan.formats.sources import read_sources
from weftscan.methods.common.devices import use_cuda
from weftscan.methods.common.pretrained import find_weights
from weftscan.params import Params, load_params
from weftscan.workspace.layout import SAMPLE, Workspace


def with_earlier_data(workspace: Workspace, data: list[Path]) -> list[Path]:
    """DATA and, if it is only stations' folders, the data that the workspace has trained on.

    Corrections alone would make a model that has forgotten all else.
    """
    if not data or not all(map(is_station, as_folders(data))):
        return data
    earlier = workspace.root / load_params(workspace.own_params).data
    return [earlier, *data] if workspace.exists and any(earlier.glob("*")) else data


def check_inputs(workspace: Workspace, data: list[Path], params: Params, train: bool) -> None:
    """Refuse data that would fail the run, and if it is to `train` here, a device or weights."""
    if not train and params.data == SAMPLE:
        raise UserError("A cluster can't train on the generated cloth. Give DATA with --no-train.")
    own_data, demanding = workspace.root / params.data, params.methods_that_need_boxes
    if data or (demanding and own_data.is_dir()):
        sources = read_sources(data or [own_data], params.ingest)
        if demanding and not has_enough_boxes(sources, params.ingest):
            raise too_few_boxes(demanding)
    if train:
        check_machine(workspace, params)


def check_machine(workspace: Workspace, params: Params) -> None:
    """Refuse a device or pretrained weights that are not to be had here."""
    if params.train.device == "cuda":
        use_cuda("cuda")
    weights = params.train.weights and str(workspace.root / Path(params.train.weights).expanduser())
    for method in params.methods:
        find_weights(params.by_method[method], weights)


def too_few_boxes(methods: list[str]) -> UserError:
    """The error for methods that can't learn from good cloth and verdicts alone."""
    return UserError(
        f"{', '.join(methods)} can learn only from boxes or masks, and the data has too few images "
        "with any. Label some, or use `--methods weftnet`, which by default needs none."
    )
