import grimp
import pytest
from helpers import CHECKOUT

from weftscan.methods import METHODS
from weftscan.params import DEFAULTS, read_yaml

STAGES = read_yaml(DEFAULTS / "pipeline.yaml")["stages"]


def test_each_method_has_a_link_to_its_own_code():
    for name, settings in METHODS.items():
        folder = (CHECKOUT / ".weftscan/methods" / name).readlink()
        assert folder.as_posix() == f"../code/methods/{settings.__module__.split('.')[2]}"


@pytest.mark.parametrize("name", [name for name in STAGES if "always_changed" not in STAGES[name]])
def test_a_stage_depends_on_all_the_code_that_it_imports(name):
    graph = grimp.build_graph("weftscan", cache_dir=None)
    listed = [
        path.replace("${code}", "weftscan").removesuffix(".py").replace("/", ".")
        for path in STAGES[name].get("do", STAGES[name])["deps"]
    ]
    table = {"weftscan.methods", *(settings.__module__ for settings in METHODS.values())}
    for module in graph.find_upstream_modules(f"weftscan.steps.{name}") - table:
        assert any(f"{module}.".startswith(f"{path}.") for path in listed), module


@pytest.mark.parametrize("folder", ["rolls", "jobs", "reports", "formats", "common/tables.py"])
def test_grading_and_reports_are_no_input_of_training(folder):
    inputs = STAGES["train"]["do"]["deps"]
    code = [path.removeprefix("${code}/") for path in inputs]
    assert not any(folder.startswith(path) or path.startswith(folder) for path in code)
    assert "outputs/dataset" not in inputs  # it holds data.html
