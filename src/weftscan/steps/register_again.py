"""`register` in a workspace, where DVC runs it at every `repro`, mostly with nothing to do."""

import json
from pathlib import Path

from weftscan.common.files import digest, output_folder
from weftscan.evaluation.evaluated import REPORT, Leaderboard
from weftscan.loading.answers import remembered
from weftscan.loading.registered import list_model
from weftscan.params import Params
from weftscan.registry.registration import Registration
from weftscan.registry.store import Store
from weftscan.workspace.layout import Workspace
from weftscan.workspace.provenance import provenance


def register_in(
    workspace: Workspace,
    comparison: Path,
    evaluated: Path,
    dataset: Path,
    out: Path,
    params: Params,
) -> Registration:
    """Register a run. If neither it nor the registry has changed, only write its outputs again."""
    store, written = Store.of(workspace.root), params.as_written()

    def register() -> dict[str, str]:
        from weftscan.steps.register import register

        registration = register(
            comparison,
            [evaluated / name for name in params.methods],
            dataset,
            out,
            store,
            params.registration,
            params.seed,
            params=written,
            provenance=provenance(workspace, params.data),
        )
        if store.database:  # while MLflow is loaded, for the next command
            list_model(workspace, registration.name)
        return {name: (out / name).read_text("utf-8") for name in (Registration.FILE, REPORT)}

    board = Leaderboard.load(comparison).model_dump_json()
    given = json.dumps([board, written, str(evaluated), str(dataset)])
    run = digest(given, (comparison / REPORT).read_bytes())
    files = remembered(store, f"register {run}", register, writes=True)
    with output_folder(out, "register") as folder:
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
    return Registration.load(out)
