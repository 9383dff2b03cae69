"""The `run` command: from folders of cloth to a registered model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, PresetOption, SetOption, WorkspaceOption
from weftscan.cli.output import wants_json
from weftscan.common.console import note
from weftscan.workspace.layout import MIRROR, Workspace

DATA_HELP = (
    "Folders of images, or zip files of them. A folder `good` is enough; `defective`, a folder for "
    "each class, boxes and masks all add to it. They take the place of the workspace's earlier "
    "data. Left out: the workspace's data, or else generated cloth."
)


def run(
    data: Annotated[list[Path] | None, Argument(help=DATA_HELP)] = None,
    workspace: WorkspaceOption = HERE,
    methods: Annotated[str | None, Option(metavar="A,B|all", help="The methods to train.")] = None,
    preset: PresetOption = None,
    minutes: Annotated[
        float | None, Option(metavar="N", help="Each method's training time.")
    ] = None,
    changes: SetOption = None,
    no_train: Annotated[
        bool, Option("--no-train", help="Only record the data and settings, for a cluster's run.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train, score and register a model, from good cloth alone or with labelled defects.

    Flags are saved in params.yaml.
    If the images are unsorted but mostly good, say so with --set ingest.unlabelled=good.
    """
    from weftscan.formats.archives import unzipping
    from weftscan.workspace.edits import changes_from_flags
    from weftscan.workspace.pipeline import run_pipeline

    edits = changes_from_flags(changes or [], methods, preset, minutes)
    with reporting_stages(), unzipping():
        run_pipeline(Workspace(workspace), data or [], edits, train=not no_train)
    if no_train:
        note(f"Nothing was trained. For a cluster: `dvc push {MIRROR}.dvc`, and then `git push`.")
        return

    from weftscan.cli.run_summary import print_summary

    print_summary(Workspace(workspace), gave_data=bool(data), as_json=wants_json(as_json))


@contextmanager
def reporting_stages() -> Iterator[None]:
    """Turn a stage's failure into the command's exit status."""
    from weftscan.workspace.pipeline import StageFailed

    try:
        yield
    except StageFailed as failure:
        if failure.is_mistake:
            raise typer.Exit(2) from None
        note(f"weftscan: A stage {failure}. Repeating the command goes on from there.")
        raise typer.Exit(1) from None
