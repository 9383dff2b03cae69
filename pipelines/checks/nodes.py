"""Whether some node can take each kind of pod. One that fits no node waits for ever."""

from typing import Any

from kubernetes.utils import parse_quantity

from pipelines.checks.kubectl import Kubectl
from pipelines.pods import STEP_REQUESTS
from weftscan import UserError
from weftscan.kubeflow.settings import KubeflowSettings, PodSettings
from weftscan.params import Params

MOST_NAMED = 4  # nodes


def check_images(kubectl: Kubectl, params: Params) -> str:
    """An image that names no registry must be on a node already. Others are taken on trust."""
    images = [params.kubeflow.cpu_image]
    if any(params.pod_of(method).gpus for method in params.methods):
        images.append(params.kubeflow.cuda_image)
    held = {
        name.rpartition("/")[2]
        for node in kubectl.nodes
        for image in node["status"].get("images", [])
        for name in image.get("names") or []
    }
    if lost := [image for image in images if "/" not in image and image not in held]:
        raise UserError(
            f"{lost[0]} names no registry, and no node has it. Put the names that `make images "
            "push REPOSITORY=…` prints under `kubeflow` in params.yaml."
        )
    return f"{', '.join(images)} (not pulled to try)"


def check_steps(kubectl: Kubectl, kubeflow: KubeflowSettings) -> str:
    needs = STEP_REQUESTS | {"ephemeral-storage": kubeflow.step_disk or "0"}
    return _find_node(kubectl, needs, None, "Add a node, or lower `kubeflow.step_disk`.")


def check_training(kubectl: Kubectl, pod: PodSettings) -> str:
    needs = {pod.gpu_type: str(pod.gpus), "cpu": f"{pod.cpus:g}", "memory": pod.memory}
    needs["ephemeral-storage"] = pod.disk or "0"
    remedy = (
        "Add a node and its GPUs' device plugin, or change `kubeflow.train` in params.yaml. "
        "If an autoscaler adds such nodes on demand, all is well."
    )
    return _find_node(kubectl, needs, pod.toleration if pod.gpus else None, remedy)


def _find_node(kubectl: Kubectl, needs: dict[str, str], toleration: str | None, remedy: str) -> str:
    by_node = {n["metadata"]["name"]: _obstacles(n, needs, toleration) for n in kubectl.nodes}
    nearest = sorted(by_node, key=lambda name: len(by_node[name]))[:MOST_NAMED]
    if fitting := [name for name in nearest if not by_node[name]]:
        return ", ".join(fitting)
    reasons = "".join(f" {name} {' and '.join(by_node[name])}." for name in nearest)
    raise UserError(f"No node can take the pod.{reasons} {remedy}")


def _obstacles(node: Any, needs: dict[str, str], toleration: str | None) -> list[str]:
    """Why a node can't take a pod even when it is empty."""
    has, conditions = node["status"].get("allocatable", {}), node["status"].get("conditions", [])
    obstacles = [
        f"has {has.get(resource, 'no')} {resource} for the {needed} asked"
        for resource, needed in needs.items()
        if parse_quantity(has.get(resource, 0)) < parse_quantity(needed)
    ]
    obstacles += [
        f"has the taint {taint['key']}:{taint['effect']}"
        for taint in node["spec"].get("taints", [])
        if taint["effect"] != "PreferNoSchedule"
        and (taint["key"], taint["effect"]) != (toleration, "NoSchedule")
    ]
    is_ready = any((own["type"], own["status"]) == ("Ready", "True") for own in conditions)
    if node["spec"].get("unschedulable") or not is_ready:
        obstacles.append("is cordoned or not ready")
    return obstacles
