"""Whether Kubeflow is new enough, and will start pods under weftscan's account."""

import re
import shlex
from dataclasses import dataclass
from typing import Any

from pipelines.checks.kubectl import KUBEFLOW, Kubectl, Unchecked
from pipelines.pods import ACCOUNT
from pipelines.server import connect
from weftscan import UserError

OLDEST = (2, 18)  # that of the SDK: an older backend drops parts of what it compiles
ALLOWED = "ALLOWEDSERVICEACCOUNTS"
API_SERVER = "ml-pipeline"
SCHEDULER = f"system:serviceaccount:{KUBEFLOW}:ml-pipeline-scheduledworkflow"
APPLY = (
    "Run `kubectl apply -k infra`, with that namespace in "
    "infra/kubernetes/runner/kustomization.yaml."
)


@dataclass(frozen=True)
class Backend:
    """Kubeflow's API, as one user reaches it."""

    host: str
    namespace: str | None
    user: str | None

    def check_version(self) -> str:
        with connect(self.host, self.namespace) as server:
            health = server.health()
            if health.get("multi_user") and not self.namespace:
                raise UserError("Kubeflow is in its multi-user mode. Give --namespace.")
            server.client.list_experiments(page_size=1, namespace=self.namespace)  # needs a login
        version, oldest = str(health.get("tag_name")), ".".join(map(str, OLDEST))
        if not (numbers := re.match(r"v?(\d+)\.(\d+)", version)):
            raise Unchecked(
                f"Kubeflow gives its version as `{version}`. It must be {oldest} or later."
            )
        if tuple(map(int, numbers.groups())) < OLDEST:
            raise UserError(f"Kubeflow Pipelines is {version}. Upgrade it to {oldest} or later.")
        return f"Kubeflow Pipelines {version}"

    def check_use(self, kubectl: Kubectl) -> str:
        try:
            with connect(self.host, self.namespace) as server:
                if not server.health().get("multi_user"):
                    return "only the multi-user mode asks for this right"
        except UserError as error:
            raise Unchecked("Mend the backend first.") from error
        if not kubectl.may(SCHEDULER, "use", "serviceaccounts", ACCOUNT):
            raise UserError(f"Schedules may not use `{ACCOUNT}` in {kubectl.namespace}. {APPLY}")
        if not self.user:
            raise Unchecked("Give --user, with the name that you have in Kubeflow.")
        if not kubectl.may(self.user, "use", "serviceaccounts", ACCOUNT):
            user = shlex.quote(self.user)
            raise UserError(
                f"{self.user} may not use `{ACCOUNT}`. Run `kubectl -n {kubectl.namespace} create "
                f"rolebinding weftscan-use-{user} --role weftscan-use --user {user}`."
            )
        return f"schedules and {self.user} may use it"


def check_account(kubectl: Kubectl) -> str:
    place = kubectl.namespace
    if not kubectl.get("serviceaccount", ACCOUNT):
        raise UserError(f"There is no account `{ACCOUNT}` in {place}. {APPLY}")
    user = f"system:serviceaccount:{place}:{ACCOUNT}"
    if not kubectl.may(user, "create", "workflowtaskresults.argoproj.io"):
        raise UserError(f"The account `{ACCOUNT}` lacks its role in {place}. {APPLY}")
    return f"{ACCOUNT} in {place}"


def check_allowed(kubectl: Kubectl) -> str:
    deployment = kubectl.get("deployment", API_SERVER, KUBEFLOW)
    if not deployment:
        raise Unchecked(f"There is no deployment {API_SERVER} in {KUBEFLOW}. Is the context right?")
    listed = _variable(deployment, ALLOWED, kubectl)
    allowed = [name.strip() for name in listed.split(",") if name.strip()]
    if ACCOUNT not in allowed:
        raise UserError(
            f"Kubeflow would refuse the account `{ACCOUNT}`. Run `kubectl -n {KUBEFLOW} set env "
            f"deployment/{API_SERVER} {ALLOWED}={','.join([*allowed, ACCOUNT])}`."
        )
    return ", ".join(allowed)


def _variable(deployment: Any, name: str, kubectl: Kubectl) -> str:
    """An environment variable of a deployment, written there or in a config map."""
    for container in deployment["spec"]["template"]["spec"]["containers"]:
        for variable in container.get("env", []):
            if variable["name"] != name:
                continue
            if source := variable.get("valueFrom", {}).get("configMapKeyRef"):
                values = kubectl.get("configmap", source["name"], KUBEFLOW) or {}
                return str(values.get("data", {}).get(source["key"], ""))
            return str(variable.get("value", ""))
    return ""
