import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from weftscan.cli.options import (
    HERE,
    DeviceOption,
    JsonOption,
    ModelOption,
    OutOption,
    WorkspaceOption,
)
from weftscan.cli.output import print_json, print_result, wants_json
from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.rolls.grading import Grade
    from weftscan.rolls.settings import GradeSettings

RulesOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a rule for once, as in grade.limit=28."),
]


def roll(
    frames: Annotated[Path, Argument(help="A folder of consecutive frames, or one long image.")],
    mm_per_px: Annotated[float, Option(metavar="X", help="Across the roll.")],
    out: OutOption,
    mm_per_px_along: Annotated[
        float | None, Option(metavar="Y", help="Along it, if that differs.")
    ] = None,
    direction: Annotated[
        Literal["down", "up", "right", "left"],
        Option(help="The side of a frame on which the next one continues it."),
    ] = "down",
    overlap_px: Annotated[int, Option(metavar="N", help="What a frame repeats of the last.")] = 0,
    width_mm: Annotated[
        float | None, Option(metavar="W", help="The cloth's width, if not the frames'.")
    ] = None,
    edge_mm: Annotated[
        float | None, Option(metavar="E", help="Where in a frame the cloth begins.")
    ] = None,
    selvedge_mm: Annotated[float, Option(metavar="S", help="Left out on each side.")] = 0,
    threshold: Annotated[
        float | None, Option(min=0.01, max=1, metavar="T", help="In place of the chosen one.")
    ] = None,
    check_numbers: Annotated[
        bool, Option(help="Take a jump in the frames' numbers for missing frames.")
    ] = True,
    workspace: WorkspaceOption = HERE,
    model: ModelOption = "champion",
    device: DeviceOption = "auto",
    changes: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Inspect and grade a roll, and write its defects.csv, grade.json and report.html."""
    from weftscan.inference.identity import bundle_id
    from weftscan.jobs.roll import inspect_roll
    from weftscan.loading.references import find_bundle, open_found
    from weftscan.rolls.camera import Camera
    from weftscan.rolls.record import DEFECTS, ModelUsed

    if not frames.exists():
        raise UserError(f"{frames} does not exist. Give a folder of frames, or one long image.")
    camera = Camera(
        mm_per_px, mm_per_px_along, direction, overlap_px, width_mm, edge_mm, selvedge_mm
    )
    rules = _rules(workspace, changes)
    folder, name = find_bundle(model, Workspace(workspace))
    detector = open_found(folder, device)
    used = ModelUsed(
        name=name,
        method=detector.bundle.method,
        bundle_id=bundle_id(folder),
        synthetic=detector.bundle.data.synthetic,
        classes=detector.bundle.task.classes,
    )
    result, record = inspect_roll(
        frames, out, detector, used, camera, rules, threshold=threshold, check_numbers=check_numbers
    )
    _print(result, as_json)
    for caution in record.cautions:
        note(caution)
    review = ["weftscan", "grade", out / DEFECTS, "--length-m", result.length_m]
    review += ["--width-mm", result.width_mm, "--out", out.with_name(f"{out.name}-reviewed")]
    review += ["--workspace", workspace] * (workspace != HERE)
    review += [f"--set={change}" for change in changes or []]
    note(f"Report: {out / 'report.html'}\nAfter deleting false alarms from the list:")
    note(f"  {shlex.join(map(str, review))}")


def grade(
    defects: Annotated[Path, Argument(help="A roll's defects.csv, perhaps reviewed.")],
    length_m: Annotated[float, Option(metavar="L", help="The roll's length.")],
    width_mm: Annotated[float, Option(metavar="W", help="Its width, between the selvedges.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write grade.json and report.html here.")
    ] = None,
    workspace: WorkspaceOption = HERE,
    changes: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Grade a list of defects by the four-point system."""
    from weftscan.jobs.roll import grade_file

    _print(grade_file(defects, 1000 * length_m, width_mm, _rules(workspace, changes), out), as_json)


def _rules(root: Path, assignments: list[str] | None) -> "GradeSettings":
    from weftscan.workspace.edits import rules_of

    return rules_of(Workspace(root), assignments or [])


def _print(result: "Grade", as_json: bool) -> None:
    if wants_json(as_json):
        print_json(result.model_dump())
    else:
        shown = result.model_dump(exclude={"rules", "accepted"})
        limit = f"{result.rules.limit:g} per {result.rules.limit_per}"
        print_result({key: str(value) for key, value in shown.items()} | {"limit": limit}, False)
    if result.uninspected_m:
        note(
            f"{result.uninspected_m:g} m was not inspected, so the roll can't be accepted. Look at "
            "that cloth, add its defects to the list, and change `uninspected` to `inspected`."
        )
