"""The one training loop."""

import statistics
import time

import torch
from torch import nn

from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError
from weftscan.methods.common.interface import Batch, Network
from weftscan.training import mining
from weftscan.training.batches import Batches
from weftscan.training.checkpoint import Checkpoint
from weftscan.training.distributed import ProcessGroup
from weftscan.training.hardware import Hardware
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import has_reached, rate_share, steps_within

CURVE_STEPS = 20  # losses are averaged over this many
GRADIENT_LIMIT = 10.0
MOST_SKIPS_IN_A_ROW = 25


def fit(
    name: str,
    network: Network,
    optimizer: torch.optim.Optimizer,
    batches: Batches,
    miner: mining.Miner,
    checkpoint: Checkpoint,
    *,
    hardware: Hardware,
    processes: ProcessGroup,
    steps: int | None,
    minutes: float | None,
) -> TrainingRecord:
    """Train for `steps`, or else for as many as fit in `minutes`, from the checkpoint if any."""
    fresh = TrainingRecord(
        steps=steps, hardware=f"{processes.size} x {hardware}".removeprefix("1 x ")
    )
    record = checkpoint.restore(network, optimizer) or fresh
    if record.done:
        note(f"train {name}: resuming at step {record.done} of {record.steps}")
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    scaler = torch.GradScaler(hardware.device, enabled=hardware.precision == torch.float16)
    learner = processes.learner(network)
    stream = batches.stream(record, hardware, processes)
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    durations: list[float] = []
    recent: list[dict[str, float]] = []
    skips_in_a_row = 0

    network.train()
    with Progress(f"train {name}", record.done) as progress:
        while record.steps is None or record.done < record.steps:
            started = time.monotonic()
            if record.done in mining.mining_steps(record.steps):
                record.false_alarms += miner.search(network, record, hardware, processes)
                stream = batches.stream(record, hardware, processes)
            if has_reached(record.done, record.steps, network.settle_norms_at):
                for norm in norms:
                    norm.eval()
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * rate_share(record.done, record.steps)
            torch.manual_seed(hash((batches.seed, record.done, processes.rank)))  # for dropout
            losses = take_step(learner, next(stream), optimizer, scaler, hardware, processes)
            record.done += 1
            now = time.monotonic()
            record.seconds += now - started

            skips_in_a_row = 0 if losses else skips_in_a_row + 1
            if skips_in_a_row >= MOST_SKIPS_IN_A_ROW:
                raise UserError(
                    f"{name}'s loss is no longer finite at step {record.done}. "
                    "Lower its learning rate, or set train.precision to fp32."
                )
            if losses:
                recent.append(losses)
            else:
                record.skipped += 1
            if recent and (record.done % CURVE_STEPS == 0 or record.done == record.steps):
                means = {term: statistics.fmean(r[term] for r in recent) for term in recent[0]}
                record.curve.append({"step": record.done, "loss": sum(means.values()), **means})
                recent.clear()

            if record.steps is None:
                assert minutes is not None
                durations.append(now - started)
                fitting = steps_within(minutes * (1 - mining.TIME_SHARE), durations)
                record.steps = processes.gather(fitting)[0]
                if record.steps is None:
                    continue
                note(f"train {name}: {minutes:g} minutes are {record.steps} steps")
            if processes.is_main and (checkpoint.is_due or record.done == record.steps):
                checkpoint.save(network, optimizer, record)
            detail = f"loss {record.curve[-1]['loss']:.3f}" if record.curve else ""
            progress.update(record.done, record.steps, detail)
    return record


def take_step(
    learner: nn.Module,
    batch: Batch,
    optimizer: torch.optim.Optimizer,
    scaler: torch.GradScaler,
    hardware: Hardware,
    processes: ProcessGroup,
) -> dict[str, float] | None:
    """Learn from a batch and give its losses. If anything is not finite, change nothing."""
    statistics_before = [buffer.clone() for buffer in learner.buffers()]
    optimizer.zero_grad()
    with hardware.autocast():
        losses = learner(batch)
    terms = torch.stack(list(losses.values()))
    scaler.scale(terms.sum()).backward()
    scaler.unscale_(optimizer)
    gradient = nn.utils.clip_grad_norm_(learner.parameters(), GRADIENT_LIMIT, foreach=True)
    terms = processes.mean(terms)  # so that all skip a step, or none does
    finite = bool(terms.isfinite().all() & gradient.isfinite())
    if finite:
        scaler.step(optimizer)
    else:  # batch norm has already taken in this batch
        for buffer, before in zip(learner.buffers(), statistics_before, strict=True):
            buffer.copy_(before)
    scaler.update()
    return dict(zip(losses, terms.tolist(), strict=True)) if finite else None
