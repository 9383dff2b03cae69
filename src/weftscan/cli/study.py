"""The `study` command: a table of variants, over several seeds on one split."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from weftscan.cli.options import (
    HERE,
    JsonOption,
    PresetOption,
    SeedsOption,
    SetOption,
    WorkspaceOption,
)
from weftscan.cli.output import print_json, print_table, wants_json
from weftscan.cli.run import reporting_stages
from weftscan.common.console import note
from weftscan.workspace.layout import Workspace

if TYPE_CHECKING:
    from weftscan.studies.report import Results

NAME_HELP = "A shipped study, or a YAML file of yours. Left out: list the shipped ones."
DATA_HELP = "As for `run`, and read in place. Left out: the workspace's, or else generated cloth."


def study(
    name: Annotated[str | None, Argument(metavar="[NAME_OR_FILE]", help=NAME_HELP)] = None,
    data: Annotated[list[Path] | None, Argument(help=DATA_HELP)] = None,
    workspace: WorkspaceOption = HERE,
    preset: PresetOption = None,
    changes: SetOption = None,
    seeds: SeedsOption = None,
    jobs: Annotated[int, Option(min=1, metavar="N", help="Trials to run side by side.")] = 1,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="In place of the workspace's studies/NAME.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train a table of variants over several seeds on one split, and say which differ.

    Flags count for this study only. Nothing is registered. Repeat the command to resume it.
    """
    from weftscan.studies.definition import find_study, load_study

    if name is None:
        _list_studies(as_json)
        return
    source = find_study(name)
    chosen = load_study(source).with_seeds(seeds)
    out = out or workspace / "studies" / source.stem

    from weftscan.studies.local import run_study
    from weftscan.workspace.edits import changes_from_flags

    with reporting_stages():
        results = run_study(
            chosen,
            source,
            Workspace(workspace),
            data or [],
            out,
            preset=changes_from_flags([], preset=preset),
            flags=changes_from_flags(changes or []),
            jobs=jobs,
        )
    _print_results(results, out, as_json)
    if results.failures:
        raise typer.Exit(1)


def _list_studies(as_json: bool) -> None:
    from weftscan.studies.definition import load_study, shipped_studies

    studies = {name: load_study(path) for name, path in shipped_studies().items()}
    rows = [
        {"name": name, "title": one.title, "variants": len(one.variants), "seeds": len(one.seeds)}
        for name, one in studies.items()
    ]
    if wants_json(as_json):
        print_json(rows)
    else:
        print_table(("name", "title", "variants", "seeds"), (list(row.values()) for row in rows))


def _print_results(results: Results, out: Path, as_json: bool) -> None:
    from weftscan.studies.report import PAGE, TABLE, spell

    measure = results.study.measure
    rows = results.table()[measure]
    if wants_json(as_json):
        failed = [
            {"variant": trial.variant, "seed": trial.seed, "problem": results.failures[key]}
            for key, trial in results.trials
            if key in results.failures
        ]
        files = {"page": str(out / PAGE), "table": str(out / TABLE)}
        variants = [row.cells() for row in rows]
        print_json({**files, **results.flags, "variants": variants, "failed": failed})
    else:
        print_table(
            ("variant", measure, "difference", "verdict", "published"),
            (
                (
                    r.variant,
                    spell(r.test),
                    spell(r.difference, "+"),
                    r.verdict or "",
                    r.published or "",
                )
                for r in rows
            ),
        )
    for warning in results.warnings():
        note(f"study: {warning}")
    note(f"study: see {out / PAGE}")
