"""Trials as DVC experiments. DVC's queue runs them, and its run cache shares their stages."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from dvc.api import DVCFileSystem

from weftscan.common.console import note
from weftscan.common.files import write_atomically
from weftscan.studies.bench import Bench
from weftscan.studies.records import FILES
from weftscan.studies.trials import Trial
from weftscan.studies.workers import Workers
from weftscan.workspace import git
from weftscan.workspace.stages import supervised

POLL_SECONDS = 0.5
FROM_A_STEP = re.compile(r"(augment|cluster|train|evaluate)\b[\w -]*:")
DVC_FAILURE = "ERROR: failed to reproduce"
NEVER_RAN = "DVC's queue did not finish it. See queue.log in .weftscan/studies."


class Ended(NamedTuple):
    """An experiment that has ended, with what it measured or else the reason why it failed."""

    key: str
    evaluated: Path | None  # a temporary folder, with the records' `FILES`
    failure: str = ""


@contextmanager
def experiments(
    bench: Bench, lock: IO[bytes], trials: Mapping[str, Trial], jobs: int
) -> Iterator[Iterator[Ended]]:
    """Queue the trials under their keys, to be given as they end. None outlives the block."""
    with supervised(lock) as stages:
        copy = bench.copy_for_queue(stages.folder / "queue")
        with copy.open() as repo:
            queue, logs = repo.experiments.celery_queue, {}
            for key, trial in trials.items():
                copy.use(trial.params)
                target = f"evaluate@{trial.method}"
                entry = repo.experiments.queue_one(queue, targets=[target], name=key)
                logs[key] = _Log(trial, entry.stash_rev)
            with (
                (bench.root / "queue.log").open("wb") as log,
                closing(Workers(copy, min(jobs, len(trials)), log, spares=len(trials))) as workers,
            ):
                yield _watch(copy, queue, logs, workers)


def _watch(bench: Bench, queue: Any, logs: dict[str, _Log], workers: Workers) -> Iterator[Ended]:
    while logs:
        time.sleep(POLL_SECONDS)
        if not all(queue.proc.get(log.queued_as) for log in logs.values()):  # some have not begun
            workers.replace_ended()
        deserted = workers.have_ended
        commits = _commits(bench)
        for key, log in list(logs.items()):
            if process := queue.proc.get(log.queued_as):
                log.follow(Path(process.stdout))
            if key in commits:
                yield Ended(key, _fetch(bench, commits[key], log.trial.method))
            elif process and process.returncode:
                yield Ended(key, None, log.failure())
            elif deserted:
                yield Ended(key, None, NEVER_RAN)
            else:
                continue
            del logs[key]


def _fetch(bench: Bench, commit: str, method: str) -> Path:
    """Copy what the records need of an experiment from DVC's cache."""
    out = bench.local / "evaluated" / commit
    files = DVCFileSystem(str(bench.root), rev=commit, skip_instance_cache=True)
    with files.repo:
        for name in FILES:
            content = files.read_bytes(f"outputs/evaluated/{method}/{name}")
            write_atomically(out / name, content, durable=False)
    return out


def _commits(bench: Bench) -> dict[str, str]:
    """The commits of the finished experiments, by name."""
    columns = "--format=%(refname:lstrip=-1) %(objectname)"
    listed = git.ask(bench.root, "for-each-ref", columns, "refs/exps") or ""
    return dict(line.split() for line in listed.splitlines())


class _Log:
    """What an experiment prints. The steps' own lines are passed on as they come."""

    def __init__(self, trial: Trial, queued_as: str) -> None:
        self.queued_as = queued_as
        self.trial = trial
        self._lines: list[str] = []

    def follow(self, path: Path) -> None:
        *lines, _unfinished = path.read_text(errors="replace").split("\n")
        for line in filter(FROM_A_STEP.match, lines[len(self._lines) :]):
            note(f"[{self.trial}] {line}")
        self._lines = lines

    def failure(self) -> str:
        """Print all that the failed stage said, and give its last words."""
        start = max((n for n, line in enumerate(self._lines) if line.startswith("> ")), default=-1)
        said = [line for line in self._lines[start + 1 :] if line and not FROM_A_STEP.match(line)]
        # DVC's line only repeats the command, unless the stage died without a word.
        said = [line for line in said if not line.startswith(DVC_FAILURE)] or said[:1]
        for line in said:
            note(f"[{self.trial}] {line}")
        return said[-1].removeprefix("weftscan: ") if said else NEVER_RAN
