"""Who gets in, and how much they may send."""

import pytest
from station.running import running_station

from weftscan.common.errors import UserError
from weftscan.station.web.server import Door, given_password

PASSWORD = "grüner Köper"


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with running_station(tmp_path_factory.mktemp("station")) as started:
        yield started


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {}, 200),
        ("GET", {"Host": "localhost:8750"}, 200),
        ("GET", {"Host": "[::1]:8750"}, 200),
        ("GET", {"Host": "rebound.example:8750"}, 403),
        ("GET", {"Host": "localhost.rebound.example"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),  # a link
        ("POST", {"Origin": "https://other.example"}, 403),
        ("POST", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ("POST", {"Content-Type": "text/plain"}, 415),  # which a form can send
    ],
)
def test_other_sites_are_refused(screen, method, headers, status):
    assert screen.http.request(method, "/api/rolls", headers=headers, json={}).status_code == status
    assert screen.get("rolls") == []


def test_requests_have_limits(screen):
    json = {"Content-Type": "application/json"}
    assert "64 kB" in screen.post("rolls", 413, name="x" * 70_000)["error"]
    chunks = (b" " * 1000 for _ in range(70))
    assert screen.http.post("/api/rolls", content=chunks, headers=json).status_code == 413
    assert "100 characters" in screen.post("rolls", 400, name="x" * 101)["error"]
    for body in (b"{", b"\xff", b"[]", b'{"name": "\\ud800"}', b'{"nmae": ""}', b"[" * 60_000):
        assert screen.http.post("/api/rolls", content=body, headers=json).status_code == 400
    screen.get(f"rolls/{10**30}", 400)
    screen.get(f"rolls?q={'x' * 3000}", 414)
    assert screen.http.get("/pages/%2e%2e/setup.py").status_code == 404
    assert screen.get("rolls") == []


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "station.example"])
def test_any_address_but_loopback_needs_a_password(host):
    with pytest.raises(UserError, match="needs a password"):
        Door(host, 8750)
    with pytest.raises(UserError, match="8 characters"):
        Door(host, 8750, "")


def test_a_password_file_is_read_as_notepad_saves_it(tmp_path):
    (tmp_path / "password").write_text(f"{PASSWORD}\r\n", "utf-8-sig")
    assert given_password(tmp_path / "password") == PASSWORD


def test_a_password_guards_all_data_and_a_session_ends_with_it(tmp_path):
    with running_station(tmp_path, password=PASSWORD) as screen:
        for path in ("api/rolls", "api/events", "api/live.jpg", "api/corrections.zip", "metrics"):
            assert screen.http.get(path).status_code == 401
        assert screen.http.get("metrics", auth=("prometheus", PASSWORD)).status_code == 200
        screen.post("login", 401, password="wrong")
        screen.post("login", password=PASSWORD)
        assert screen.get("status")["locked"]
        [(name, session)] = screen.http.cookies.items()
        screen.post("logout")
        screen.get("status", 401)
    for password, cookie, status in (
        (PASSWORD, session, 200),
        (PASSWORD, f"9{session}", 401),
        ("another one", session, 401),
    ):
        with running_station(tmp_path, password=password) as screen:
            screen.http.cookies.set(name, cookie)
            screen.get("status", status)


def test_guessing_is_slowed_down(tmp_path):
    with running_station(tmp_path, password=PASSWORD) as screen:
        for guess in range(5):
            assert screen.http.get("api/rolls", auth=("", str(guess))).status_code == 401
        screen.post("login", 429, password=PASSWORD)
