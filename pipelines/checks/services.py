"""Whether git, S3 and MLflow answer to the logins that the pods will find in their secrets."""

import base64
import os
import secrets
from dataclasses import dataclass
from functools import cached_property

from pipelines.checks.backend import APPLY
from pipelines.checks.kubectl import Kubectl, Unchecked
from pipelines.pods import CONFIG_MAP, GIT_KEYS, GIT_SECRET, MLFLOW, S3, SECRET, Service
from weftscan import UserError
from weftscan.common.storage import open_storage
from weftscan.kubeflow.remote import count_files
from weftscan.kubeflow.revision import Revision, read_revision
from weftscan.params import Params
from weftscan.registry.rights import require_artifact_store, require_rights
from weftscan.registry.store import Store


@dataclass
class Services:
    """The servers that a run uses. The checks put the pods' logins in this environment."""

    kubectl: Kubectl
    params: Params  # that the pipeline is compiled with
    pinned_methods: bool
    repository: str
    ref: str
    addresses: dict[Service, str]  # as this machine reaches them, often by forwarded ports

    def check_secrets(self) -> str:
        place = self.kubectl.namespace
        given = (self.kubectl.get("configmap", CONFIG_MAP) or {}).get("data", {})
        if absent := [s.address for s in (S3, MLFLOW) if not given.get(s.address)]:
            raise UserError(f"The config map `{CONFIG_MAP}` in {place} lacks {absent[0]}. {APPLY}")
        if absent := [key for key in (*S3.keys, *MLFLOW.keys) if not self._logins.get(key)]:
            raise UserError(
                f"The secret `{SECRET}` in {place} lacks {', '.join(absent)}. Make it with "
                f"`kubectl -n {place} create secret generic {SECRET} --from-env-file "
                "infra/secrets/pipeline.env`."
            )
        return f"pods will reach {given[S3.address]} and {given[MLFLOW.address]}"

    def check_repository(self) -> str:
        if not self.pinned_methods:
            self._revision.require_methods(list(self.params.methods))
        return f"{self.ref} is {self._revision.commit[:7]}"

    def check_data(self) -> str:
        self._log_in(S3)
        if not (revision := self._revision_if_any()):
            raise Unchecked("Mend the repository first.")
        if "://" not in revision.data.remote:
            raise UserError(
                f"The DVC remote {revision.data.remote} is a folder, which pods don't have. Add "
                "one on S3 with `dvc remote add --default`, and push the data and .dvc/config."
            )
        return f"{revision.data.remote} lists {count_files(revision.data)} files"

    def check_storage(self) -> str:
        self._log_in(S3)
        address = self.params.kubeflow.storage
        storage, name = open_storage(address), f"check-{secrets.token_hex(4)}"
        storage.write(name, b"weftscan")
        storage.read(name)
        storage.remove(name)
        return f"{address} can be written"

    def check_rights(self) -> str:
        self._log_in(MLFLOW)
        revision = self._revision_if_any()
        name = (revision.params if revision else self.params).registration.name
        require_rights(Store.server(), name)
        return f"the pipeline may register and promote {name}"

    def check_artifacts(self) -> str:
        self._log_in(MLFLOW)
        require_artifact_store(Store.server())
        return "MLflow reaches its files"

    def _log_in(self, service: Service) -> None:
        if not all(map(self._logins.get, service.keys)):
            raise Unchecked("Mend the secrets first.")
        os.environ[service.prefix + service.address] = self.addresses[service]
        os.environ.update({service.prefix + key: self._logins[key] for key in service.keys})

    @cached_property
    def _logins(self) -> dict[str, str]:
        return self._secret(SECRET)

    @cached_property
    def _revision(self) -> Revision:
        login = self._secret(GIT_SECRET)
        for key in GIT_KEYS:
            os.environ.pop(key, None)
            if key in login:
                os.environ[key] = login[key]
        return read_revision(self.repository, self.ref)

    def _revision_if_any(self) -> Revision | None:
        try:
            return self._revision
        except UserError:
            return None

    def _secret(self, name: str) -> dict[str, str]:
        encoded = (self.kubectl.get("secret", name) or {}).get("data", {})
        return {key: base64.b64decode(value).decode() for key, value in encoded.items()}
