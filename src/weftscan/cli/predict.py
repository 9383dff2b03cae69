"""`weftscan predict`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import weftscan
from weftscan.cli.options import HERE, DeviceOption, JsonOption, ModelOption, WorkspaceOption
from weftscan.cli.output import print_json, print_table, wants_json
from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError

if TYPE_CHECKING:
    from weftscan.inference.result import Prediction

StyleOption = Annotated[
    str | None, Option(metavar="NAME", help="The fabric, if not the one that the cloth looks like.")
]


def predict(
    inputs: Annotated[list[Path], Argument(metavar="IMAGE_OR_FOLDER...")],
    workspace: WorkspaceOption = HERE,
    model: ModelOption = "champion",
    min_score: Annotated[
        float | None,
        Option(min=0, max=1, metavar="S", help="List candidates from this score; verdicts stay."),
    ] = None,
    masks: Annotated[Path | None, Option(metavar="DIR", help="Write each image's mask.")] = None,
    draw: Annotated[
        Path | None, Option(metavar="DIR", help="Write images with defects drawn.")
    ] = None,
    kind: Annotated[
        Literal["labelme", "coco", "tianchi", "csv"] | None,
        Option("--format", help="Write the images and their defects as labels, to --out."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The folder for --format.")] = None,
    style: StyleOption = None,
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find defects in images or videos. Exits 1 if some could not be read, and 2 if none could."""
    from weftscan.jobs.predict import plan_export, plan_jobs, run_jobs

    if bool(kind) != bool(out):
        raise UserError("--format and --out go together, as in --format labelme --out labels.")
    jobs = plan_jobs(inputs, masks, draw)
    export = plan_export(jobs, kind, out) if kind and out else None
    detector = weftscan.load(model, workspace=workspace, device=device)
    if detector.bundle.data.synthetic:
        note("This model has seen only synthetic cloth.")

    rows, unread, unjudged, total = [], 0, 0, 0
    with Progress("predict") as progress:
        for total, result in enumerate(run_jobs(detector, jobs, min_score, style, export), 1):
            progress.update(total, max(total, len(jobs)))  # a video's frames add to them
            if isinstance(result, UserError):
                unread += 1
                note(f"weftscan: {result}")
                continue
            unjudged += result.problem is not None
            if wants_json(as_json):
                print_json(result.to_dict())
            else:
                rows.append(_table_row(result))
    if rows:
        columns = [name for name in rows[0] if any(row[name] for row in rows)]
        print_table(columns, ([row[name] for name in columns] for row in rows))
    if unread == total:
        raise typer.Exit(2)
    if unjudged:
        note(f"{unjudged} of {total} images could not be judged, and count as defective.")
    if unread:
        note(f"weftscan: {unread} of {total} images were not inspected.")
        raise typer.Exit(1)


def _table_row(result: Prediction) -> dict[str, str | None]:
    counts = Counter(defect.label for defect in result.defects)
    return {
        "image": result.image,
        "frame": str(result.to_dict().get("frame", "")),
        "verdict": "not judged" if result.problem else "defective" if result.defective else "good",
        "score": "" if result.problem else f"{result.score:.2f}",
        "style": result.style or "",
        "defects": ", ".join(f"{count} {label}" for label, count in counts.items()),
        "problem": result.problem or "",
    }
