from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import weftscan
from weftscan.cli.options import HERE, DeviceOption, JsonOption, ModelOption, WorkspaceOption
from weftscan.cli.output import print_json, print_table, wants_json
from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError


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
    device: DeviceOption = "auto",
    as_json: JsonOption = False,
) -> None:
    """Find defects. Exits 1 if some images could not be read, and 2 if none could."""
    from weftscan.formats.exports import Export
    from weftscan.jobs.predict import plan_jobs, run_jobs

    if bool(kind) != bool(out):
        raise UserError("--format and --out go together, as in --format labelme --out labels.")
    jobs = plan_jobs(inputs, masks, draw)
    export = Export(kind, out, [(job.image, job.name) for job in jobs]) if kind and out else None
    detector = weftscan.load(model, workspace=workspace, device=device)
    if detector.bundle.data.synthetic:
        note("This model has seen only synthetic cloth.")

    rows, unreadable = [], 0
    with Progress("predict") as progress:
        for done, result in enumerate(run_jobs(detector, jobs, min_score), 1):
            if isinstance(result, UserError):
                unreadable += 1
                note(f"weftscan: {result}")
            elif wants_json(as_json):
                print_json(result.to_dict())
            else:
                counts = Counter(defect.label for defect in result.defects)
                found = ", ".join(f"{count} {label}" for label, count in counts.items())
                verdict = "defective" if result.defective else "good"
                rows.append((result.image, verdict, f"{result.score:.2f}", found))
            if export and not isinstance(result, UserError):
                export.add(jobs[done - 1].name, result.to_dict())
            progress.update(done, len(jobs))
    if export and unreadable < len(jobs):
        export.write(detector.bundle.task.classes)
    if rows:
        print_table(("image", "verdict", "score", "defects"), rows)
    if unreadable == len(jobs):
        raise typer.Exit(2)
    if unreadable:
        note(f"weftscan: {unreadable} of {len(jobs)} images were not inspected.")
        raise typer.Exit(1)
