"""Questions to Kubernetes, through kubectl, which knows the operator's context and login."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from weftscan import UserError

KUBEFLOW = "kubeflow"  # the namespace of its servers and, unless it has many users, of its pods


class Unchecked(UserError):
    """A check could not be made."""


@dataclass(frozen=True)
class Kubectl:
    """Reads the cluster, and changes nothing."""

    namespace: str  # where the pipeline's pods run

    def get(self, kind: str, name: str, namespace: str | None = None) -> Any:
        """An object, or None if there is none."""
        place = f"--namespace={namespace or self.namespace}"
        return self._run("get", kind, name, place, "--ignore-not-found", "--output=json")

    @cached_property
    def nodes(self) -> list[Any]:
        return list(self._run("get", "nodes", "--output=json")["items"])

    def may(self, user: str, verb: str, resource: str, name: str = "") -> bool:
        """Whether a user has this right in the pods' namespace. `resource` may end in its group."""
        kind, _, group = resource.partition(".")
        asked = {"verb": verb, "resource": kind, "group": group, "name": name}
        spec = {"user": user, "resourceAttributes": asked | {"namespace": self.namespace}}
        reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        answer = self._run("create", f"--raw={reviews}", "--filename=-", given={"spec": spec})
        return bool(answer["status"]["allowed"])

    def _run(self, *arguments: str, given: Any = None) -> Any:
        if not shutil.which("kubectl"):
            raise Unchecked("kubectl is not installed.")
        command = ["kubectl", "--request-timeout=20s", *arguments]
        done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True)
        if done.returncode:
            said = done.stderr.strip().rpartition("\n")[2]
            raise Unchecked(f"kubectl failed: {said.rstrip('.')}. Check its context and login.")
        return json.loads(done.stdout or "null")
