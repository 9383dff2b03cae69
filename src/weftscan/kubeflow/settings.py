"""The `kubeflow` section of params.yaml."""

from typing import Annotated, Any

from pydantic import Field, PositiveFloat, field_validator

from weftscan.common.settings import Section

Quantity = Annotated[str, Field(pattern=r"^\d+(Mi|Gi)$")]


class PodSettings(Section):
    """The resources of a pod that trains."""

    gpus: Annotated[int, Field(ge=0)]
    gpu_type: str
    toleration: str | None
    cpus: PositiveFloat
    memory: Quantity
    shared_memory: Quantity
    disk: Quantity | None
    retries: Annotated[int, Field(ge=0)]


class KubeflowSettings(Section):
    """The images, storage and resources that the pipeline is compiled with."""

    cpu_image: str
    cuda_image: str
    storage: Annotated[str, Field(pattern=r"^s3://[^/]")]
    step_cpus: Annotated[float, Field(ge=1)]
    step_memory: Quantity
    step_disk: Quantity | None
    train: PodSettings
    by_method: dict[str, dict[str, Any]]

    @field_validator("cpu_image", "cuda_image")
    @classmethod
    def _refuse_moving_tags(cls, image: str) -> str:
        if ":" not in image.rpartition("/")[2] or image.endswith(":latest"):
            raise ValueError("give a tag that never moves, as Kubeflow caches by the image's name")
        return image
