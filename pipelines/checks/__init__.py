"""What a cluster lacks for a run. Each check says what it found, or raises the remedy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from pipelines.checks import backend, nodes
from pipelines.checks.backend import Backend
from pipelines.checks.kubectl import KUBEFLOW, Kubectl, Unchecked
from pipelines.checks.services import Services
from weftscan import UserError
from weftscan.params import Params

__all__ = ["KUBEFLOW", "Backend", "Finding", "Kubectl", "Services", "findings"]


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "missing", "unknown"]
    detail: str


def findings(
    kubeflow: Backend, kubectl: Kubectl, services: Services, params: Params
) -> Iterator[Finding]:
    """Run every check, whatever the others find."""
    checks: dict[str, Callable[[], str]] = {
        "backend": kubeflow.check_version,
        "account": partial(backend.check_account, kubectl),
        "allowed accounts": partial(backend.check_allowed, kubectl),
        "use of the account": partial(kubeflow.check_use, kubectl),
        "secrets": services.check_secrets,
        "repository": services.check_repository,
        "data": services.check_data,
        "storage": services.check_storage,
        "MLflow's rights": services.check_rights,
        "MLflow's bucket": services.check_artifacts,
        "images": partial(nodes.check_images, kubectl, params),
        "node for steps": partial(nodes.check_steps, kubectl, params.kubeflow),
    }
    for method in params.methods:
        pod = params.pod_of(method)
        checks[f"node for {method}"] = partial(nodes.check_training, kubectl, pod)
    for name, check in checks.items():
        try:
            yield Finding(name, "ok", check())
        except Unchecked as error:
            yield Finding(name, "unknown", str(error))
        except UserError as error:
            yield Finding(name, "missing", str(error))
