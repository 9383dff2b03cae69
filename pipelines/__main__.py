"""Check a cluster, and compile, submit and schedule the pipeline."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer
from typer import Argument, Option

from pipelines.cron import to_kubeflow
from pipelines.pods import MLFLOW, S3
from pipelines.retraining import compile_pipeline
from pipelines.server import connect
from weftscan import UserError
from weftscan.cli.app import run_app
from weftscan.cli.options import (
    HERE,
    JsonOption,
    PresetOption,
    SeedsOption,
    SetOption,
    WorkspaceOption,
)
from weftscan.cli.output import print_json, print_result, print_table, wants_json
from weftscan.params import Params
from weftscan.workspace.edits import EditedParams, changes_from_flags
from weftscan.workspace.layout import Workspace

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

Repository = Annotated[str, Argument(help="The pushed workspace's git URL, as pods reach it.")]
Ref = Annotated[str, Option(help="A branch, tag or commit. It is looked up at each run.")]
Host = Annotated[str, Option(metavar="URL", envvar="KUBEFLOW_HOST", help="The Pipelines API.")]
Namespace = Annotated[str | None, Option(help="Your profile, in Kubeflow's multi-user mode.")]
Methods = Annotated[str | None, Option(metavar="A,B|all", help="In place of params.yaml's.")]
FROM_HERE = "The pods' server as this machine reaches it. Their login is tried on it."


@app.command("compile")
def compile_(
    out: Path, workspace: WorkspaceOption = HERE, methods: Methods = None, changes: SetOption = None
) -> None:
    """Write the pipeline as YAML, for the workspace's methods and its `kubeflow` settings."""
    if out.suffix != ".yaml" or (out.exists() and b"pipelineInfo:" not in out.read_bytes()):
        raise UserError(f"{out} must be a new .yaml file, or a compiled pipeline to replace.")
    compile_pipeline(*_settings(workspace, methods, changes), out)


@app.command()
def check(
    repository: Repository,
    host: Host,
    mlflow: Annotated[str, Option(metavar="URL", envvar=MLFLOW.address, help=FROM_HERE)],
    s3: Annotated[str, Option(metavar="URL", envvar=S3.address, help=FROM_HERE)],
    ref: Ref = "main",
    namespace: Namespace = None,
    user: Annotated[str | None, Option(help="Your name, in Kubeflow's multi-user mode.")] = None,
    workspace: WorkspaceOption = HERE,
    methods: Methods = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what a run would lack, each with its remedy. It uses kubectl's current context."""
    from pipelines import checks  # it imports MLflow, which takes seconds

    _arguments(repository, ref)
    for option, address in (("--mlflow", mlflow), ("--s3", s3)):
        if urlsplit(address).scheme not in ("http", "https"):
            raise UserError(f"{option} must be a server's http:// or https:// address.")
    params, pinned = _settings(workspace, methods, changes)
    kubectl = checks.Kubectl(namespace or checks.KUBEFLOW)
    services = checks.Services(kubectl, params, pinned, repository, ref, {MLFLOW: mlflow, S3: s3})
    found = list(checks.findings(checks.Backend(host, namespace, user), kubectl, services, params))
    if wants_json(as_json):
        print_json([finding._asdict() for finding in found])
    else:
        print_table(checks.Finding._fields, found)
    if failed := [finding.check for finding in found if finding.state != "ok"]:
        raise UserError(f"These checks did not pass: {', '.join(failed)}.")


@app.command()
def submit(
    repository: Repository,
    host: Host,
    ref: Ref = "main",
    namespace: Namespace = None,
    workspace: WorkspaceOption = HERE,
    methods: Methods = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start one run."""
    arguments = _arguments(repository, ref)
    with _compiled(workspace, methods, changes) as file, connect(host, namespace) as server:
        run = server.submit(file, arguments)
    print_result({"run": run}, as_json)


@app.command()
def study(
    name: Annotated[str, Argument(metavar="NAME_OR_FILE", help="As for `weftscan study`.")],
    repository: Repository,
    host: Host,
    ref: Ref = "main",
    namespace: Namespace = None,
    workspace: WorkspaceOption = HERE,
    preset: PresetOption = None,
    changes: SetOption = None,
    seeds: SeedsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Start a study on the ref's data, with its trials side by side."""
    from pipelines.study import compile_study  # it imports MLflow, which takes seconds
    from weftscan.studies.definition import find_study, load_study
    from weftscan.studies.on_cluster import Request

    arguments, source = _arguments(repository, ref), find_study(name)
    request = Request(
        name=source.stem,
        study=load_study(source).with_seeds(seeds),
        preset=changes_from_flags([], preset=preset),
        flags=changes_from_flags(changes or []),
    )
    params = EditedParams(Workspace(workspace).own_params, request.flags).params
    with tempfile.TemporaryDirectory() as folder:
        compile_study(request, params, file := Path(folder, "study.yaml"))
        with connect(host, namespace) as server:
            run = server.submit(file, arguments, f"weftscan study {request.name}")
    print_result({"run": run, "results": request.folder(params.kubeflow.storage)}, as_json)


@app.command()
def schedule(
    repository: Repository,
    cron: Annotated[str, Option(help="Five fields, in UTC: '0 2 * * 1' is Mondays at 02:00.")],
    host: Host,
    name: Annotated[str, Option(help="A schedule of this name is replaced.")] = "weftscan",
    ref: Ref = "main",
    namespace: Namespace = None,
    workspace: WorkspaceOption = HERE,
    methods: Methods = None,
    changes: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run it regularly: one run at a time, and none made up for."""
    converted, arguments = to_kubeflow(cron), _arguments(repository, ref)
    with _compiled(workspace, methods, changes) as file, connect(host, namespace) as server:
        created = server.schedule(name, converted, file, arguments)
    print_result({"name": name, "id": created, "cron": cron}, as_json)


@app.command("list")
def list_(host: Host, namespace: Namespace = None, as_json: JsonOption = False) -> None:
    """List the schedules."""
    with connect(host, namespace) as server:
        jobs = server.schedules()
    rows = [
        {
            "name": job.display_name,
            "cron": (cron := job.trigger.cron_schedule) and cron.cron.removeprefix("0 "),
            "enabled": job.mode == "ENABLE",
            **((job.runtime_config and job.runtime_config.parameters) or {}),
        }
        for job in jobs
    ]
    if wants_json(as_json):
        print_json(rows)
    else:
        columns = ("name", "cron", "enabled", "repository", "ref")
        print_table(columns, ([row.get(column, "") for column in columns] for row in rows))


@app.command()
def remove(
    host: Host,
    name: Annotated[str, Argument()] = "weftscan",
    namespace: Namespace = None,
    as_json: JsonOption = False,
) -> None:
    """Remove a schedule. Its past runs stay, and one that has started goes on."""
    with connect(host, namespace) as server:
        server.remove(name)
    print_result({"removed": name}, as_json)


def _settings(
    workspace: Path, methods: str | None, changes: list[str] | None
) -> tuple[Params, bool]:
    """The settings to compile with, and whether the flags name the methods."""
    edits = changes_from_flags(changes or [], methods)
    if ignored := [key for key in edits if key.split(".")[0] not in ("kubeflow", "methods")]:
        raise UserError(f"A run reads {ignored[0]} from its git ref. Commit it in params.yaml.")
    return EditedParams(Workspace(workspace).own_params, edits).params, "methods" in edits


def _arguments(repository: str, ref: str) -> dict[str, str]:
    address = urlsplit(repository)
    if address.scheme not in ("https", "http", "git"):
        raise UserError(
            f"Pods can't clone {repository}: they have no SSH and none of your folders. Give its "
            "https:// address, with any login in the secret weftscan-git."
        )
    if address.scheme.startswith("http") and "@" in address.netloc:
        raise UserError(
            "Kubeflow shows the repository's URL to all. Put its login in the secret weftscan-git."
        )
    return {"repository": repository, "ref": ref}


@contextmanager
def _compiled(workspace: Path, methods: str | None, changes: list[str] | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        compile_(Path(folder, "pipeline.yaml"), workspace, methods, changes)
        yield Path(folder, "pipeline.yaml")


if __name__ == "__main__":
    run_app(app, "python -m pipelines")
