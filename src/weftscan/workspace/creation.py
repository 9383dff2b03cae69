"""Makes a folder into a workspace, without touching what isn't weftscan's.

A kill may come between any two writes, and the next run must then finish the job.
"""

import hashlib
import shlex
import sys
import tempfile
from pathlib import Path

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.common.files import write_atomically
from weftscan.methods import METHODS, folder_of
from weftscan.params import DEFAULTS
from weftscan.workspace import git
from weftscan.workspace.layout import Workspace

OUTPUTS_MARK = b"# weftscan's outputs. DVC deletes and rewrites them: keep nothing of yours here.\n"
IGNORED = {
    ".gitignore": ["/.weftscan/*", "/mlflow.db*", "/mlartifacts/", "/dvc_plots/"],
    ".dvcignore": ["__pycache__", ".venv", "/mlartifacts", ".weftscan-files", ".*.part"],
}
DVC_REPORTS = ("analytics", "check_update")  # both call home, and both are on by default
# The SHA-256 of each release's dvc.yaml, by which a fresh clone knows that it is unedited.
RELEASED_PIPELINES = {"5492350cea6c9f403b177953ba7c63333438a6f4e21f61e86b39be770944dde4"}
ELSEWHERE = "Choose another folder with --workspace."


def check_place(workspace: Workspace, data: list[Path]) -> None:
    """Refuse a folder in which a run would change DATA, or another project's files."""
    root = workspace.root
    for folder in data:
        if root.resolve().is_relative_to(folder.resolve()):
            raise UserError(
                f"The workspace {root} lies inside {folder}, which is never changed. {ELSEWHERE}"
            )
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file. {ELSEWHERE}")
    if workspace.pipeline.exists() and not workspace.exists:
        raise UserError(f"{workspace.pipeline} is not weftscan's pipeline. {ELSEWHERE}")

    mark = workspace.outputs / ".gitignore"
    marked = mark.is_file() and mark.read_bytes().startswith(OUTPUTS_MARK)
    rebuilt_by_dvc = workspace.exists and workspace.dvc_lock.exists()
    if _holds_anything(workspace.outputs) and not marked and not rebuilt_by_dvc:
        raise UserError(
            f"{workspace.outputs} is not weftscan's, and DVC would delete in it. {ELSEWHERE}"
        )
    if marked or workspace.exists:
        return
    if workspace.dvc_lock.exists():
        raise UserError(f"{workspace.dvc_lock} is not weftscan's. {ELSEWHERE}")
    params = workspace.params
    if params.exists() and b"weftscan" not in params.read_bytes().partition(b"\n")[0]:
        raise UserError(
            f"{params} is not weftscan's, and a run would rewrite it. {ELSEWHERE} "
            "If you wrote it for weftscan, start it with the line `# weftscan`."
        )


def _holds_anything(folder: Path) -> bool:
    """Whether the path is taken by more than a folder with the draft of an interrupted write."""
    return folder.is_file() or any(path.suffix != ".part" for path in folder.glob("*"))


def create_repositories(workspace: Workspace) -> None:
    """Mark the folder as a workspace, and set up git and DVC in it where they are missing."""
    write_atomically(workspace.outputs / ".gitignore", OUTPUTS_MARK + b"*\n!/.gitignore\n")
    git.initialise(workspace)
    for name, patterns in IGNORED.items():
        _add_lines(workspace.root / name, patterns)
    dvc_folder = workspace.root / ".dvc"
    if dvc_folder.is_dir():
        _configure_dvc(dvc_folder)
        return
    # `dvc init` would make the folder before its settings, so a kill could leave the reports on.
    with tempfile.TemporaryDirectory(dir=workspace.local) as scratch:
        draft = Path(scratch, ".dvc")
        draft.mkdir()
        _configure_dvc(draft)
        draft.rename(dvc_folder)


def _configure_dvc(folder: Path) -> None:
    """Turn DVC's reports off and its check of downloads on, where the user hasn't chosen."""
    from dvc.config import Config

    config = Config(str(folder))
    current = config.read("repo")
    reports = [name for name in DVC_REPORTS if name not in current["core"]]
    unchecked = [name for name, remote in current["remote"].items() if "verify" not in remote]
    if reports or unchecked:
        with config.edit() as edited:
            edited["core"].update(dict.fromkeys(reports, False))
            for name in unchecked:
                edited["remote"][name]["verify"] = True


def _add_lines(path: Path, lines: list[str]) -> None:
    present = path.read_bytes() if path.exists() else b""
    missing = [line.encode() for line in lines if line.encode() not in present.splitlines()]
    if missing:
        write_atomically(path, b"\n".join([*present.splitlines(), *missing, b""]))


def remove_emptied_records(workspace: Workspace) -> None:
    """Delete DVC's records where a full disk or a kill has emptied them, as DVC writes in place.

    The run makes them again, and takes the finished stages from DVC's cache.
    """
    for record in (workspace.dvc_lock, workspace.data_record):
        if record.exists() and record.stat().st_size == 0:
            record.unlink()


def install_pipeline(workspace: Workspace) -> None:
    """Give the workspace this weftscan's dvc.yaml, unless the user has edited it, and its code."""
    packaged = (DEFAULTS / "pipeline.yaml").read_bytes()
    installed = workspace.local / "installed-pipeline.yaml"
    current = workspace.pipeline.read_bytes() if workspace.exists else packaged
    unedited = (
        current == packaged
        or hashlib.sha256(current).hexdigest() in RELEASED_PIPELINES
        or (installed.exists() and current == installed.read_bytes())
    )
    if unedited:
        for path in (workspace.pipeline, installed):
            write_atomically(path, packaged)
    else:
        note(f"{workspace.pipeline} differs from this weftscan's. Delete it to get a new one.")
    link_installation(workspace)


def link_installation(workspace: Workspace) -> None:
    """Point the paths that dvc.yaml uses at this Python and this package."""
    install_launcher(workspace, "weftscan")
    code, package = workspace.local / "code", DEFAULTS.parent.resolve()
    if code.resolve() != package:
        code.unlink(missing_ok=True)
        code.symlink_to(package, target_is_directory=True)
    # dvc.yaml knows a method by its name, which may hold a hyphen where its folder can't.
    (workspace.local / "methods").mkdir(exist_ok=True)
    for name, settings in METHODS.items():
        if not (link := workspace.local / "methods" / name).is_symlink():
            link.symlink_to(f"../code/methods/{folder_of(settings)}", target_is_directory=True)


def install_launcher(workspace: Workspace, module: str) -> None:
    """Give the workspace a command that runs this Python's copy of the module."""
    launcher = workspace.local / "bin" / module
    # -P keeps the workspace's own folders from shadowing modules.
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {module} "$@"\n'
    write_atomically(launcher, script.encode())
    launcher.chmod(0o755)
