"""A plain `pip install`, without constraints.txt."""

import json
import re
from collections import Counter

import pytest
from helpers import CHECKOUT, call
from packaging.utils import canonicalize_name
from packaging.version import Version

pytestmark = pytest.mark.slow
MAIN_LIBRARIES = ("aiobotocore", "boto3", "dvc", "dvc-s3", "mlflow", "openvino", "s3fs", "torch")
TRIED = re.compile(r"(?:Downloading|Using cached|Processing) (?:\S*/)?([\w.]+)-(\d[\w.]*)-")
GIVE_UP_SECONDS = 900  # a resolver that is lost would go on for hours


def test_pip_goes_straight_to_current_versions(tmp_path):
    report = tmp_path / "report.json"
    done = call(
        *("python", "-m", "pip", "install", "--dry-run", "--ignore-installed"),
        *("--report", report, CHECKOUT),
        timeout=GIVE_UP_SECONDS,
    )
    versions_tried = Counter(name for name, _ in set(TRIED.findall(done.stdout)))
    assert versions_tried["aiobotocore"] == 1
    del versions_tried["boto3"]  # it comes out daily, and steps back to aiobotocore's botocore
    assert max(versions_tried.values()) <= 5, versions_tried.most_common(3)

    planned = (entry["metadata"] for entry in json.loads(report.read_bytes())["install"])
    chosen = {canonicalize_name(one["name"]): Version(one["version"]) for one in planned}
    tested = dict(re.findall(r"(.+)==(.+)", (CHECKOUT / "constraints.txt").read_text()))
    assert not [name for name in MAIN_LIBRARIES if chosen[name] < Version(tested[name])]
