"""`weftscan grade` and `weftscan cut`, and what `roll` shares with them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from weftscan.cli.options import HERE, JsonOption, WorkspaceOption
from weftscan.cli.output import print_json, print_result, print_table, wants_json
from weftscan.common.console import note
from weftscan.common.errors import UserError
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
ListArgument = Annotated[Path, Argument(help="A roll's defects.csv, perhaps reviewed.")]
LengthOption = Annotated[float, Option(metavar="L", help="The roll's length.")]
WidthOption = Annotated[float, Option(metavar="W", help="Its width, between the selvedges.")]


def _for_the_report(help_text: str) -> Any:
    return Option(metavar="TEXT", help=help_text, rich_help_panel="For the report")


RollNameOption = Annotated[str, _for_the_report("The roll's name or number.")]
CustomerOption = Annotated[str, _for_the_report("The buyer.")]
OrderOption = Annotated[str, _for_the_report("The order's number.")]
LotOption = Annotated[str, _for_the_report("The lot's number.")]


def grade(
    defects: ListArgument,
    length_m: LengthOption,
    width_mm: WidthOption,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write grade.json and report.html here.")
    ] = None,
    roll_name: RollNameOption = "",
    customer: CustomerOption = "",
    order: OrderOption = "",
    lot: LotOption = "",
    style: Annotated[str, _for_the_report("The fabric.")] = "",
    workspace: WorkspaceOption = HERE,
    changes: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Grade a list of defects by the four-point system."""
    from weftscan.jobs.grade import grade_file
    from weftscan.rolls.defects import INSPECTED, format_defects
    from weftscan.rolls.order import Order

    details = Order(roll=roll_name, customer=customer, order=order, lot=lot, style=style)
    rules = rules_for(workspace, changes)
    result, gaps = grade_file(defects, 1000 * length_m, width_mm, rules, out, details)
    print_grade(result, as_json)
    if gaps:
        rows = format_defects(gap._replace(label=INSPECTED) for gap in gaps[:MOST_GAPS_SHOWN])
        note(f"These rows would mark it as inspected:\n{rows.decode().rstrip()}")


def cut(
    defects: ListArgument,
    length_m: LengthOption,
    width_mm: WidthOption,
    shortest: Annotated[
        float | None, Option(metavar="N", help="The shortest piece: metres, or yards if imperial.")
    ] = None,
    longest: Annotated[float | None, Option(metavar="N", help="The longest piece.")] = None,
    workspace: WorkspaceOption = HERE,
    changes: RulesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Plan the cuts that give the most first-quality length."""
    from weftscan.jobs.grade import cut_file
    from weftscan.rolls.cutting import Piece, with_pieces

    rules = with_pieces(rules_for(workspace, changes), shortest, longest)
    if rules.shortest_piece is None:
        raise UserError("Say how short a piece may be, as in --shortest 20.")
    plan = cut_file(defects, 1000 * length_m, width_mm, rules)
    if wants_json(as_json):
        print_json(plan.model_dump())
    elif plan.pieces:
        print_table(list(Piece.model_fields), ([*dict(own).values()] for own in plan.pieces))
    note(f"First quality: {plan.first_quality_m:g} m. The rest: {plan.rest_m:g} m.")


def rules_for(root: Path, assignments: list[str] | None) -> GradeSettings:
    from weftscan.workspace.edits import rules_of

    return rules_of(Workspace(root), assignments or [])


def print_grade(result: Grade, as_json: bool) -> None:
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
