"""A workspace's own MLflow store, wherever the workspace lies."""

import shutil

import pytest
from helpers import snapshot, write_text
from servers import free_port

from weftscan import UserError
from weftscan.registry.lock import create_model
from weftscan.registry.mlflow_plugin import local_artifacts
from weftscan.registry.store import URI_VARIABLE, Store
from weftscan.registry.tracking import former_experiments, open_experiment
from weftscan.registry.versions import RegisteredModel

AWKWARD = "ws 100%25 a?b#c"


def add_version(workspace, text):
    """Register a model that is one note, and give its run."""
    write_text(workspace / "note.txt", text)
    store = Store.of(workspace)
    with store.connect() as client:
        run = client.create_run(open_experiment(client, store, "a")).info
        client.log_artifact(run.run_id, str(workspace / "note.txt"), "model")
        create_model(client, "a")
        client.create_model_version("a", f"{run.artifact_uri}/model", run.run_id)
    return run


def notes(workspace, into):
    with Store.of(workspace).connect() as client:
        model = RegisteredModel(client, "a")
        return [model.download(v, "note.txt", into).read_text() for v in model.versions().values()]


def test_an_awkward_name_and_a_move(tmp_path, monkeypatch):
    run = add_version(tmp_path / AWKWARD, "first")
    assert add_version(tmp_path / AWKWARD, "second").experiment_id == run.experiment_id
    assert [path.name for path in tmp_path.iterdir()] == [AWKWARD]
    assert Store.of(tmp_path / AWKWARD).database == tmp_path / AWKWARD / "mlflow.db"

    moved = (tmp_path / AWKWARD).rename(tmp_path / "moved 50%")
    later = add_version(moved, "third")
    assert list(tmp_path.iterdir()) == [moved]
    assert later.artifact_uri == (moved / "mlartifacts" / later.run_id / "artifacts").as_uri()
    assert notes(moved, tmp_path / "read") == ["first", "second", "third"]
    with Store.of(moved).connect() as client:
        assert former_experiments(client, "a") == [run.experiment_id]
    monkeypatch.chdir(moved)  # where plain MLflow finds the database by itself
    expected = moved / "mlartifacts" / run.run_id / "artifacts"
    assert local_artifacts(run.artifact_uri).artifact_dir == str(expected)


def test_a_copy_writes_nothing_into_its_original_and_outlives_it(tmp_path):
    add_version(original := tmp_path / "original", "first")
    copy, before = shutil.copytree(original, tmp_path / "copy"), snapshot(original)
    add_version(copy, "second")
    assert snapshot(original) == before
    shutil.rmtree(original)
    assert notes(copy, tmp_path / "read") == ["first", "second"]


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


def test_a_server_that_does_not_answer_is_named_without_its_login(monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    host = f"127.0.0.1:{free_port()}"
    with (
        pytest.raises(UserError, match=f"^MLflow can't be reached at {host}. Is it up") as said,
        Store.at(f"http://ada:secret@{host}").connect() as client,
    ):
        client.search_experiments()
    assert "secret" not in str(said.value)
