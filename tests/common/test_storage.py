import pytest

from weftscan import UserError
from weftscan.common.storage import open_storage


def check_round_trip(storage):
    assert storage.read("deep/a[1]") is None
    for content in (b"first", b"second"):
        storage.write("deep/a[1]", content)
        assert storage.read("deep/a[1]") == content
    for _ in range(2):
        storage.remove("deep/a[1]")
    assert storage.read("deep/a[1]") is None


def test_a_folder(tmp_path):
    check_round_trip(open_storage(str(tmp_path / "a::b 100%25 ?")))


@pytest.mark.servers
def test_a_bucket_and_one_that_is_forbidden(stack, monkeypatch):
    for key, value in stack.pod_env().items():
        monkeypatch.setenv(key, value)
    check_round_trip(open_storage("s3://pipeline/storage/"))
    with pytest.raises(UserError, match=r"s3://mlflow/a: .* Check the bucket"):
        open_storage("s3://mlflow").write("a", b"")
