"""A whole station but for its web server: the archive, the models, the line and their threads."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from weftscan.common.console import note
from weftscan.common.errors import UserError
from weftscan.jobs.export import carried_rules
from weftscan.rolls.settings import GradeSettings
from weftscan.station.errors import Conflict
from weftscan.station.live.line import Line
from weftscan.station.live.status import status_of
from weftscan.station.models import Models
from weftscan.station.setup import Setup
from weftscan.station.store.archive import Archive
from weftscan.station.styles.learning import Learning
from weftscan.workspace.edits import rules_of

CHORES_S = 1.0
MODELS_S, MODELS_MID_ROLL_S = 2.0, 15.0  # between looks for a new model
MODEL_PATIENCE_S = 10  # a registry that doesn't answer must not hold up the next roll


class Station:
    """It inspects while it is entered. If a thread fails, it is over, and `failure` says why."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.failure: BaseException | None = None
        self.is_over = threading.Event()
        _refuse_own_pictures(setup)
        with ExitStack() as on_failure:
            self.archive = Archive(setup.data, setup.settings.disk_gb)
            on_failure.callback(self.archive.close)
            copies = setup.data / "models"
            self.models = Models(
                setup.model, setup.workspace, copies, self._rules, setup.device, setup.style
            )
            self.line = Line(setup, self.archive, self.models)
            on_failure.pop_all()
        self.archive.cap.measure()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._threads = [self._spawn(self.line.run), self._spawn(self._do_chores)]
        self._spawn(self._watch_models)  # it is never waited for, as it may wait for a registry
        return self

    def __exit__(self, *_: object) -> None:
        self.is_over.set()
        self.line.stop()
        for thread in self._threads:
            thread.join()
        if not self.failure:
            self._save_corrections()
        self.archive.close()

    def status(self) -> dict[str, Any]:
        return status_of(self.line, self.archive, self.models)

    def look_for_model(self) -> None:
        """Make sure that a model which has just arrived is there for the next roll."""
        if not self.models.is_out_of_reach:  # cloth that passes during the wait joins the old roll
            self._spawn(self.models.look).join(MODEL_PATIENCE_S)

    def learn(self, style: str, metres: float, replace: bool) -> None:
        busy = self.line.learning
        if busy and busy.state in ("collecting", "fitting"):
            raise Conflict(f"The station is still learning {busy.style}.")
        camera, data = self.setup.cameras[0], self.setup.data
        self.line.learning = Learning(style, metres, replace, self.models, camera, data)

    def dismiss_learning(self) -> None:
        if (busy := self.line.learning) and busy.state == "fitting":
            raise Conflict(f"{busy.style} is nearly learnt, and can't be cancelled now.")
        self.line.learning = None

    def release_stop(self, by: str) -> None:
        stop, roll = self.line.signals.stop, self.archive.rolls.running()
        self.line.signals.release()
        if stop and roll:
            self.archive.history(roll).add(by, "release", f"Released the stop: {stop.why}")

    def _rules(self, bundle: Path) -> GradeSettings:
        workspace = self.setup.workspace
        return rules_of(workspace, [*carried_rules(bundle, workspace), *self.setup.changes])

    def _spawn(self, work: Callable[[], None]) -> threading.Thread:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:  # the command raises it, and its service starts anew
                self.failure = self.failure or error
                self.is_over.set()

        thread = threading.Thread(target=guarded, name=work.__name__, daemon=True)
        thread.start()
        return thread

    def _do_chores(self) -> None:
        while not self.is_over.wait(CHORES_S):
            self._save_corrections()
            self.archive.cap.make_room()

    def _save_corrections(self) -> None:
        """A failure here loses nothing, as the reviews are in the database. It is tried again."""
        try:
            self.archive.save_corrections()
            self.archive.warning = None
        except (UserError, OSError) as error:
            if not self.archive.warning:
                note(f"station: {error}")
            self.archive.warning = f"Reviews are kept, but can't be saved for the next run: {error}"

    def _watch_models(self) -> None:
        looked_at = time.monotonic()
        while not self.is_over.wait(MODELS_S):
            if not self.line.running or time.monotonic() > looked_at + MODELS_MID_ROLL_S:
                self.models.look()
                looked_at = time.monotonic()


def _refuse_own_pictures(setup: Setup) -> None:
    for source in setup.sources:
        with suppress(OSError):  # a stream's address may be no path at all
            if Path(source).is_dir() and setup.data.resolve().is_relative_to(
                Path(source).resolve()
            ):
                raise UserError(
                    f"{setup.data} lies in {source}, so the station would inspect its own "
                    "pictures. Name a folder outside it with --data."
                )
