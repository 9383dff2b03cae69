"""A workspace's own MLflow store, wherever the workspace lies."""

import pytest
from helpers import write_text

from weftscan.registry.mlflow_plugin import local_artifacts
from weftscan.registry.store import URI_VARIABLE, Store

AWKWARD = "ws 100%25 a?b#c"


def test_an_awkward_name_and_a_move(tmp_path, monkeypatch):
    write_text(tmp_path / AWKWARD / "note.txt", "kept")
    store = Store.of(tmp_path / AWKWARD)
    with store.connect() as client:
        experiment = client.create_experiment("a", store.artifacts.as_uri(), {"weftscan": "true"})
        run = client.create_run(experiment).info
        client.log_artifact(run.run_id, str(tmp_path / AWKWARD / "note.txt"))
    assert [path.name for path in tmp_path.iterdir()] == [AWKWARD]
    assert store.database == tmp_path / AWKWARD / "mlflow.db"

    moved = (tmp_path / AWKWARD).rename(tmp_path / "moved 50%")
    expected = moved / "mlartifacts" / run.run_id / "artifacts"
    assert local_artifacts(run.artifact_uri, Store.of(moved).uri).artifact_dir == str(expected)
    monkeypatch.chdir(moved)  # where plain MLflow finds the database by itself
    assert local_artifacts(run.artifact_uri).artifact_dir == str(expected)
    with Store.of(moved).connect() as client:
        assert client.get_run(run.run_id).info.artifact_uri == expected.as_uri()


@pytest.mark.parametrize("options", ["", "?timeout=30"])
def test_a_relative_database_keeps_its_meaning_in_another_folder(tmp_path, monkeypatch, options):
    (tmp_path / AWKWARD).mkdir()
    monkeypatch.chdir(tmp_path / AWKWARD)
    monkeypatch.setenv(URI_VARIABLE, f"sqlite:///mine.db{options}")
    monkeypatch.setenv(URI_VARIABLE, Store.of(tmp_path).uri)
    monkeypatch.chdir(tmp_path)
    assert Store.of(tmp_path).database == tmp_path / AWKWARD / "mine.db"
    assert Store.of(tmp_path).uri.endswith(f"mine.db{options}")


def test_a_database_whose_making_is_cut_short_is_not_left_behind(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("alembic.command.upgrade", interrupt)  # after the first tables
    with pytest.raises(KeyboardInterrupt), Store.of(tmp_path).connect():
        pass
    assert not list(tmp_path.iterdir())
