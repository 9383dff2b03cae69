"""Which data, settings and code a run came from."""

from weftscan import __version__
from weftscan.params import read_yaml
from weftscan.workspace import git
from weftscan.workspace.layout import Workspace


def provenance(workspace: Workspace, data: str) -> dict[str, str]:
    """MLflow tags for the release, the git commit and DVC's hash of the folder `data`."""
    tags = {"weftscan.version": __version__}
    if commit := git.ask(workspace.root, "rev-parse", "HEAD"):
        inputs = (".", ":!dvc.lock", ":!split-history.csv")  # the run itself writes these two
        edits = git.ask(workspace.root, "status", "--porcelain", "--untracked-files=no", *inputs)
        tags |= {"mlflow.source.git.commit": commit, "git.dirty": str(bool(edits)).lower()}
    if workspace.exists and workspace.dvc_lock.exists():
        for dependency in read_yaml(workspace.dvc_lock)["stages"].get("ingest", {}).get("deps", []):
            if dependency["path"] == data:
                tags["data.dvc_hash"] = dependency["md5"]
    return tags
