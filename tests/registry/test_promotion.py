"""Promotion in a real registry: SQLite always, and a server with logins in `make test-servers`."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from uuid import uuid4

import pytest
from mlflow.store.model_registry.sqlalchemy_store import SqlAlchemyStore

from weftscan import UserError
from weftscan.evaluation.verdict import Check, Verdict
from weftscan.registry import lock
from weftscan.registry.promotion import challenge, promote, roll_back
from weftscan.registry.store import Store
from weftscan.registry.versions import RegisteredModel


@pytest.fixture(
    scope="module", params=["sqlite", pytest.param("server", marks=pytest.mark.servers)]
)
def client(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "server":
            for key, value in request.getfixturevalue("stack").env("pipeline").items():
                patch.setenv(key, value)
        with Store.of(tmp_path_factory.mktemp("registry")).connect() as connected:
            yield connected


@pytest.fixture
def model(client):
    """Four versions, each better than the one before."""
    name = uuid4().hex
    client.create_registered_model(name)
    run = client.create_run(client.create_experiment(name, f"s3://mlflow/{name}")).info
    for _ in range(4):
        client.create_model_version(name, f"{run.artifact_uri}/model", run.run_id)
    return RegisteredModel(client, name)


def enter(model, version, terms="terms", automatic=True, while_judging=lambda: None):
    def judge(champion):
        while_judging()
        return Verdict(checks=[Check(passed=version > (champion or 0), reason=f"Met {champion}.")])

    return challenge(model, version, judge, terms, automatic)


@pytest.mark.parametrize("order", [(2, 3, 4), (4, 3, 2)])
def test_runs_that_finish_together_leave_the_best_as_champion(model, order):
    enter(model, 1)
    together = threading.Barrier(len(order))

    def run(version):
        waits = [together.wait]  # so that all first meet version 1, and beat it
        enter(model, version, while_judging=lambda: waits and waits.pop()())

    with ThreadPoolExecutor(len(order)) as pool:
        list(pool.map(run, order))
    assert model.aliases()["champion"] == 4
    assert all(change.version > (change.replaced or 0) for change in model.changes())


def test_a_retry_decides_once_and_never_undoes_a_rollback(model):
    enter(model, 1)
    first = enter(model, 2)
    assert enter(model, 2, while_judging=pytest.fail) == first
    roll_back(model, "Too many stops")
    enter(model, 2, terms="other terms")
    assert model.aliases() == {"champion": 1}
    assert [change.action for change in model.changes()] == ["gate", "gate", "rollback"]


def test_promotion_can_wait_for_a_person(model):
    assert enter(model, 1, automatic=False).outcome == "waiting"
    assert model.aliases() == {"challenger": 1}
    promote(model, "challenger", "Looked at it")
    assert model.aliases() == {"champion": 1}
    assert model.changes()[0].why == "Looked at it"


def test_a_version_that_the_gate_cannot_judge_waits_though_promotion_is_automatic(model):
    enter(model, 1)
    verdict = Verdict(checks=[Check(passed=False, needs_a_person=True, reason="Gone.")])
    assert challenge(model, 2, lambda _: verdict, "terms", automatic=True).outcome == "waiting"
    assert model.aliases() == {"champion": 1, "challenger": 2}


def test_rollbacks_retrace_the_line_of_champions(model):
    for version in "1231":
        promote(model, version, "")
    model.set_alias("champion", 4)  # as in MLflow's own pages
    assert [roll_back(model, "") for _ in range(4)] == [1, 3, 2, 1]
    with pytest.raises(UserError, match="replaced no champion"):
        roll_back(model, "")


def test_a_dead_holders_lock_expires(model, monkeypatch):
    monkeypatch.setattr(lock, "EXPIRY_SECONDS", 0.3)
    model.client.create_registered_model(f"{model.name}.lock")
    assert promote(model, "2", "") == 2
    assert not model.client.search_registered_models(f"name like '{model.name}.%'")


@pytest.mark.servers
def test_a_lock_that_the_pipeline_may_not_break_is_named(stack, monkeypatch):
    monkeypatch.setattr(lock, "EXPIRY_SECONDS", 0.3)
    with mock.patch.dict(os.environ, stack.env("engineer")), Store.server().connect() as admin:
        admin.create_registered_model("left.lock")
    with (
        mock.patch.dict(os.environ, stack.env("pipeline")),
        pytest.raises(UserError, match=r"left the registered model `left\.lock`"),
        Store.server().connect() as pipeline,
        lock.locked(pipeline, "left"),
    ):
        pass


def test_a_holder_may_leave_while_mlflow_is_refusing_the_next(tmp_path, monkeypatch):
    """MLflow looks up the model that has the name, which is gone if the timing is bad."""
    look_up = SqlAlchemyStore._get_registered_model
    with Store.of(tmp_path).connect() as client:

        def leave_first(*arguments, **options):
            monkeypatch.undo()
            client.delete_registered_model("cloth.lock")
            return look_up(*arguments, **options)

        client.create_registered_model("cloth.lock")
        monkeypatch.setattr(SqlAlchemyStore, "_get_registered_model", leave_first)
        with lock.locked(client, "cloth"):
            assert SqlAlchemyStore._get_registered_model is look_up
            assert lock.find_model(client, "cloth.lock")
        assert not lock.find_model(client, "cloth.lock")
