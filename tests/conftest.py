import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from helpers import ingest_settings
from hypothesis import settings
from playwright.sync_api import sync_playwright
from servers import mlflow_with_s3

from weftscan.data.dataset import Dataset
from weftscan.params import load_params
from weftscan.steps.augment import augment
from weftscan.steps.cluster import cluster
from weftscan.steps.ingest import ingest
from weftscan.steps.sample import sample

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

os.environ.pop("MLFLOW_TRACKING_URI", None)  # never touch the developer's own registry
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # the workers already fill the cores


@dataclass
class Prepared:
    data: Path
    dataset: Path
    augmented: Path
    priors: Path


@pytest.fixture(scope="session")
def params():
    return load_params()


@pytest.fixture(scope="session")
def prepared(tmp_path_factory, params):
    """Generated cloth, through every step before training."""
    root = tmp_path_factory.mktemp("prepared")
    made = Prepared(*(root / name for name in ("data", "dataset", "augmented", "priors")))
    sample(made.data, 45, seed=0)
    ingest(made.data, made.dataset, params.ingest, 0)
    augment(made.dataset, made.augmented, params.augment, 0)
    cluster(made.dataset, made.priors, params.cluster, 0)
    return made


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with mlflow_with_s3(tmp_path_factory.mktemp("servers")) as started:
        yield started


@pytest.fixture(scope="session")
def chromium():
    """The browser's path. Without one, its tests are skipped, but not in CI."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH")
    return path


@pytest.fixture
def open_page(chromium):
    """Opens a file in headless Chromium, and fails if the page asks for anything outside it."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        asked = []
        page.on("request", lambda request: asked.append(request.url))

        def open_file(path):
            page.goto(path.as_uri())
            return page

        yield open_file
    assert len([url for url in asked if not url.startswith("data:")]) == 1


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def read(data, tmp_path):
    def read(*folders, **changes):
        summary = ingest(folders or data, tmp_path / "out", ingest_settings(**changes), 0)
        return summary, {record.name: record for record in Dataset(tmp_path / "out").records}

    return read
