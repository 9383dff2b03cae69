"""`weftscan run`: check everything, prepare the workspace, and let DVC run it."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from weftscan.common.errors import UserError
from weftscan.registry.store import URI_VARIABLE, Store
from weftscan.workspace import git
from weftscan.workspace.creation import (
    check_place,
    create_repositories,
    install_pipeline,
    remove_emptied_records,
)
from weftscan.workspace.edits import Changes, EditedParams
from weftscan.workspace.inputs import check_inputs, with_earlier_data
from weftscan.workspace.layout import MIRROR, Workspace
from weftscan.workspace.lock import locked, refuse_if_dvc_is_busy
from weftscan.workspace.mirror import Mirror
from weftscan.workspace.stages import supervised


class StageFailed(Exception):
    """A stage's command failed. If it was the user's mistake, the stage has said what to mend."""

    def __init__(self, message: str, is_mistake: bool) -> None:
        super().__init__(message)
        self.is_mistake = is_mistake


def run_pipeline(
    workspace: Workspace, data: list[Path], changes: Changes, train: bool = True
) -> None:
    """Record the data and settings, and with `train` run the stages that are out of date.

    Every check comes before the first change.
    """
    changes = changes | ({"data": MIRROR} if data else {})
    check_place(workspace, data)
    data = with_earlier_data(workspace, data)
    check_inputs(workspace, data, EditedParams(workspace.params, changes).params, train)

    if os.environ.get(URI_VARIABLE):  # a relative SQLite path must not change its meaning in stages
        os.environ[URI_VARIABLE] = Store.of(workspace.root).uri
    data, workspace = [folder.absolute() for folder in data], Workspace(workspace.root.resolve())
    with locked(workspace) as lock, quiet_dvc():
        from dvc.repo import Repo

        create_repositories(workspace)
        with contextlib.chdir(workspace.root), Repo(str(workspace.root)) as repo:
            refuse_if_dvc_is_busy(repo)
            remove_emptied_records(workspace)
            _apply_changes(repo, workspace, data, changes)
            git.commit(workspace.root, "Set the data and settings of a run")
            if not train:
                return
            reproduce(repo, lock, "register")
        git.commit(workspace.root, "Record a run's outputs")


def _apply_changes(repo: Any, workspace: Workspace, data: list[Path], changes: Changes) -> None:
    edited = EditedParams(workspace.params, changes)  # read anew: another run may have just ended
    mirror = Mirror(repo, workspace, data) if edited.params.data == MIRROR else None
    install_pipeline(workspace)
    edited.write(workspace.params)
    if mirror:
        mirror.update()


def reproduce(repo: Any, lock: IO[bytes], *targets: str) -> None:
    """Bring these stages up to date, and those that they need."""
    from dvc.exceptions import ReproductionError
    from dvc.stage.exceptions import StageCmdFailedError

    with supervised(lock) as stages:
        try:
            repo.reproduce(targets)
        except ReproductionError as error:
            if isinstance(error.__cause__, StageCmdFailedError):
                raise StageFailed(str(error.__cause__), stages.reported_a_mistake) from error
            raise


@contextlib.contextmanager
def quiet_dvc() -> Iterator[None]:
    """Drop the stages' results and DVC's hints, and turn DVC's errors into messages.

    The stages tell their own story on standard error.
    """
    from dvc.exceptions import DvcException
    from dvc.utils.strictyaml import YAMLSyntaxError, YAMLValidationError

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    standard_output = os.dup(1)
    with Path(os.devnull).open("w") as nowhere, contextlib.redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        except (YAMLSyntaxError, YAMLValidationError) as error:
            raise UserError(
                f"DVC can't read {error.path}. Mend it or, if it is dvc.lock, delete it: DVC's "
                "cache keeps the finished stages."
            ) from error
        except DvcException as error:
            cause = error.__cause__ or error
            if isinstance(cause, OSError) and cause.errno:
                raise cause from None  # it is explained as any other command's is
            raise UserError(f"DVC failed: {cause}") from error
        finally:
            os.dup2(standard_output, 1)
            os.close(standard_output)
