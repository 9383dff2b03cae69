"""What the pods of a study need: its plan, as one string, and a page from the trials so far."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from weftscan.common.errors import UserError
from weftscan.common.storage import open_storage
from weftscan.kubeflow.earlier_splits import pin_splits
from weftscan.kubeflow.revision import OF_THE_MACHINE, read_revision, stage_settings
from weftscan.params import Params, parse_params
from weftscan.registry.registration import studies_name
from weftscan.registry.rights import require_rights
from weftscan.registry.store import Store
from weftscan.studies.definition import Study
from weftscan.studies.records import Records
from weftscan.studies.report import PAGE, Results
from weftscan.studies.trials import Trial, keeps_the_split, plan_trials
from weftscan.workspace.edits import Changes, with_changes

NO_SPLITS = "splits/none.csv"  # is never written, so the study's own settings deal the images
NOT_FOR_PODS = ("data", *(f"train.{name}" for name in OF_THE_MACHINE))


class Parameter(BaseModel):
    """What passes from task to task as one string."""

    def as_text(self) -> str:
        """JSON without `{{`, which Kubeflow would take for one of its placeholders."""
        return self.model_dump_json(by_alias=True).replace("{{", r"\u007b\u007b")


class Request(Parameter):
    """A study as it is submitted, with the changes that its flags ask for."""

    name: str
    study: Study
    preset: Changes
    flags: Changes

    def trials(self, params: Params) -> list[Trial]:
        """The trials, if these are the workspace's settings."""
        variants = self.study.variants.values()
        for changes in (self.study.changes, self.flags, *(one.changes for one in variants)):
            if ignored := [key for key in changes if key in NOT_FOR_PODS]:
                raise UserError(
                    f"{self.name}: pods would ignore `{ignored[0]}`. Remove it: they have the git "
                    "ref's data, the `kubeflow` section's hardware and their image's weights."
                )
        base = with_changes(params, self.preset, "--preset")
        return plan_trials(self.study, self.name, base, self.flags)

    def resolve(self, repository: str, ref: str, storage: str, image: str) -> tuple[str, ...]:
        """The plan, and for `ingest` the data's version, the splits to keep and the settings."""
        revision = read_revision(repository, ref)
        params = self.trials(revision.params)[0].params
        keeps = keeps_the_split(revision.params, params)
        require_rights(Store.server(), studies_name(params.registration.name))  # before training
        plan = Plan(request=self, params=revision.params.as_written(), data=revision.data.md5)
        return (
            plan.as_text(),
            revision.data.model_dump_json(),
            pin_splits(revision, storage, image) if keeps else NO_SPLITS,
            stage_settings(params, "ingest"),
        )

    def folder(self, storage: str) -> str:
        """Where the page and the CSV file go."""
        return f"{storage.rstrip('/')}/studies/{self.name}"


class Plan(Parameter):
    """A request, with the settings and the data's hash that its git ref had."""

    request: Request
    params: dict[str, Any]
    data: str

    def trials(self) -> list[Trial]:
        return self.request.trials(parse_params(self.params, "params.yaml"))

    def record(self, number: int, dataset_id: str, evaluated: Path, storage: str) -> bytes:
        """Log one trial, store the results of all that have finished, and give their page."""
        trials = [(trial.key(dataset_id), trial) for trial in self.trials()]
        results = Results(self.request.study, f"the data's version {self.data[:8]}", trials, {})
        (key, trial), shelf = trials[number], open_storage(self.request.folder(storage))
        with Store.server().connect() as client:
            records = Records(client, Store.server(), trial.params.registration.name)
            if not records.find([key]):
                records.add(key, trial, evaluated, self.request.name)
            # Until there are no more, or a slow pod would write over a fuller page.
            while more := records.find(results.unfinished):
                results.outcomes |= more
                for name, content in results.files().items():
                    shelf.write(name, content)
        return results.files()[PAGE]
