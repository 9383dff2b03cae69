"""The one training loop. Timing, mining and checkpoints happen between its steps."""

import statistics
from collections.abc import Callable, Sequence

import torch
from torch import nn

from weftscan.common.errors import UserError
from weftscan.methods.common.interface import GRADIENT_LIMIT, Batch, Objective
from weftscan.training.batches import Batches
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import progress, rate_share

CURVE_STEPS = 20  # losses are averaged over this many
MOST_SKIPS_IN_A_ROW = 25


def fit(
    objective: Objective,
    optimizer: torch.optim.Optimizer,
    batches: Batches,
    record: TrainingRecord,
    *,
    hardware: Hardware,
    processes: ProcessGroup,
    after_step: Sequence[Callable[[TrainingRecord], None]],
    gradient_limit: float,
    anneals: bool,
) -> None:
    """Minimise the objective, from where `record` stands until it is finished."""
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    scaler = torch.GradScaler(hardware.device, enabled=hardware.precision == torch.float16)
    replica = processes.replicate(objective.train())
    norms = [layer for layer in objective.modules() if isinstance(layer, nn.BatchNorm2d)]
    log = _LossLog(record)

    for number, batch in batches.stream(record, hardware, processes):
        if progress(record.done, record.plan) >= objective.network.settle_norms_at:
            for norm in norms:
                norm.eval()
        for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = peak * rate_share(record.done, record.plan, anneals)
        torch.manual_seed(hash((batches.seed, number)))  # for dropout
        losses = take_step(
            replica, batch, record.done, optimizer, scaler, hardware, processes, gradient_limit
        )
        record.done += 1
        log.add(losses)
        for callback in after_step:
            callback(record)


def take_step(
    objective: nn.Module,
    batch: Batch | None,
    step: int,
    optimizer: torch.optim.Optimizer,
    scaler: torch.GradScaler,
    hardware: Hardware,
    processes: ProcessGroup,
    gradient_limit: float = GRADIENT_LIMIT,
) -> dict[str, float] | None:
    """Learn from a batch and give its losses. If anything is not finite, change nothing."""
    buffers = list(objective.buffers())
    statistics_before = [buffer.clone() for buffer in buffers]
    optimizer.zero_grad()
    with hardware.autocast():
        losses = objective(batch, step)
    terms = torch.stack(list(losses.values()))
    scaler.scale(terms.sum()).backward()
    scaler.unscale_(optimizer)
    gradient = nn.utils.clip_grad_norm_(objective.parameters(), gradient_limit, foreach=True)
    terms = processes.mean(terms)  # so that all skip a step, or none does
    finite = bool(terms.isfinite().all() & gradient.isfinite())
    if finite:
        scaler.step(optimizer)
    else:  # batch norm has already taken in this batch
        for buffer, before in zip(buffers, statistics_before, strict=True):
            buffer.copy_(before)
    scaler.update()
    return dict(zip(losses, terms.tolist(), strict=True)) if finite else None


class _LossLog:
    """Averages the steps' losses into the record's curve, and stops a run that has diverged."""

    def __init__(self, record: TrainingRecord) -> None:
        self._record = record
        self._recent: list[dict[str, float]] = []
        self._skips_in_a_row = 0

    def add(self, losses: dict[str, float] | None) -> None:
        record, recent = self._record, self._recent
        if losses:
            recent.append(losses)
            self._skips_in_a_row = 0
        else:
            record.skipped += 1
            self._skips_in_a_row += 1
        if self._skips_in_a_row >= MOST_SKIPS_IN_A_ROW:
            raise UserError(
                f"The loss is no longer finite at step {record.done}. "
                "Lower the method's learning rate, or set train.precision to fp32."
            )
        if recent and (record.done % CURVE_STEPS == 0 or record.is_finished):
            means = {term: statistics.fmean(step[term] for step in recent) for term in recent[0]}
            record.curve.append({"step": record.done, "loss": sum(means.values()), **means})
            recent.clear()
