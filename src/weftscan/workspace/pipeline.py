"""`weftscan run`: check everything, prepare the workspace, and let DVC run it."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.formats.sources import read_sources
from weftscan.methods.common.devices import use_cuda
from weftscan.methods.common.pretrained import find_weights
from weftscan.registry.store import URI_VARIABLE, Store
from weftscan.workspace import git
from weftscan.workspace.creation import check_place, create
from weftscan.workspace.edits import Changes, EditedParams
from weftscan.workspace.layout import MIRROR, Workspace
from weftscan.workspace.mirror import version_data


class StageFailed(Exception):
    """The stage has said why."""

    def __init__(self, status: int) -> None:
        self.status = status


def run_pipeline(workspace: Workspace, data: list[Path], changes: Changes) -> None:
    edited = EditedParams(workspace.params, changes | ({"data": MIRROR} if data else {}))
    params = edited.params
    if data:
        read_sources(data, params.ingest)
    check_place(workspace, data)
    if params.train.device == "cuda":
        use_cuda("cuda")
    weights = params.train.weights and str(workspace.root / Path(params.train.weights).expanduser())
    for method in params.methods:
        find_weights(params.by_method[method], weights)

    if os.environ.get(URI_VARIABLE):  # a relative SQLite path must not change its meaning in stages
        os.environ[URI_VARIABLE] = Store.of(workspace.root).uri
    data, workspace = [folder.absolute() for folder in data], Workspace(workspace.root.resolve())
    with _quiet_dvc():
        from dvc.repo import Repo

        create(workspace)
        edited.write(workspace.params)
        with contextlib.chdir(workspace.root), Repo(str(workspace.root)) as repo:
            if params.data == MIRROR:
                version_data(repo, workspace, data)
            git.commit(workspace.root, "Set the data and settings of a run")
            repo.reproduce("register")
    git.commit(workspace.root, "Record a run's outputs")


@contextlib.contextmanager
def _quiet_dvc() -> Iterator[None]:
    """Stages tell their own story on standard error; their results and DVC's hints are dropped."""
    from dvc.exceptions import DvcException
    from dvc.stage.exceptions import StageCmdFailedError

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    standard_output = os.dup(1)
    with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        except DvcException as error:
            cause = error.__cause__ or error
            if isinstance(cause, StageCmdFailedError):
                raise StageFailed(2 if str(cause).endswith(" 2") else 1) from error
            raise UserError(f"DVC failed: {cause}") from error
        finally:
            os.dup2(standard_output, 1)
            os.close(standard_output)
