"""A lock in MLflow itself. Aliases are last-write-wins, but a name can be created only once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mlflow import MlflowClient
from mlflow.entities.model_registry import RegisteredModel
from mlflow.exceptions import MlflowException

from weftscan.common.errors import UserError

EXPIRY_SECONDS = 90.0  # a holder makes a handful of requests, so after this it is dead
POLL_SECONDS = 0.2


@contextmanager
def locked(client: MlflowClient, name: str) -> Iterator[None]:
    """Hold the lock of a registered model, waiting for it if need be. It is not re-entrant.

    Waiters time the holder by their own clocks, so no two clocks need agree.
    """
    lock = f"{name}.lock"
    holder, since = None, time.monotonic()
    while not create_model(client, lock):
        if (current := _created_at(client, lock)) != holder:
            holder, since = current, time.monotonic()
        elif holder and time.monotonic() - since > EXPIRY_SECONDS:
            with locked(client, f"{name}.{holder}"):  # or a second waiter would break the next lock
                if _created_at(client, lock) == holder:
                    _break(client, lock)
        time.sleep(POLL_SECONDS)
    try:
        yield
    finally:
        client.delete_registered_model(lock)


def create_model(client: MlflowClient, name: str) -> bool:
    """Create a registered model, and tell whether this call was the one that did."""
    try:
        client.create_registered_model(name)
    except MlflowException as error:
        # MLflow looks up the model that was in its way, and by then that may have been deleted.
        if error.error_code not in ("RESOURCE_ALREADY_EXISTS", "RESOURCE_DOES_NOT_EXIST"):
            raise
        return False
    return True


def find_model(client: MlflowClient, name: str) -> RegisteredModel | None:
    try:
        return client.get_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def _break(client: MlflowClient, lock: str) -> None:
    try:
        client.delete_registered_model(lock)
    except MlflowException as error:
        if error.error_code != "PERMISSION_DENIED":
            raise
        raise UserError(
            f"Another login's command was killed, and left the registered model `{lock}`. Delete "
            "it on MLflow's pages as an admin, and repeat the run: trained models are kept."
        ) from error


def _created_at(client: MlflowClient, name: str) -> int | None:
    # A search, since a server with logins answers "forbidden" for a name that has just gone.
    found = client.search_registered_models(f"name = '{name}'")
    return int(found[0].creation_timestamp) if found else None
