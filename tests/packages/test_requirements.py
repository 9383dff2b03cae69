"""Each thing that we ship requires all that it imports."""

import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from helpers import CHECKOUT, call
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from weftscan.cli.app import LINE_COMMANDS
from weftscan.registry.packaging import REQUIREMENTS

PROVIDERS = packages_distributions()
# Imports that run only where their libraries are known to be installed.
ON_A_GPU = [
    ("weftscan.loading.bundles", "weftscan.loading.gpu"),
    ("weftscan.methods.common.devices", "torch"),
]
FOR_THE_REGISTRY = [
    ("weftscan.jobs.learners", "weftscan.registry.learned"),
    ("weftscan.jobs.learners", "weftscan.workspace.lock"),
    ("weftscan.loading.answers", "weftscan.registry.store"),
    ("weftscan.loading.registered", "weftscan.registry.listing"),
    ("weftscan.loading.registered", "weftscan.registry.store"),
    ("weftscan.loading.registered", "weftscan.registry.versions"),
]
WITHOUT_THE_TOOLS = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from weftscan.cli.app import main
main()
"""


def dependencies(project):
    listed = tomllib.loads((CHECKOUT / project).read_text())["project"]["dependencies"]
    return set(map(Requirement, listed))


def names(requirements):
    return {canonicalize_name(requirement.name) for requirement in requirements}


def is_provided(module, distributions):
    return bool(distributions & set(map(canonicalize_name, PROVIDERS[module])))


def unmet_imports(modules, distributions, skipped):
    """Libraries that these modules reach, at once or later, and no distribution provides."""
    graph = grimp.build_graph(
        "weftscan",
        include_external_packages=True,
        exclude_type_checking_imports=True,
        cache_dir=None,
    )
    for importer, imported in skipped:
        graph.remove_import(importer=importer, imported=imported)
    reached = {name.split(".")[0] for one in modules for name in graph.find_upstream_modules(one)}
    libraries = reached - {"weftscan", *sys.stdlib_module_names}
    return {library for library in libraries if not is_provided(library, distributions)}


def test_the_mlflow_model_requires_all_that_it_imports():
    for_a_version = ("weftscan.loading.references", "weftscan.loading.registered")
    entries = ["weftscan.loading.references", "weftscan.registry.pyfunc_model"]
    load = ("weftscan.registry.pyfunc_model", "weftscan")  # which calls only the first entry
    assert not unmet_imports(entries, set(REQUIREMENTS), [*ON_A_GPU, for_a_version, load])


def test_the_line_requires_all_that_its_commands_and_the_api_import():
    entries = ["weftscan", *(command.__module__ for command in LINE_COMMANDS)]
    line = names(dependencies("line/pyproject.toml"))
    assert not unmet_imports(entries, line, ON_A_GPU + FOR_THE_REGISTRY)


def test_the_full_package_requires_all_that_the_line_does():
    assert dependencies("line/pyproject.toml") < dependencies("pyproject.toml")


def on_the_line(*arguments, **options):
    """Run the command with no library that only the full package requires."""
    absent = names(dependencies("pyproject.toml")) - names(dependencies("line/pyproject.toml"))
    hidden = " ".join(module for module in PROVIDERS if is_provided(module, absent))
    return call("python", "-c", WITHOUT_THE_TOOLS, hidden, *arguments, **options)


@pytest.mark.parametrize("command", ["run", "models", "export", "ingest"])
def test_on_the_line_another_command_says_what_to_install(command, tmp_path):
    [message] = on_the_line(command, status=2, cwd=tmp_path).stderr.splitlines()
    assert f"`weftscan {command}` needs the training tools" in message
    assert "Install the full package" in message
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("reference", ["champion", "models:/weftscan/3"])
def test_on_the_line_a_registered_model_says_how_to_get_it(reference, tmp_path):
    image = CHECKOUT / "docs/images/roll-report.png"
    done = on_the_line("predict", image, "--model", reference, status=2, cwd=tmp_path)
    assert "Install the full package" in done.stderr
    assert "weftscan export --out DIR" in done.stderr
