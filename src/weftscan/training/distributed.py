"""The processes that `torchrun` started to train one network together, by DDP."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as distributed
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from weftscan.common.errors import UserError


@dataclass(frozen=True)
class ProcessGroup:
    """This process's place among them. Without `torchrun` it is the only one."""

    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Whether this is the process that writes, and whose clock counts."""
        return self.rank == 0

    def gather[Value](self, own: Value) -> list[Value]:
        """Every process's value, the main one's first."""
        if self.size == 1:
            return [own]
        values: list[Any] = [None] * self.size
        distributed.all_gather_object(values, own)
        return values

    def mean(self, own: Tensor) -> Tensor:
        total = own.detach().clone()
        if self.size > 1:
            distributed.all_reduce(total)
        return total / self.size

    def replicate(self, objective: nn.Module) -> nn.Module:
        """Wrap the objective so that its gradients are averaged over the processes."""
        if self.size == 1:
            return objective
        # A head gets no gradient from a batch that has nothing for it.
        return DistributedDataParallel(objective, find_unused_parameters=True)


@contextmanager
def join_process_group(device: str) -> Iterator[ProcessGroup]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ProcessGroup()
        return
    if device == "cuda":
        wanted, present = int(os.environ["LOCAL_WORLD_SIZE"]), torch.cuda.device_count()
        if present < wanted:
            raise UserError(f"Training asks for {wanted} GPUs, but sees {present}. Ask for fewer.")
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if device == "cuda" else "gloo")
    try:
        processes = ProcessGroup(distributed.get_rank(), distributed.get_world_size())
        with nullcontext() if processes.is_main else redirect_stderr(io.StringIO()):
            yield processes
    finally:
        distributed.destroy_process_group()
