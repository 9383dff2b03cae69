"""Where fetched bundles and compiled graphs are kept. Any of it may be deleted."""

import os
from pathlib import Path

from weftscan.workspace.layout import Workspace


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weftscan"


def bundle_cache(workspace: Workspace) -> Path:
    """The folder for fetched bundles: the workspace's own, or else the user's."""
    return (workspace.local if workspace.exists else user_cache()) / "models"
