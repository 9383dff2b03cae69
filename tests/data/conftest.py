import pytest
from helpers import ingest_settings

from weftscan.data.dataset import Dataset
from weftscan.steps.ingest import ingest


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my data"


@pytest.fixture
def read(data, tmp_path):
    def read(*folders, **changes):
        summary = ingest(folders or data, tmp_path / "out", ingest_settings(**changes), 0)
        return summary, {record.name: record for record in Dataset(tmp_path / "out").records}

    return read
