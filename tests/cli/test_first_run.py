"""The shortest run through every step, with real DVC and MLflow."""

import pytest
from helpers import call, cloth, json_lines, write_image


@pytest.mark.slow
def test_good_cloth_alone_gives_a_model_that_says_what_its_scores_rest_on(tmp_path):
    for number in range(24):
        write_image(tmp_path / f"good/{number}.png", cloth(192, 192, seed=number))
    settings = ["--set", "train.steps=2", "--set", "weftnet.int8=false"]
    done = call("weftscan", "run", "good", "--workspace", "ws 100%25 a?b", *settings, cwd=tmp_path)
    [result] = json_lines(done)
    assert (result["version"], result["drawn"], len(result["styles"])) == (1, True, 1)
    assert "defects drawn on good cloth" in done.stderr
    assert "in a folder `defective`" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["good", "ws 100%25 a?b"]
