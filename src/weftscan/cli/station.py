"""`weftscan station`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from weftscan.cli import cameras
from weftscan.cli.options import HERE, DeviceOption, ModelOption, WorkspaceOption
from weftscan.cli.predict import StyleOption
from weftscan.workspace.layout import Workspace


def _of_access(metavar: str, help_text: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=help_text, rich_help_panel="Access", **limits)


def station(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE...",
            help="A folder to watch, a video file, a stream or a device, for each camera.",
        ),
    ],
    mm_per_px: cameras.MmPerPx,
    data: Annotated[
        Path, Option(metavar="DIR", help="Where rolls, pictures and reviews are kept.")
    ] = Path("station-data"),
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
    workspace: WorkspaceOption = HERE,
    model: ModelOption = "champion",
    device: DeviceOption = "auto",
    settings: Annotated[
        Path | None, Option(metavar="FILE", help="YAML with `grade` and `station` settings.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting, as in station.disk_gb=200."),
    ] = None,
    port: Annotated[int, _of_access("N", "0 takes any free one.", min=0, max=65535)] = 8750,
    host: Annotated[str, _of_access("ADDRESS", "Any but loopback needs a password.")] = "127.0.0.1",
    password_file: Annotated[
        Path | None, _of_access("FILE", "In place of WEFTSCAN_STATION_PASSWORD.")
    ] = None,
    certificate: Annotated[Path | None, _of_access("FILE", "For HTTPS: PEM, with its key.")] = None,
) -> None:
    """Inspect cloth as it runs, with a screen for the operator and signals for the line."""
    from weftscan.rolls.camera import Camera, side_by_side
    from weftscan.station.setup import Setup, assignments_in, settings_of
    from weftscan.station.web.server import Door, given_password, serve

    door = Door(host, port, given_password(password_file), certificate)
    camera = Camera(
        mm_per_px, mm_per_px_along, direction, overlap_px, width_mm, edge_mm, selvedge_mm
    )
    rig = side_by_side(camera, len(sources), offsets_mm or (), offsets_along_mm or (), overlap_mm)
    changes = [*(assignments_in(settings) if settings else ()), *(changes or ())]
    setup = Setup(
        sources=sources,
        cameras=rig,
        data=data,
        settings=settings_of(Workspace(workspace), changes),
        model=model,
        workspace=Workspace(workspace),
        changes=changes,
        style=style,
        threshold=threshold,
        check_numbers=check_numbers,
        device=device,
    )
    serve(setup, door)
