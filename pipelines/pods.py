"""What each task's pod gets. The names are those of infra/kubernetes/runner."""

from typing import Any, NamedTuple

from kfp import kubernetes

from weftscan.common.storage import OWN_PREFIX
from weftscan.kubeflow.settings import KubeflowSettings, PodSettings

ACCOUNT = CONFIG_MAP = SECRET = "weftscan"
GIT_SECRET, GIT_KEYS = "weftscan-git", ("GIT_USERNAME", "GIT_PASSWORD")
USER = 10001  # as in the Containerfile
STEP_RETRIES = 2
STEP_REQUESTS = {"cpu": "1", "memory": "1Gi"}  # it may take more, up to its limits


class Service(NamedTuple):
    """The keys of a server's address in the config map, and of its login in the secret."""

    address: str
    keys: tuple[str, ...]
    prefix: str = ""  # before each key, in a pod's environment


S3 = Service("AWS_ENDPOINT_URL", ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), OWN_PREFIX)
MLFLOW = Service("MLFLOW_TRACKING_URI", ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"))


def as_plain_step(task: Any, kubeflow: KubeflowSettings) -> Any:
    """Give a task the resources of a step that doesn't train."""
    task.set_cpu_request(STEP_REQUESTS["cpu"]).set_memory_request(STEP_REQUESTS["memory"])
    task.set_memory_limit(kubeflow.step_memory)
    _limit_cores(task, kubeflow.step_cpus)
    _request_disk(task, kubeflow.step_disk)
    return _harden(task, STEP_RETRIES)


def as_training(task: Any, pod: PodSettings) -> Any:
    """Give a task its cores, memory, shared memory, disk and GPUs for training."""
    task.set_cpu_request(f"{pod.cpus:g}").set_memory_request(pod.memory)
    task.set_memory_limit(pod.memory)
    _limit_cores(task, pod.cpus, processes=max(pod.gpus, 1))
    _request_disk(task, pod.disk)
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", "Memory", pod.shared_memory)
    if pod.gpus:
        task.set_accelerator_type(pod.gpu_type).set_accelerator_limit(pod.gpus)  # it takes both
        if pod.toleration:
            kubernetes.add_toleration(task, pod.toleration, "Exists", effect="NoSchedule")
    return _harden(task, pod.retries)


def give_access(task: Any, *services: Service, git: bool = False) -> None:
    """Put these services' addresses and logins in a task's environment."""
    addresses = {s.address: s.prefix + s.address for s in services}
    logins = {key: s.prefix + key for s in services for key in s.keys}
    kubernetes.use_config_map_as_env(task, CONFIG_MAP, addresses)
    kubernetes.use_secret_as_env(task, SECRET, logins)
    if git:  # a public repository needs none
        kubernetes.use_secret_as_env(task, GIT_SECRET, {k: k for k in GIT_KEYS}, optional=True)


def _limit_cores(task: Any, cpus: float, processes: int = 1) -> None:
    """Set the quota that weftscan sizes its threads by. OpenMP counts the node's cores instead."""
    task.set_cpu_limit(f"{cpus:g}")
    task.set_env_variable("OMP_NUM_THREADS", str(max(1, int(cpus) // processes)))


def _request_disk(task: Any, size: str | None) -> None:
    """Reserve room on the node for the task's copies of the data.

    Kubeflow can request it only for an init container, whose request counts for the whole pod.
    """
    if not size:
        return
    little = {"cpu": "100m", "memory": "32Mi"}  # a namespace with a quota requires both
    kubernetes.add_init_container(
        task,
        "reserve-disk",
        task.container_spec.image,
        command=["true"],
        resource_requests=little | {"ephemeral-storage": size},
        resource_limits=little,
    )


def _harden(task: Any, retries: int) -> Any:
    """Run a task as a plain user, with retries. Kubeflow adds the rest of `restricted`."""
    kubernetes.set_security_context(task, USER, USER, run_as_non_root=True)
    kubernetes.empty_dir_mount(task, "scratch", "/scratch")
    # By default a pod that was pre-empted or ran out of memory is not retried, and a retry is
    # killed an hour after the first attempt began.
    return task.set_retry(
        retries, backoff_duration="30s", backoff_max_duration="1w", policy="Always"
    )
