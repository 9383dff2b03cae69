"""What each task's pod gets. The names are those of infra/kubernetes/runner."""

from typing import Any, NamedTuple

from kfp import kubernetes

from weftscan.kubeflow.settings import PodSettings

ACCOUNT = CONFIG_MAP = SECRET = "weftscan"
GIT_SECRET = "weftscan-git"
USER = 10001  # as in the Containerfile
STEP_RETRIES = 2


class Service(NamedTuple):
    """The environment variables that hold a server's address and its login."""

    address: str
    keys: tuple[str, ...]


S3 = Service("AWS_ENDPOINT_URL", ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))
MLFLOW = Service("MLFLOW_TRACKING_URI", ("MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"))


def as_plain_step(task: Any, memory: str) -> Any:
    """Give a task the resources of a step that doesn't train."""
    task.set_cpu_request("1").set_memory_request("1Gi").set_memory_limit(memory)
    return _harden(task, STEP_RETRIES)


def as_training(task: Any, pod: PodSettings) -> Any:
    """Give a task its cores, memory, shared memory and GPUs for training."""
    # Libraries count the node's cores, and would start a thread for each.
    task.set_cpu_request(f"{pod.cpus:g}").set_env_variable(
        "OMP_NUM_THREADS", str(max(1, int(pod.cpus) // max(pod.gpus, 1)))
    )
    task.set_memory_request(pod.memory).set_memory_limit(pod.memory)
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", "Memory", pod.shared_memory)
    if pod.gpus:
        task.set_accelerator_type(pod.gpu_type).set_accelerator_limit(pod.gpus)  # it takes both
        if pod.toleration:
            kubernetes.add_toleration(task, pod.toleration, "Exists", effect="NoSchedule")
    return _harden(task, pod.retries)


def give_access(task: Any, *services: Service, git: bool = False) -> None:
    """Put these services' addresses and logins in a task's environment."""
    kubernetes.use_config_map_as_env(task, CONFIG_MAP, {s.address: s.address for s in services})
    kubernetes.use_secret_as_env(task, SECRET, {key: key for s in services for key in s.keys})
    if git:  # a public repository needs none
        login = {key: key for key in ("GIT_USERNAME", "GIT_PASSWORD")}
        kubernetes.use_secret_as_env(task, GIT_SECRET, login, optional=True)


def _harden(task: Any, retries: int) -> Any:
    """Run a task as a plain user, with retries. Kubeflow adds the rest of `restricted`."""
    kubernetes.set_security_context(task, USER, USER, run_as_non_root=True)
    kubernetes.empty_dir_mount(task, "scratch", "/scratch")
    return task.set_retry(retries, backoff_duration="30s", backoff_factor=2)
