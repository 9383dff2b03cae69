"""Each step as a command. Settings come from params.yaml when the current folder is a workspace."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, Option

from weftscan.cli.options import HERE, DatasetOption, JsonOption, OutOption, SetOption
from weftscan.cli.output import print_result
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.params import Params
    from weftscan.training.settings import TrainSettings

DatasetArgument = Annotated[Path, Argument(help="A data set from `ingest`.")]
EVALUATED_HELP = "Holds each listed method's folder from `evaluate`, under the method's name."
WORKSPACE = Workspace(HERE)


def _params(assignments: list[str] | None) -> Params:
    from weftscan.workspace.edits import EditedParams, changes_from_flags

    return EditedParams(WORKSPACE.own_params, changes_from_flags(assignments or [])).params


def sample(
    out: OutOption,
    frames: Annotated[
        int | None, Option(min=1, metavar="N", help="Make N frames of a roll instead.")
    ] = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate labelled synthetic cloth."""
    from weftscan.steps.sample import sample, sample_roll

    params = _params(changes)
    (sample_roll if frames else sample)(out, frames or params.sample.images, params.seed)
    print_result({"images": frames or params.sample.images, "synthetic": True}, as_json)


def ingest(
    data: Annotated[list[Path], Argument(help="Folders or zip files of images, as for `run`.")],
    out: OutOption,
    history: Annotated[
        Path | None, Option(metavar="FILE", help="Earlier splits to keep; gains the new ones.")
    ] = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read folders of images into a data set with styles and splits."""
    from weftscan.steps.ingest import ingest

    params = _params(changes)
    print_result(ingest(data, out, params.ingest, params.seed, history), as_json)


def augment(
    dataset: DatasetArgument, out: OutOption, changes: SetOption = None, as_json: JsonOption = False
) -> None:
    """Paste rare defects onto other cloth, and draw a contact sheet of training crops."""
    from weftscan.steps.augment import augment

    params = _params(changes)
    print_result(augment(dataset, out, params.augment, params.seed), as_json)


def cluster(
    dataset: Annotated[Path, Argument(help="A data set, or a Tianchi annotation file alone.")],
    out: OutOption,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the working scale, windows and anchors from the training boxes."""
    from weftscan.steps.cluster import cluster

    params = _params(changes)
    priors = cluster(dataset, out, params.cluster, params.seed)
    print_result(priors.model_dump(exclude={"format_version"}), as_json)


def train(
    dataset: DatasetArgument,
    augmented: Annotated[Path, Option(metavar="DIR", help="From `augment`.")],
    priors: Annotated[Path, Option(metavar="DIR", help="From `cluster`.")],
    out: OutOption,
    method: Annotated[str, Option(metavar="NAME", help="The method to train.")] = "weftnet",
    checkpoints: Annotated[
        str, Option(metavar="DIR|s3://…", help="Where a killed run is resumed from.")
    ] = str(WORKSPACE.local / "checkpoints"),
    champion: Annotated[
        str | None,
        Option(metavar="DIR|s3://…", help="A bundle to go on from, in place of the registry's."),
    ] = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train one method, and export it."""
    from weftscan.methods import check_method_name

    params = _params(changes)
    check_method_name(method)
    if params.train.gpus > 1 and "RANK" not in os.environ:
        _restart_under_torchrun(params.train)
    from weftscan.loading.champion import find_champion
    from weftscan.steps.train import train

    record = train(
        method,
        dataset,
        augmented,
        priors,
        out,
        checkpoints,
        method_settings=params.by_method[method],
        settings=params.train,
        draw=params.augment.draw,
        seed=params.seed if params.train.seed is None else params.train.seed,
        champion=find_champion(champion, WORKSPACE) if params.train.from_champion else None,
    )
    if os.environ.get("RANK", "0") == "0":
        result = record.model_dump(include={"steps", "skipped", "seconds", "hardware"})
        print_result(result, as_json)


def _restart_under_torchrun(settings: TrainSettings) -> NoReturn:
    from weftscan.methods.common.devices import use_cuda

    use_cuda(settings.device)  # a missing GPU is one message, not one from each process
    torchrun = ["torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*torchrun, f"--nproc-per-node={settings.gpus}", "-m", "weftscan", *sys.argv[1:]]
    os.environ["PYTHONSAFEPATH"] = "1"  # the workspace's folders must not shadow modules
    os.execv(sys.executable, [sys.executable, "-m", *command])


def evaluate(
    trained: Annotated[Path, Argument(help="A model from `train`.")],
    dataset: DatasetOption,
    out: OutOption,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Calibrate a model's thresholds, and score it."""
    from weftscan.steps.evaluate import evaluate, headline_metrics

    params = _params(changes)
    scores = evaluate(trained, dataset, out, params.evaluate, params.seed, params.train.device)
    print_result(headline_metrics(scores), as_json)


def compare(
    evaluated: Annotated[Path, Argument(help=EVALUATED_HELP)],
    dataset: DatasetOption,
    out: OutOption,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Pick the best method on validation, and write the report."""
    from weftscan.steps.compare import compare

    params = _params(changes)
    board = compare([evaluated / name for name in params.methods], dataset, out, params.compare)
    values = {standing.method: standing.value for standing in board.standings}
    print_result(
        {"winner": board.winner, board.measure: values, "synthetic": board.synthetic}, as_json
    )


def register(
    comparison: Annotated[Path, Argument(help="A folder from `compare`.")],
    evaluated: Annotated[Path, Option(metavar="DIR", help=EVALUATED_HELP)],
    dataset: DatasetOption,
    out: OutOption,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Log the run in MLflow, register its winner, and put it to the gate."""
    from weftscan.steps.register_again import register_in

    registration = register_in(WORKSPACE, comparison, evaluated, dataset, out, _params(changes))
    print_result(registration.model_dump(exclude={"format_version"}), as_json)


STEPS = (sample, ingest, augment, cluster, train, evaluate, compare, register)
