"""Git in a workspace. weftscan commits only its own files, in repositories that it created."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.workspace.layout import MIRROR, Workspace

AUTOCOMMIT = "weftscan.autocommit"
OWN_FILES = (
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvcignore",
    ".gitignore",
    "dvc.lock",
    "dvc.yaml",
    "outputs/.gitignore",
    "params.yaml",
    "split-history.csv",
    f"{MIRROR}.dvc",
)
ANONYMOUS = {"user.name": "weftscan", "user.email": "weftscan@localhost"}
INSTALL = "weftscan needs git 2.28 or later."


def ask(root: Path, *arguments: str) -> str | None:
    """A query's answer, or None if git has none."""
    if not shutil.which("git"):
        return None
    done = _git(root, *arguments)
    return done.stdout.strip() if done.returncode == 0 else None


def initialise(workspace: Workspace) -> None:
    """Make the workspace a repository that `run` commits in, unless it is a repository already."""
    if (workspace.root / ".git").exists():
        return
    remedy = f"Mend that, and repeat the command. {INSTALL}"
    # It is made aside, or a kill could leave one that passes for the user's own.
    with tempfile.TemporaryDirectory(dir=workspace.local) as draft:
        _require(Path(draft), "init", "--initial-branch=main", remedy=remedy)
        _require(Path(draft), "config", AUTOCOMMIT, "true", remedy=remedy)
        Path(draft, ".git").rename(workspace.root / ".git")


def commit(root: Path, message: str) -> None:
    """Commit weftscan's files, if they have changed and autocommit is on."""
    if ask(root, "config", "--local", "--type=bool", AUTOCOMMIT) != "true":
        return
    remedy = (
        "Mend that and repeat the command: finished stages are kept. "
        f"Or stop these commits with `git config {AUTOCOMMIT} false`."
    )
    files = [name for name in OWN_FILES if (root / name).exists()]
    _require(root, "add", "--force", "--", *files, remedy=remedy)  # the user may ignore all *.csv
    if not _require(root, "diff", "--cached", "--name-only", "--", *files, remedy=remedy):
        return
    author = []
    for key, value in ANONYMOUS.items():
        if not ask(root, "config", key):
            author += ["-c", f"{key}={value}"]
    _require(root, *author, "commit", "--message", message, "--", *files, remedy=remedy)


def commit_baseline(root: Path, others: Sequence[str]) -> None:
    """Commit weftscan's files and these others in a repository that only DVC will work in."""
    remedy = "Mend that, and repeat the command."
    for key, value in (ANONYMOUS | {"commit.gpgsign": "false"}).items():  # DVC commits too
        _require(root, "config", key, value, remedy=remedy)
    files = [name for name in (*OWN_FILES, *others) if (root / name).exists()]
    _require(root, "add", "--force", "--", *files, remedy=remedy)
    _require(root, "commit", "--no-verify", "--message", "Set the data of a study", remedy=remedy)


def _require(root: Path, *arguments: str, remedy: str) -> str:
    """The output of a command that must succeed."""
    if not shutil.which("git"):
        raise UserError(f"git is not installed. {INSTALL}")
    done = _git(root, *arguments)
    if done.returncode != 0:
        said = " ".join((done.stderr or done.stdout).split()) or f"exit status {done.returncode}"
        raise UserError(f"git failed in {root}: {said.rstrip('.')}. {remedy}")
    return done.stdout


def _git(root: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", *arguments], cwd=root, capture_output=True, text=True, errors="replace"
    )
