"""The choice between PyTorch and the stored graph, with the CPU standing in for a GPU."""

import platform
import shutil
import sys

import pytest
from bundles import write_untrained_bundle
from safetensors.torch import load_file, save_file

from weftscan import UserError
from weftscan.inference.bundle import GRAPH, INT8_GRAPH, WEIGHTS, Bundle
from weftscan.loading import bundles, gpu
from weftscan.methods.common import devices, torch_runtime


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_untrained_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("compiled")


@pytest.fixture
def runtime_of(monkeypatch, cache):
    monkeypatch.setattr(bundles, "use_cuda", lambda device: True)
    monkeypatch.setattr(gpu, "DEVICE", "cpu")
    return lambda folder: bundles.open_bundle(folder, "cuda", cache=cache).runtime.name.split()[0]


def test_a_network_that_computes_what_the_graph_does_is_used(runtime_of, folder):
    assert runtime_of(folder) == "PyTorch"


@pytest.mark.parametrize(
    ("graph", "index", "change", "output"),
    [
        ("look", 0, lambda boxes: boxes + 1, "candidates"),
        ("look", 1, lambda scores: scores * 1.02, "candidates"),  # by far less than 0.002
        ("look", 2, lambda labels: labels + 1, "candidates"),
        ("look", 3, lambda mask: mask * 1.02, "mask"),
        ("forward", 3, lambda doubts: doubts * 1.02, "mask"),
        ("forward", 4, lambda features: features * 1.02, "features"),
    ],
    ids=["boxes", "scores", "labels", "mask", "doubts", "features"],
)
def test_source_that_has_changed_any_output_is_not(
    runtime_of, folder, monkeypatch, capsys, graph, index, change, output
):
    network = torch_runtime.load_network(folder)
    unchanged = getattr(network, graph)

    def changed(tiles):
        outputs = unchanged(tiles)
        return *outputs[:index], change(outputs[index]), *outputs[index + 1 :]

    setattr(network, graph, changed)
    monkeypatch.setattr(torch_runtime, "load_network", lambda folder: network)
    assert runtime_of(folder) == "OpenVINO"
    assert f"in its {output}" in capsys.readouterr().err


def test_weights_that_no_longer_fit_the_class_leave_it_to_the_graph(runtime_of, folder, tmp_path):
    older = shutil.copytree(folder, tmp_path / "older")
    save_file(dict(list(load_file(folder / WEIGHTS).items())[::2]), older / WEIGHTS)
    assert runtime_of(older) == "OpenVINO"


@pytest.mark.parametrize("change", [{"method": "retired"}, {"settings": {"retired": 1}}])
def test_so_do_a_method_or_settings_that_are_gone(runtime_of, folder, tmp_path, change):
    older = shutil.copytree(folder, tmp_path / "older")
    Bundle.load(older).model_copy(update=change).save(older)
    assert runtime_of(older) == "OpenVINO"


@pytest.mark.parametrize(
    ("machine", "int8"), [("x86_64", True), ("arm64", False), ("aarch64", False)]
)
def test_arm_runs_the_float_graph_with_its_threshold(folder, tmp_path, monkeypatch, machine, int8):
    both = shutil.copytree(folder, tmp_path / "both")
    shutil.copyfile(both / GRAPH, both / INT8_GRAPH)
    bundle = Bundle.load(both)
    bundle.float_thresholds = bundle.thresholds.model_copy(update={"score": 0.4})
    bundle.save(both)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    detector = bundles.open_bundle(both, "cpu")
    assert ("int8" in detector.runtime.name) == int8
    assert detector.bundle.thresholds.score == (0.5 if int8 else 0.4)


def test_a_gpu_host_without_torch_uses_its_cpu(folder, monkeypatch):
    monkeypatch.setattr(devices, "_driver_cuda", lambda: 13020)
    monkeypatch.setitem(sys.modules, "torch", None)
    assert not devices.use_cuda("auto")
    with pytest.raises(UserError, match=r"no PyTorch here.*full weftscan package"):
        bundles.open_bundle(folder, "cuda")
