import pytest
from helpers import ingest_settings, write_image

from weftscan import UserError
from weftscan.data.history import Placement, merge_histories, read_history, write_history
from weftscan.steps.ingest import ingest


def test_history_survives_a_file(tmp_path):
    history = {"ab": Placement("test", "style-2"), "cd": Placement("train")}
    write_history(tmp_path / "h.csv", history)
    assert read_history(tmp_path / "h.csv") == history


def test_a_history_with_no_styles_is_read(tmp_path):
    (tmp_path / "h.csv").write_text("sha256,split\nab,val\n")
    assert read_history(tmp_path / "h.csv") == {"ab": Placement("val")}


def test_merging_keeps_the_most_held_out_split_and_the_last_style():
    weeks = [("test", "style-1"), ("train", "style-2"), ("val", "")]
    merged = merge_histories({"ab": Placement(*week)} for week in weeks)
    assert merged == {"ab": Placement("test", "style-2")}


@pytest.mark.parametrize(
    "content",
    [b"my one line of notes", b"roll,metres\n", b"\nnotes", b"\x89PNG", b"sha256,split,owner\n"],
)
def test_an_unrelated_file_is_never_taken_for_the_history(data, tmp_path, content):
    write_image(data / "good/a.png")
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(UserError, match="not a history of splits"):
        ingest(data, tmp_path / "out", ingest_settings(), 0, tmp_path / "mine")
    assert (tmp_path / "mine").read_bytes() == content


def test_a_history_with_styles_and_no_traces_is_read_and_a_damaged_trace_is_not(tmp_path):
    (tmp_path / "h.csv").write_text("sha256,split,style\nab,val,style-1\n")
    assert read_history(tmp_path / "h.csv") == {"ab": Placement("val", "style-1")}
    write_history(tmp_path / "h.csv", {"ab": Placement("val", trace="AAAA")})
    with pytest.raises(UserError, match="not a history of splits"):
        read_history(tmp_path / "h.csv")
