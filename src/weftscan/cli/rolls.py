"""`weftscan roll`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from weftscan.cli import cameras
from weftscan.cli.grade import (
    CustomerOption,
    LotOption,
    OrderOption,
    RollNameOption,
    RulesOption,
    print_grade,
    rules_for,
)
from weftscan.cli.options import (
    HERE,
    DeviceOption,
    JsonOption,
    ModelOption,
    OutOption,
    WorkspaceOption,
)
from weftscan.cli.predict import StyleOption
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.rolls.grading import Grade


def roll(
    frames: Annotated[
        list[Path],
        Argument(help="A folder of frames, a video or one long image, for each camera."),
    ],
    mm_per_px: cameras.MmPerPx,
    out: OutOption,
    mm_per_px_along: cameras.MmPerPxAlong = None,
    direction: cameras.DirectionOption = "down",
    overlap_px: cameras.OverlapPx = 0,
    width_mm: cameras.WidthMm = None,
    edge_mm: cameras.EdgeMm = None,
    selvedge_mm: cameras.SelvedgeMm = 0,
    overlap_mm: cameras.OverlapMm = 0,
    offsets_mm: cameras.OffsetsMm = None,
    offsets_along_mm: cameras.OffsetsAlongMm = None,
    threshold: cameras.ThresholdOption = None,
    style: StyleOption = None,
    check_numbers: cameras.CheckNumbers = True,
    roll_name: RollNameOption = "",
    customer: CustomerOption = "",
    order: OrderOption = "",
    lot: LotOption = "",
    workspace: WorkspaceOption = HERE,
    model: ModelOption = "champion",
    device: DeviceOption = "auto",
    changes: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Inspect and grade a roll, and write its defects.csv, grade.json and report.html."""
    from weftscan.jobs.export import carried_rules
    from weftscan.jobs.results import REPORT
    from weftscan.jobs.roll import inspect_roll
    from weftscan.loading.references import open_model
    from weftscan.rolls.camera import Camera, side_by_side
    from weftscan.rolls.order import Order

    camera = Camera(
        mm_per_px, mm_per_px_along, direction, overlap_px, width_mm, edge_mm, selvedge_mm
    )
    rig = side_by_side(camera, len(frames), offsets_mm or (), offsets_along_mm or (), overlap_mm)
    opened = open_model(model, Workspace(workspace), device)
    changes = [*carried_rules(opened.folder, Workspace(workspace)), *(changes or [])]
    rules = rules_for(workspace, changes)
    result, record = inspect_roll(
        frames,
        out,
        opened,
        rig,
        rules,
        threshold=threshold,
        style=style,
        check_numbers=check_numbers,
        order=Order(roll=roll_name, customer=customer, order=order, lot=lot, style=style or ""),
    )
    print_grade(result, as_json)
    if record.styles:
        note(f"Style: {', '.join(record.styles)}")
    for caution in record.cautions:
        note(caution)
    note(f"Report: {out / REPORT}\nAfter reviewing the list:")
    note(f"  {_review_command(result, out, workspace, changes)}")


def _review_command(result: Grade, out: Path, workspace: Path, changes: list[str]) -> str:
    from weftscan.rolls.record import DEFECTS

    words = ["weftscan", "grade", out / DEFECTS, "--length-m", result.length_m]
    words += ["--width-mm", result.width_mm, "--out", out.with_name(f"{out.name}-reviewed")]
    if workspace != HERE:
        words += ["--workspace", workspace]
    words += [f"--set={change}" for change in changes]
    return shlex.join(map(str, words))
