"""A style's whole life: learned by the champion, rolled back, and trained on by the next run."""

import json

import pytest
from helpers import call, cloth, json_lines, write_image


def write_cloth(folder, pitch, count):
    for seed in range(count):
        write_image(folder / f"{seed}.png", cloth(256, 256, seed=100 * pitch + seed, pitch=pitch))
    return folder


@pytest.mark.slow
def test_a_learned_style_is_used_at_once_and_trained_on_by_the_next_run(tmp_path):
    def weftscan(*arguments):
        return json_lines(call("weftscan", *arguments, "--workspace", tmp_path / "work space"))

    def verdicts(*options):
        return [(r.get("style"), r["defective"]) for r in weftscan("predict", probes, *options)]

    probes, data = tmp_path / "probes", tmp_path / "data"
    write_image(probes / "a.png", cloth(256, 256, seed=1, pitch=7))
    write_image(probes / "b.png", cloth(256, 256, (90, 90, 110, 110), level=90, seed=2, pitch=7))
    write_cloth(data / "good", 3, 12)
    weftscan("run", data, "--set", "train.steps=4", "--set", "register.floor=0")
    assert verdicts() == [(None, True), (None, True)]

    [result] = weftscan("learn", write_cloth(tmp_path / "new", 7, 20), "--style", "牛仔 12 oz")
    assert (result["version"], result["champion"]) == (2, 2)
    assert verdicts() == [("牛仔 12 oz", False), ("牛仔 12 oz", True)]
    weftscan("rollback")
    assert verdicts() == [(None, True), (None, True)]

    [result] = weftscan("run", data)
    summary = json.loads((tmp_path / "work space/outputs/dataset/summary.json").read_bytes())
    assert summary["styles"] == {"style-1": 12, "牛仔 12 oz": 20}
    assert result["champion"] == result["version"], result["reasons"]
    assert [style for style, _ in verdicts()] == ["牛仔 12 oz"] * 2
