"""`weftscan learn` on bundle folders and in a real registry, with a stand-in network."""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import snapshot, write_text
from learning_helpers import CANVAS, DENIM, CellStatistics, twill_detector, write_swatches
from typer.testing import CliRunner

from weftscan import UserError
from weftscan.cli import learn as command
from weftscan.cli.app import app
from weftscan.data.history import HISTORY, Placement, read_history, write_history
from weftscan.evaluation.scores import Scores, SplitScores
from weftscan.inference.bundle import GRAPH, Bundle
from weftscan.inference.detector import Detector
from weftscan.inference.identity import bundle_id, model_files
from weftscan.jobs import learn as job
from weftscan.jobs.export import export_bundle
from weftscan.loading.references import find_bundle
from weftscan.registry.listing import describe_versions
from weftscan.registry.promotion import promote, roll_back
from weftscan.registry.store import Store
from weftscan.registry.versions import BUNDLE_PART, RegisteredModel
from weftscan.workspace.layout import PIPELINE_MARK, Workspace
from weftscan.workspace.lock import locked


@pytest.fixture(autouse=True)
def stand_in_network(monkeypatch):
    def open_bundle(folder, *_, **__):
        return Detector(Bundle.load(folder), CellStatistics())

    monkeypatch.setattr(job, "open_bundle", open_bundle)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    twill_detector().bundle.save(folder)
    (folder / GRAPH).write_text("a graph")
    return folder


@pytest.fixture
def nowhere(tmp_path):
    return Workspace(tmp_path / "no workspace")


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path / "work space")
    write_text(made.pipeline, PIPELINE_MARK.decode())
    return made


@pytest.fixture
def bundle(original, nowhere, tmp_path):
    export_bundle(find_bundle(str(original), nowhere), nowhere, tmp_path / "line")
    return tmp_path / "line"


@pytest.fixture
def denim(tmp_path):
    return write_swatches(tmp_path / "denim", DENIM, range(6))


@pytest.fixture
def learn(bundle, nowhere):
    return lambda folder, style, **options: job.learn(
        folder, style, str(bundle), nowhere, **options
    )


def contents(folder):
    return set(snapshot(folder).values())


def test_a_bundle_keeps_the_images_where_a_run_finds_them(learn, bundle, denim, data, read):
    images, files = snapshot(denim), model_files(bundle)
    write_text(denim / "broken.png", "no image")
    write_swatches(denim / "defective", DENIM, [50])
    result = learn(denim, " 牛仔 12 oz")
    assert list(Bundle.load(bundle).styles) == result["styles"] == ["twill", "牛仔 12 oz"]
    assert [own["image"] for own in result["left_out"]] == [str(denim / "broken.png")]
    assert snapshot(bundle / "learned-styles/牛仔 12 oz") == images
    assert model_files(bundle) == files
    seen = {hashlib.sha256(content).hexdigest()[:16] for content in images.values()}
    assert seen <= set(Bundle.load(bundle).data.calibrated_on)

    write_swatches(data / "good", CANVAS, range(6))
    summary, _ = read(data, bundle / "learned-styles")
    assert summary["styles"]["牛仔 12 oz"] == 6


def test_a_taught_export_is_no_longer_the_export(learn, bundle, denim, original, nowhere):
    learn(denim, "denim")
    assert find_bundle(str(bundle), nowhere).name.endswith("changed since its export")
    with pytest.raises(UserError, match="would be lost"):
        export_bundle(find_bundle(str(original), nowhere), nowhere, bundle)


def test_a_name_that_is_learned_again_gains_the_new_images(learn, bundle, denim, tmp_path):
    first = learn(denim, "denim")
    assert learn(denim, "denim")["bundle_id"] == first["bundle_id"]
    more = write_swatches(tmp_path / "more", DENIM, range(5, 8))
    (more / "7-7.png").rename(more / "7-0.png")  # another image under a name that is taken
    result = learn(more, "DENIM")
    assert (result["style"], result["images"]) == ("denim", 8)
    kept = snapshot(bundle / "learned-styles/denim")
    assert sorted(kept.values()) == sorted(contents(denim) | contents(more))


@pytest.mark.parametrize("count", [1, 6, 30])
def test_another_fabric_is_not_added_to_a_name(learn, bundle, denim, tmp_path, count):
    learn(denim, "denim")
    before = snapshot(bundle)
    with pytest.raises(UserError, match=r"--replace|more than one fabric"):
        learn(write_swatches(tmp_path / "canvas", CANVAS, range(count)), "denim")
    assert snapshot(bundle) == before


def test_replacing_a_style_sets_its_earlier_images_aside(learn, bundle, denim, tmp_path):
    with pytest.raises(UserError, match=r"already has the style twill.*--replace"):
        learn(denim, "twill")
    learn(denim, "twill", replace=True)
    canvas, kept = write_swatches(tmp_path / "canvas", CANVAS, range(6)), bundle / "learned-styles"
    learn(canvas, "twill", replace=True)
    assert snapshot(kept / "twill") == snapshot(canvas)
    assert contents(kept / ".replaced") == contents(denim)
    learn(kept / "twill", "twill", replace=True)
    assert snapshot(kept / "twill") == snapshot(canvas)


@pytest.mark.parametrize("name", ["", " ", "..", "../up", "/tmp/a", "a\\b", ".a", "a\0", "长" * 90])
def test_a_name_that_is_no_folder_name_is_refused(learn, denim, tmp_path, name):
    before = snapshot(tmp_path)
    with pytest.raises(UserError, match="can't name a style's folder"):
        learn(denim, name)
    assert snapshot(tmp_path) == before


def test_two_lessons_at_once_both_last(learn, bundle, denim, tmp_path):
    canvas = write_swatches(tmp_path / "canvas", CANVAS, range(6))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(learn, (denim, canvas), ("denim", "canvas")))
    assert Bundle.load(bundle).thresholds.references.keys() == {"twill", "denim", "canvas"}


def test_the_table_shows_names_as_they_are(bundle, denim, monkeypatch):
    monkeypatch.setattr(command, "wants_json", lambda flag: False)
    done = CliRunner().invoke(app, ["learn", str(denim), "--style=[red]a", f"--model={bundle}"])
    assert ["style", "[red]a"] in map(str.split, done.stdout.splitlines())


def test_the_pipelines_outputs_and_the_cache_are_not_taught(original, denim, workspace):
    places = (workspace.evaluated("weftnet") / "bundle", workspace.local / "models/abc")
    for reference in (*(shutil.copytree(original, place) for place in places), "weftnet"):
        with pytest.raises(UserError, match="weftscan export"):
            job.learn(denim, "denim", str(reference), workspace)
    assert all(snapshot(place) == snapshot(original) for place in places)


def register_champion(client, bundle, root, history):
    model, folder = RegisteredModel(client, "weftscan"), root / "model"
    shutil.copytree(bundle, folder / BUNDLE_PART)
    write_history(folder / HISTORY, history)
    experiment = client.create_experiment("weftscan", (root / "mlartifacts").as_uri())
    splits = {"val": SplitScores.model_construct(measures={})}
    scores = Scores.model_construct(
        method="weftnet", bundle_id=bundle_id(bundle), synthetic=False, splits=splits
    )
    model.add(client.create_run(experiment).info.run_id, folder, scores)
    promote(model, "1", "")
    return model


def test_a_champion_gets_a_successor_that_can_be_rolled_back(original, denim, workspace, tmp_path):
    history = {"a" * 64: Placement("test")}
    with Store.of(workspace.root).connect() as client:
        model = register_champion(client, original, workspace.root, history)
        with locked(workspace), pytest.raises(UserError, match="Another run is at work"):
            job.learn(denim, "denim", "champion", workspace)

        arguments = ["learn", str(denim), "--style=denim", f"--workspace={workspace.root}"]
        result = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
        assert (result["version"], result["champion"]) == (2, 2)
        assert "denim" in Bundle.load(find_bundle("champion", workspace).folder).styles
        assert snapshot(find_bundle("1", workspace).folder) == snapshot(original)
        assert snapshot(workspace.mirror / "learned-styles/denim") == snapshot(denim)
        assert read_history(model.download(model.find("2"), HISTORY, tmp_path)) == history
        _, row = describe_versions(model)
        assert (row["styles"], row["changes"][0]["action"]) == (["twill", "denim"], "learn")

        assert roll_back(model, "") == 1
        canvas = write_swatches(tmp_path / "canvas", CANVAS, range(6))
        result = job.learn(canvas, "canvas", "models:/weftscan/2", workspace)
        assert (result["version"], result["champion"]) == (3, 1)
