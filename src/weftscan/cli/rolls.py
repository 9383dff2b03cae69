"""`weftscan roll` and `weftscan grade`."""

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
from weftscan.cli.predict import StyleOption
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.rolls.grading import Grade
    from weftscan.rolls.settings import GradeSettings

MOST_GAPS_SHOWN = 10
TABLE_KEYS = (
    *("verdict", "points", "points_per_100_m2", "points_per_100_yd2", "defects", "doubtful"),
    *("length_m", "uninspected_m", "width_mm"),
)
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
        float | None, Option(metavar="W", help="The cloth's width, if not as measured.")
    ] = None,
    edge_mm: Annotated[
        float | None, Option(metavar="E", help="Where in a frame the cloth begins.")
    ] = None,
    selvedge_mm: Annotated[float, Option(metavar="S", help="Left out on each side.")] = 0,
    threshold: Annotated[
        float | None, Option(min=0.01, max=1, metavar="T", help="Score defects from this on.")
    ] = None,
    style: StyleOption = None,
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
    from weftscan.jobs.export import carried_rules
    from weftscan.jobs.results import REPORT
    from weftscan.jobs.roll import inspect_roll
    from weftscan.loading.references import open_model
    from weftscan.rolls.camera import Camera

    camera = Camera(
        mm_per_px, mm_per_px_along, direction, overlap_px, width_mm, edge_mm, selvedge_mm
    )
    opened = open_model(model, Workspace(workspace), device)
    changes = [*carried_rules(opened.folder, Workspace(workspace)), *(changes or [])]
    rules = _rules(workspace, changes)
    result, record = inspect_roll(
        frames,
        out,
        opened,
        camera,
        rules,
        threshold=threshold,
        style=style,
        check_numbers=check_numbers,
    )
    _print_grade(result, as_json)
    if record.styles:
        note(f"Style: {', '.join(record.styles)}")
    for caution in record.cautions:
        note(caution)
    note(f"Report: {out / REPORT}\nAfter reviewing the list:")
    note(f"  {_review_command(result, out, workspace, changes)}")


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
    from weftscan.jobs.grade import grade_file
    from weftscan.rolls.defects import INSPECTED, format_defects

    result, gaps = grade_file(defects, 1000 * length_m, width_mm, _rules(workspace, changes), out)
    _print_grade(result, as_json)
    if gaps:
        rows = format_defects(gap._replace(label=INSPECTED) for gap in gaps[:MOST_GAPS_SHOWN])
        note(f"These rows would mark it as inspected:\n{rows.decode().rstrip()}")


def _rules(root: Path, assignments: list[str] | None) -> "GradeSettings":
    from weftscan.workspace.edits import rules_of

    return rules_of(Workspace(root), assignments or [])


def _review_command(result: "Grade", out: Path, workspace: Path, changes: list[str]) -> str:
    from weftscan.rolls.record import DEFECTS

    words = ["weftscan", "grade", out / DEFECTS, "--length-m", result.length_m]
    words += ["--width-mm", result.width_mm, "--out", out.with_name(f"{out.name}-reviewed")]
    if workspace != HERE:
        words += ["--workspace", workspace]
    words += [f"--set={change}" for change in changes]
    return shlex.join(map(str, words))


def _print_grade(result: "Grade", as_json: bool) -> None:
    if wants_json(as_json):
        print_json(result.model_dump())
    else:
        shown = {key: str(getattr(result, key)) for key in TABLE_KEYS}
        limit = f"{result.rules.limit:g} per {result.rules.limit_per}"
        print_result(shown | {"limit": limit}, False)
    if reasons := result.uninspected_reasons:
        why = "; ".join(f"{reason}, {metres:g} m" for reason, metres in reasons.items())
        note(
            f"Cloth along {result.uninspected_m:g} m was not inspected ({why}), so the roll can't "
            "be accepted. Look at that cloth, add its defects to the list, and change "
            "`uninspected` to `inspected`."
        )
    if result.doubtful:
        effect = "decide the verdict" if result.doubtful_decide else "don't change the verdict"
        note(
            f"Doubtful defects: {result.doubtful}. They would make {result.points_with_doubtful} "
            f"points, and {effect}. Look at their pictures in the report. In the list, take "
            "`doubtful:` off the real ones, and delete the others."
        )
