"""Making a folder into a workspace, without touching what isn't ours."""

import shlex
import sys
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


def check_place(workspace: Workspace, data: list[Path]) -> None:
    root, elsewhere = workspace.root, "Choose another folder with --workspace."
    for folder in data:
        if root.resolve().is_relative_to(folder.resolve()):
            raise UserError(
                f"The workspace {root} lies inside {folder}, which is never changed. {elsewhere}"
            )
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file. {elsewhere}")
    if workspace.pipeline.exists() and not workspace.exists:
        raise UserError(f"{workspace.pipeline} is not weftscan's pipeline. {elsewhere}")
    mark = workspace.outputs / ".gitignore"
    marked = mark.is_file() and mark.read_bytes().startswith(OUTPUTS_MARK)
    rebuilt_by_dvc = workspace.exists and (root / "dvc.lock").exists()
    if workspace.outputs.exists() and not marked and not rebuilt_by_dvc:
        raise UserError(
            f"{workspace.outputs} is not weftscan's, and DVC would delete in it. {elsewhere}"
        )


def create(workspace: Workspace) -> None:
    """Add whatever is missing. A complete workspace only has its links renewed."""
    from dvc.repo import Repo

    root = workspace.root
    write_atomically(workspace.outputs / ".gitignore", OUTPUTS_MARK + b"*\n!/.gitignore\n")
    git.initialise(root)
    for name, patterns in IGNORED.items():
        _add_lines(root / name, patterns)
    _install_pipeline(workspace)
    _link_installation(workspace)
    if not (root / ".dvc").is_dir():
        with Repo.init(str(root)) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False)
    _verify_downloads(root)


def _verify_downloads(root: Path) -> None:
    """Unless a remote says otherwise, DVC takes a corrupted object for the real one."""
    from dvc.config import Config

    config = Config(str(root / ".dvc"))
    unchecked = [n for n, remote in config.read("repo")["remote"].items() if "verify" not in remote]
    for name in unchecked:
        with config.edit() as edited:
            edited["remote"][name]["verify"] = True


def _add_lines(path: Path, lines: list[str]) -> None:
    present = path.read_bytes() if path.exists() else b""
    missing = [line.encode() for line in lines if line.encode() not in present.splitlines()]
    if missing:
        write_atomically(path, b"\n".join([*present.splitlines(), *missing, b""]))


def _install_pipeline(workspace: Workspace) -> None:
    """dvc.yaml follows weftscan's upgrades, unless the user has edited it."""
    packaged = (DEFAULTS / "pipeline.yaml").read_bytes()
    installed = workspace.local / "installed-pipeline.yaml"
    current = workspace.pipeline.read_bytes() if workspace.exists else None
    if current in (None, packaged) or (installed.exists() and current == installed.read_bytes()):
        for path in (workspace.pipeline, installed):
            write_atomically(path, packaged)
    else:
        note(f"{workspace.pipeline} differs from this weftscan's. Delete it to get a new one.")


def _link_installation(workspace: Workspace) -> None:
    launcher = workspace.local / "bin/weftscan"
    # -P keeps the workspace's own folders from shadowing modules.
    script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m weftscan "$@"\n'
    write_atomically(launcher, script.encode())
    launcher.chmod(0o755)
    code, package = workspace.local / "code", DEFAULTS.parent.resolve()
    if code.resolve() != package:
        code.unlink(missing_ok=True)
        code.symlink_to(package, target_is_directory=True)
    # dvc.yaml knows a method by its name, which may hold a hyphen where its folder can't.
    (workspace.local / "methods").mkdir(exist_ok=True)
    for name, settings in METHODS.items():
        if not (link := workspace.local / "methods" / name).is_symlink():
            link.symlink_to(f"../code/methods/{folder_of(settings)}", target_is_directory=True)
