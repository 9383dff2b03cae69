"""Runs and schedules on a Kubeflow Pipelines server."""

import json
import os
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

    def submit(self, compiled: Path, arguments: dict[str, str]) -> str:
        run = self.client.run_pipeline(
            self._experiment(),
            f"weftscan at {arguments['ref']}",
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
        for job in older:
            self.client.delete_recurring_run(job.recurring_run_id)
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
        for job in jobs:
            self.client.delete_recurring_run(job.recurring_run_id)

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
        raise UserError(
            f"Kubeflow answered {error.status}: {json.dumps(str(error.body))[:300]}. In its "
            f"multi-user mode, give --namespace and set {TOKEN_VARIABLE}."
        ) from error
    except (HTTPError, TimeoutError) as error:
        raise UserError(f"Kubeflow can't be reached at {host}. Is its port forwarded?") from error
