"""An MLflow plugin that finds a moved workspace's artifacts, whose old paths MLflow has stored.

MLflow loads it at start. That also imports the installed weftscan, before a model registered by
0.1.0 can put its own copy in that place.
"""

from pathlib import Path

from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository
from mlflow.utils.file_utils import local_file_uri_to_path

from weftscan.registry.store import ARTIFACTS, SQLITE, sqlite_file


def local_artifacts(
    artifact_uri: str, tracking_uri: str | None = None, registry_uri: str | None = None
) -> LocalArtifactRepository:
    """MLflow's own local repository, at the place where the artifacts are now."""
    stored = local_file_uri_to_path(artifact_uri)
    _, in_workspace, rest = stored.rpartition(f"/{ARTIFACTS}/")
    if in_workspace and not Path(stored).exists():
        for database in _sqlite_files(registry_uri, tracking_uri):
            moved = database.parent / ARTIFACTS / rest
            if moved.exists():
                return LocalArtifactRepository(moved.as_uri(), tracking_uri, registry_uri)
    return LocalArtifactRepository(artifact_uri, tracking_uri, registry_uri)


def _sqlite_files(*uris: str | None) -> list[Path]:
    """The databases among these addresses and MLflow's current one."""
    from mlflow import get_tracking_uri  # MLflow is only half imported when it loads a plugin

    addresses = filter(None, (*uris, get_tracking_uri()))
    return [sqlite_file(uri) for uri in addresses if uri.startswith(SQLITE)]
