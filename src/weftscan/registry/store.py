"""The connection to MLflow: `MLFLOW_TRACKING_URI`, or else SQLite and files in the workspace."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from weftscan.common.errors import UserError
from weftscan.common.files import digest

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"  # where MLflow itself looks, when it is started in the workspace
ARTIFACTS = "mlartifacts"
URI_VARIABLE = "MLFLOW_TRACKING_URI"
SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    """Where MLflow keeps runs and registered models."""

    uri: str
    artifacts: Path | None  # None where a server decides

    @staticmethod
    def of(workspace: Path) -> Store:
        """The store that the environment names, or else the workspace's own."""
        return Store.at(os.environ.get(URI_VARIABLE) or _sqlite_uri(workspace / DATABASE))

    @staticmethod
    def at(uri: str) -> Store:
        """The store at a server's address, or in a SQLite database and the folder beside it."""
        if not uri.startswith(SQLITE):
            return Store(uri, None)
        database = sqlite_file(uri)
        _, separator, options = uri.partition("?")
        return Store(_sqlite_uri(database) + separator + options, database.parent / ARTIFACTS)

    @staticmethod
    def server() -> Store:
        """The server that the environment names. A pod's own database would vanish with it."""
        if not os.environ.get(URI_VARIABLE):
            raise UserError(f"{URI_VARIABLE} is not set. Put it in the config map `weftscan`.")
        return Store.of(Path())

    @property
    def database(self) -> Path | None:
        return sqlite_file(self.uri) if self.artifacts else None

    @property
    def is_new(self) -> bool:
        """Whether the database is yet to be made. Connecting would make it."""
        return self.database is not None and not self.database.exists()

    def state(self) -> str:
        """A fingerprint of all that a local database holds."""
        files = (Path(f"{self.database}{suffix}") for suffix in ("", "-wal"))
        return digest(*(file.read_bytes() for file in files if file.exists()))

    @contextmanager
    def connect(self) -> Iterator[MlflowClient]:
        """Yield a client, and turn MLflow's errors into messages."""
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # 7 would take minutes
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        import requests
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException

        for name in ("mlflow", "alembic"):
            logging.getLogger(name).setLevel(logging.ERROR)
        try:
            if self.database and self.is_new:
                _create_database(self.database)
            yield MlflowClient(self.uri, self.uri)
        except (MlflowException, requests.HTTPError) as error:  # the second is for a server's files
            fault = f"failed: {str(error).splitlines()[0]}"
            if isinstance(error.__context__, requests.ConnectionError):
                host = urlsplit(self.uri).netloc.rpartition("@")[2]
                fault = f"can't be reached at {host}. Is it up, and its port forwarded?"
            raise UserError(
                f"MLflow {fault} Check {URI_VARIABLE} and its server, then repeat the command: "
                "trained models are kept."
            ) from error


def _create_database(path: Path) -> None:
    """Let MLflow make its tables aside. It can't go on with those that were cut short."""
    from mlflow import MlflowClient

    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        MlflowClient(_sqlite_uri(draft)).search_experiments()
        if not path.exists():  # another process may have been quicker
            draft.rename(path)


def _sqlite_uri(database: Path) -> str:
    """A database's URI. It is escaped, or a `%` or `?` in the path would lead somewhere else."""
    return SQLITE + quote(os.fsencode(database))


def sqlite_file(uri: str) -> Path:
    """The database that a SQLite URI names."""
    return Path(unquote(uri.removeprefix(SQLITE).partition("?")[0])).resolve()
