import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, SetOption, WorkspaceOption
from weftscan.cli.output import print_json, print_table, wants_json
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

CLOSING_FIGURES = ("defective_flagged", "good_flagged", "tianchi", "map50", "map50_95", "mean_dice")


def run(
    data: Annotated[
        list[Path] | None,
        Argument(
            help="Folders of labelled images. Left out: the workspace's, or else generated cloth."
        ),
    ] = None,
    workspace: WorkspaceOption = HERE,
    methods: Annotated[str | None, Option(metavar="A,B|all", help="The methods to train.")] = None,
    preset: Annotated[str | None, Option(metavar="NAME", help="default, quick or paper.")] = None,
    minutes: Annotated[
        float | None, Option(metavar="N", help="Each method's training time.")
    ] = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train, score and register a model. Flags are saved in params.yaml."""
    from weftscan.workspace.edits import changes_from_flags
    from weftscan.workspace.pipeline import StageFailed, run_pipeline

    try:
        edits = changes_from_flags(changes or [], methods, preset, minutes)
        run_pipeline(Workspace(workspace), data or [], edits)
    except StageFailed as failure:
        if failure.is_mistake:
            raise typer.Exit(2) from None
        note(f"weftscan: A stage {failure}. Repeating the command goes on from there.")
        raise typer.Exit(1) from None
    _close(Workspace(workspace), bool(data), wants_json(as_json))


def _close(workspace: Workspace, gave_data: bool, as_json: bool) -> None:
    """Say how good the model is, which one `predict` uses, where the report is, and what next."""
    from weftscan.evaluation.evaluated import REPORT, Leaderboard
    from weftscan.evaluation.scores import Scores
    from weftscan.registry.registration import Registration
    from weftscan.reports import wording

    board = Leaderboard.load(workspace.outputs / "comparison")
    splits = Scores.load(workspace.evaluated(board.winner)).splits
    registered = Registration.load(workspace.outputs / "registration")
    report = workspace.outputs / "registration" / REPORT

    note("")
    names = wording.RATE_NAMES | wording.MEASURE_NAMES
    measured = splits["val"].measures.keys() | splits["val"].rates.keys()
    print_table(
        (board.winner, *(wording.SPLIT_NAMES[split] for split in splits)),
        (
            (names[key], *(wording.figure(scores, key) for scores in splits.values()))
            for key in CLOSING_FIGURES
            if key in measured
        ),
        to_notes=as_json,
    )
    if board.synthetic:
        note(wording.SYNTHETIC)

    where = "" if workspace.root == HERE else f" --workspace {shlex.quote(str(workspace.root))}"
    images = workspace.outputs / "sample/images" if board.synthetic and not gave_data else "IMAGES"
    predict = f"weftscan predict {shlex.quote(str(images))} --draw drawn{where}"
    note(f"\nThis model, version {registered.version} of {registered.name}, {registered.decision}.")
    for reason in registered.reasons:
        note(f"  {reason}")
    if registered.champion:
        note(f"`weftscan predict` now uses version {registered.champion}.")
    else:
        note("`weftscan predict` has no champion to use yet.")
    note(f"Report: {report}\n\nNext:")
    if registered.champion != registered.version:
        note(f"  {predict} --model {registered.version}")
        note(f"  weftscan promote {registered.version}{where}")
    else:
        note(f"  {predict}")
    if board.synthetic:
        note(f"  weftscan run YOUR_LABELLED_FOLDER{where}")

    if as_json:
        print_json(
            {
                "method": board.winner,
                **registered.model_dump(exclude={"format_version"}),
                "synthetic": board.synthetic,
                "report": str(report),
                **{split: scores.measures for split, scores in splits.items()},
            }
        )
