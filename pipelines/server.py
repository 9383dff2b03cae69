"""Runs and schedules on a Kubeflow Pipelines server."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kfp
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from pipelines.pods import ACCOUNT
from weftscan import UserError

EXPERIMENT = "weftscan"
TOKEN_VARIABLE = "KUBEFLOW_TOKEN"


@dataclass(frozen=True)
class Server:
    """weftscan's runs and schedules in one namespace."""

    client: Any
    namespace: str | None

    def submit(self, compiled: Path, arguments: dict[str, str], title: str = "weftscan") -> str:
        run = self.client.run_pipeline(
            self._experiment(),
            f"{title} at {arguments['ref']}",
            str(compiled),
            arguments,
            service_account=ACCOUNT,
        )
        return str(run.run_id)

    def schedule(self, name: str, cron: str, compiled: Path, arguments: dict[str, str]) -> str:
        """Add a schedule, then remove the old one of its name, which a failure thus keeps."""
        older = [job for job in self.schedules() if job.display_name == name]
        created = self.client.create_recurring_run(
            self._experiment(),
            name,
            cron_expression=cron,
            no_catchup=True,
            max_concurrency=1,
            params=arguments,
            pipeline_package_path=str(compiled),  # by id, it would lose which steps are uncached
            service_account=ACCOUNT,
            namespace=self.namespace,
        )
        self._delete(older)
        return str(created.recurring_run_id)

    def schedules(self) -> list[Any]:
        """The schedules in weftscan's experiment."""
        jobs: list[Any] = []
        token, experiment = "", self._experiment()
        while True:
            page = self.client.list_recurring_runs(
                token, experiment_id=experiment, namespace=self.namespace
            )
            jobs += page.recurring_runs or []
            if not (token := page.next_page_token):
                return jobs

    def remove(self, name: str) -> None:
        jobs = [job for job in self.schedules() if job.display_name == name]
        if not jobs:
            raise UserError(f"There is no schedule `{name}`. `list` shows those there are.")
        self._delete(jobs)

    def health(self) -> dict[str, Any]:
        """What the server says of itself. The client's own model of it drops the version."""
        answer = self.client.healthzs.healthz_service_get_healthz(_preload_content=False)
        return dict(json.loads(answer.data))

    def _delete(self, jobs: list[Any]) -> None:
        """Delete schedules, but not their runs: by default one that is training would be killed."""
        for job in jobs:
            self.client.recurring_runs.recurring_run_service_delete_recurring_run(
                job.recurring_run_id, propagation_policy="ORPHAN"
            )

    def _experiment(self) -> str:
        found = self.client.create_experiment(EXPERIMENT, namespace=self.namespace)
        return str(found.experiment_id)


@contextmanager
def connect(host: str, namespace: str | None) -> Iterator[Server]:
    try:
        # The client prints links to its pages, and standard output is for results.
        with warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
            token = os.environ.get(TOKEN_VARIABLE)
            yield Server(kfp.Client(host, existing_token=token), namespace)
    except ApiException as error:
        answer = json.dumps(str(error.body))[:300]
        raise UserError(f"Kubeflow answered {error.status}: {answer}. {_remedy(error)}") from error
    except (HTTPError, TimeoutError) as error:
        raise UserError(f"Kubeflow can't be reached at {host}. Is its port forwarded?") from error


def _remedy(error: Any) -> str:
    if re.search("service ?account", str(error.body), re.IGNORECASE):
        return (
            f"It must allow the account `{ACCOUNT}`, and in its multi-user mode you need the right "
            "to use that. `python -m pipelines check` gives the commands."
        )
    if error.status in (401, 403) or "namespace" in str(error.body).lower():
        return f"In its multi-user mode, give --namespace and set {TOKEN_VARIABLE}."
    return "`python -m pipelines check` lists what the cluster lacks."
