"""All that a killed run needs in order to go on, in one file that is replaced atomically."""

from collections import defaultdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save

from weftscan.common.files import write_atomically
from weftscan.training.record import TrainingRecord


def weights_of(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.cpu().contiguous() for name, value in network.state_dict().items()}


class Checkpoint:
    def __init__(
        self, path: Path, network: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> None:
        self._path = path
        self._network = network
        self._optimizer = optimizer

    def save(self, record: TrainingRecord) -> None:
        tensors = {f"network/{name}": value for name, value in weights_of(self._network).items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": t.cpu().contiguous() for name, t in state.items()}
        write_atomically(self._path, save(tensors, {"record": record.model_dump_json()}))

    def restore(self) -> TrainingRecord | None:
        if not self._path.exists():
            return None
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in load_file(self._path).items():
            owner, name = key.split("/", 1)
            parts[owner][name] = value
        self._network.load_state_dict(parts.pop("network"))
        state = {int(index): moments for index, moments in parts.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        # Fused optimizers walk a weight and its moments in memory order, so the layouts must agree.
        for weight, moments in self._optimizer.state.items():
            for name, value in moments.items():
                if value.shape == weight.shape:
                    moments[name] = torch.empty_like(weight).copy_(value)
        with safe_open(self._path, "pt") as file:
            return TrainingRecord.model_validate_json(file.metadata()["record"])
