"""weftscan commits only in repositories that it created, and only its own files."""

import shutil
import subprocess
from pathlib import Path

from weftscan.common.errors import UserError
from weftscan.workspace.layout import MIRROR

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


def ask(root: Path, *arguments: str) -> str | None:
    """A command's output, or None if it fails."""
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else None


def initialise(root: Path) -> None:
    if (root / ".git").exists():
        return
    if ask(root, "init", "--initial-branch=main") is None:
        raise UserError(f"`git init` failed in {root}. Install git 2.28 or later.")
    ask(root, "config", AUTOCOMMIT, "true")


def commit(root: Path, message: str) -> None:
    if ask(root, "config", "--local", "--type=bool", AUTOCOMMIT) != "true":
        return
    files = [name for name in OWN_FILES if (root / name).exists()]
    anonymous = ["-c", "user.name=weftscan", "-c", "user.email=weftscan@localhost"]
    author = [] if ask(root, "config", "user.email") else anonymous
    ask(root, "add", "--", *files)
    ask(root, *author, "commit", "--message", message, "--", *files)  # fails if nothing changed
