"""The one training loop."""

import statistics
import time
from pathlib import Path

import torch

from weftscan.common.console import Progress, note
from weftscan.common.errors import UserError
from weftscan.methods.common.interface import Batch, Network
from weftscan.training import mining
from weftscan.training.batches import Batches
from weftscan.training.checkpoint import Checkpoint
from weftscan.training.hardware import Hardware
from weftscan.training.record import TrainingRecord
from weftscan.training.schedule import has_reached, rate_share, steps_within

CHECKPOINT_SECONDS = 20
CURVE_STEPS = 20  # losses are averaged over this many
GRADIENT_LIMIT = 10.0
MOST_SKIPS_IN_A_ROW = 25


def fit(
    name: str,
    network: Network,
    optimizer: torch.optim.Optimizer,
    batches: Batches,
    hardware: Hardware,
    checkpoint_path: Path,
    *,
    steps: int | None,
    minutes: float | None,
) -> TrainingRecord:
    """Train for `steps`, or else for as many as fit in `minutes`, from the checkpoint if any."""
    checkpoint = Checkpoint(checkpoint_path, network, optimizer)
    record = checkpoint.restore() or TrainingRecord(steps=steps, hardware=str(hardware))
    if record.done:
        note(f"train {name}: resuming at step {record.done} of {record.steps}")
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    scaler = torch.GradScaler(hardware.device, enabled=hardware.precision == torch.float16)
    stream = batches.stream(record, hardware)
    norms = [layer for layer in network.modules() if isinstance(layer, torch.nn.BatchNorm2d)]
    durations: list[float] = []
    recent: list[dict[str, float]] = []
    skips_in_a_row = 0
    saved_at = time.monotonic()

    network.train()
    with Progress(f"train {name}", record.done) as progress:
        while record.steps is None or record.done < record.steps:
            started = time.monotonic()
            if record.done in mining.mining_steps(record.steps):
                batches.mine(network, record, hardware)
                stream = batches.stream(record, hardware)
            if has_reached(record.done, record.steps, network.settle_norms_at):
                for norm in norms:
                    norm.eval()
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * rate_share(record.done, record.steps)
            torch.manual_seed(hash((batches.seed, record.done)))  # for dropout and sampling
            losses = take_step(network, next(stream), optimizer, scaler, hardware)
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
                record.steps = steps_within(minutes * (1 - mining.TIME_SHARE), durations)
                if record.steps:
                    note(f"train {name}: {minutes:g} minutes are {record.steps} steps")
                    checkpoint.save(record)
                continue
            if now - saved_at > CHECKPOINT_SECONDS or record.done == record.steps:
                checkpoint.save(record)
                saved_at = now
            detail = f"loss {record.curve[-1]['loss']:.3f}" if record.curve else ""
            progress.update(record.done, record.steps, detail)
    return record


def take_step(
    network: Network,
    batch: Batch,
    optimizer: torch.optim.Optimizer,
    scaler: torch.GradScaler,
    hardware: Hardware,
) -> dict[str, float] | None:
    """Learn from a batch and give its losses. If anything is not finite, change nothing."""
    statistics_before = [buffer.clone() for buffer in network.buffers()]
    optimizer.zero_grad()
    with hardware.autocast():
        losses = network.losses(batch)
    total = torch.stack(list(losses.values())).sum()
    scaler.scale(total).backward()
    scaler.unscale_(optimizer)
    gradient = torch.nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_LIMIT, foreach=True)
    finite = bool(total.isfinite() & gradient.isfinite())
    if finite:
        scaler.step(optimizer)
    else:  # batch norm has already taken in this batch
        for buffer, before in zip(network.buffers(), statistics_before, strict=True):
            buffer.copy_(before)
    scaler.update()
    return {term: value.item() for term, value in losses.items()} if finite else None
