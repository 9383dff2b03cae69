"""All that a killed run needs in order to go on, in one file that is replaced atomically."""

import time
from collections import defaultdict

import torch
from safetensors.torch import load, save

from weftscan.common.storage import Storage
from weftscan.training.record import TrainingRecord

LEAST_SECONDS = 20.0  # between checkpoints
TIME_SHARE = 0.03  # of a run, at most, goes to writing them: a large network's upload is slow


def weights_of(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: value.cpu().contiguous() for name, value in network.state_dict().items()}


class Checkpoint:
    """A run's weights, optimizer state and record, kept under a key."""

    def __init__(
        self, storage: Storage, key: str, network: torch.nn.Module, optimizer: torch.optim.Optimizer
    ) -> None:
        self._storage, self._network, self._optimizer = storage, network, optimizer
        self._name = f"{key}.safetensors"
        self._due_at = 0.0

    def after_step(self, record: TrainingRecord) -> None:
        """Save now and then, once the run's length is settled, and at its end."""
        if record.is_finished or (record.steps and time.monotonic() >= self._due_at):
            self.save(record)

    def save(self, record: TrainingRecord) -> None:
        network, optimizer, started = self._network, self._optimizer, time.monotonic()
        tensors = {f"network/{name}": value for name, value in weights_of(network).items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": t.cpu().contiguous() for name, t in state.items()}
        text = bytearray(record.model_dump_json().encode())
        tensors["record"] = torch.frombuffer(text, dtype=torch.uint8)
        self._storage.write(self._name, save(tensors))
        now = time.monotonic()
        self._due_at = now + max(LEAST_SECONDS, (now - started) / TIME_SHARE)

    def restore(self) -> TrainingRecord | None:
        """Load what was saved into the network and the optimizer, if anything was."""
        network, optimizer = self._network, self._optimizer
        content = self._storage.read(self._name)
        if content is None:
            return None
        tensors = load(content)
        record = TrainingRecord.model_validate_json(tensors.pop("record").numpy().tobytes())
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            owner, name = key.split("/", 1)
            parts[owner][name] = value
        network.load_state_dict(parts.pop("network"))
        state = {int(index): moments for index, moments in parts.items()}
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        # Fused optimizers walk a weight and its moments in memory order, so the layouts must agree.
        for weight, moments in optimizer.state.items():
            for name, value in moments.items():
                if value.shape == weight.shape:
                    moments[name] = torch.empty_like(weight).copy_(value)
        return record

    def remove(self) -> None:
        self._storage.remove(self._name)
