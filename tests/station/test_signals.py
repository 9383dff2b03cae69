"""The stop rules, and the links to a real mosquitto and a pymodbus server on loopback."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest
from feed_helpers import eventually
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from prometheus_client.parser import text_string_to_metric_families
from pymodbus.client import ModbusTcpClient
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice
from servers import free_port, running

from weftscan import UserError
from weftscan.params import load_params
from weftscan.rolls.defects import RollDefect, gap_at
from weftscan.rolls.events import Event
from weftscan.rolls.grading import grade
from weftscan.station.signals.settings import SignalSettings
from weftscan.station.signals.signals import Signals, Status, Stop

HOST = "127.0.0.1"
DEFAULTS = load_params().station.signals


def settings(**sections):
    values = DEFAULTS.model_dump() | {"heartbeat_s": 0.05}
    return SignalSettings.model_validate(values | {k: values[k] | v for k, v in sections.items()})


def event(number, label="stain", x=100, y=0, length=10, kind="closed"):
    return Event(kind, number, RollDefect(label, 0.9, x, y, 10, length))


def gap(length):
    return Event("updated", 1, gap_at(0, 0, 1000, length, "too dark"))


def test_by_default_nothing_stops_and_nothing_is_connected():
    signals = Signals(DEFAULTS)
    signals.announce([gap(9000), *(event(n, "hole", length=9000) for n in range(2, 9))])
    signals.beat(Status(problem="too dark"))
    assert (signals.stop, signals.health()) == (None, [])


@pytest.mark.parametrize(
    ("rules", "harmless", "last", "rule"),
    [
        (
            {"longer_than_m": 1},
            [event(1, length=1000, kind="opened"), event(2, "doubtful: stain", length=2000)],
            event(1, length=1001, kind="updated"),
            "length",
        ),
        (
            {"classes": ["Hole"]},
            [event(1, "whole"), event(2, "doubtful: hole")],
            event(3, "unknown hole", kind="opened"),
            "class",
        ),
        (
            {"repeats": 3},  # within 5 m, and 20 mm across
            [
                *(event(n, y=3000 * n) for n in range(3)),
                event(2, y=6000),
                event(3, x=121, y=6500),
                event(4, y=7000, kind="withdrawn"),
            ],
            event(5, x=85, y=8000),
            "repeats",
        ),
        ({"blind_m": 0.5}, [gap(500), event(2, length=900)], gap(501), "blind"),
    ],
)
def test_each_rule_stops_the_line_only_beyond_its_limit(rules, harmless, last, rule):
    signals = Signals(settings(stop=rules))
    signals.announce(harmless)
    assert signals.stop is None
    signals.announce([last])
    assert (signals.stop.rule, signals.stop.defect_id) == (rule, last.id)
    signals.release()
    signals.announce([last._replace(kind="closed")] if last.kind != "closed" else [])
    assert signals.stop is None


def test_a_yarn_that_was_not_mended_stops_the_line_again():
    signals, stopped_at = Signals(settings(stop={"longer_than_m": 1})), []
    for length in range(300, 4000, 300):
        signals.announce([event(1, length=length, kind="updated")])
        stopped_at += [length] * bool(signals.stop)
        signals.release()
    assert stopped_at == [1200, 2400, 3600]


def test_a_camera_that_stays_blind_stops_the_line_though_no_length_is_counted():
    signals = Signals(settings(stop={"blind_s": 0.05}))
    signals.beat(Status(problem="too dark"))
    assert signals.stop is None
    eventually(lambda: signals.beat(Status(problem="too dark")) or signals.stop)
    signals.beat(Status())
    assert "too dark" in signals.stop.why  # it holds until it is released


def test_metrics_count_across_rolls_and_keep_names_as_text():
    signals, label = Signals(settings(stop={"longer_than_m": 1})), 'a "b"\n破洞'
    for name in "ab":
        signals.start_roll(name)
        signals.beat(Status(name, length_m=2, speed_m_min=30))
        signals.announce([event(2, label, length=1500), gap(250)._replace(kind="closed")])
        signals.end_roll(grade([], 3000, 1000, load_params().grade))
    families = text_string_to_metric_families(signals.metrics()[0].decode())
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["weftscan_cloth_meters_total",] == 6
    assert values["weftscan_speed_meters_per_second",] == 0.5
    assert values["weftscan_defects_total", label, "false"] == 2
    assert values["weftscan_uninspected_meters_total", "too dark"] == 0.5
    assert values["weftscan_rolls_total", "accepted"] == 2
    assert values["weftscan_stops_total", "length"] == values["weftscan_line_stopped",] == 1


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@pytest.fixture
def broker(tmp_path):
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program and not os.environ.get("CI"):
        pytest.skip("needs mosquitto")

    def start(port, *lines):
        lines = [f"listener {port} {HOST}", "user root", *(lines or ["allow_anonymous true"])]
        (tmp_path / "broker.conf").write_text("\n".join(lines) + "\n")
        return running([program, "-c", tmp_path / "broker.conf"], lambda: listens(port))

    return start


@contextmanager
def subscribed(port):
    """Yields a function from a topic to the messages that it has had."""
    heard, is_ready = [], threading.Event()
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _, __, message: heard.append((message.topic, message.payload))
    client.on_subscribe = lambda *_: is_ready.set()
    client.connect(HOST, port)
    client.subscribe("weftscan/#", 1)
    client.loop_start()
    assert is_ready.wait(20)
    try:
        yield lambda name: [json.loads(text) for to, text in heard if to == f"weftscan/{name}"]
    finally:
        client.disconnect()
        client.loop_stop()


def test_mqtt_tells_of_defects_stops_and_rolls(broker):
    port = free_port()
    told = settings(mqtt={"host": HOST, "port": port}, stop={"classes": ["hole"]})
    with broker(port), subscribed(port) as heard:
        with closing(Signals(told)) as signals:
            eventually(lambda: heard("online") == [True])
            signals.start_roll("布 17")
            signals.announce(event(1, "hole", kind=kind) for kind in ("opened", "closed"))
            signals.beat(Status("布 17", length_m=4))
            eventually(lambda: heard("heartbeat") and len(heard("defect")) == 2)
            assert [(m["event"], m["id"], m["roll"], m["x_mm"]) for m in heard("defect")] == [
                (kind, 1, "布 17", 100) for kind in ("opened", "closed")
            ]
            assert heard("heartbeat")[0].items() >= {"stop": True, "length_m": 4}.items()
            with subscribed(port) as latecomer:
                assert eventually(lambda: latecomer("stop"))[0]["rule"] == "class"
            signals.release()
            signals.end_roll(grade([], 4000, 1000, load_params().grade))
            eventually(lambda: len(heard("roll")) == 2 and not heard("stop")[-1]["stop"])
            assert heard("roll")[1]["grade"]["verdict"] == "accepted"
        eventually(lambda: heard("online") == [True, False])


def test_a_broker_that_is_down_shows_and_learns_the_present_state_when_it_returns(broker):
    port = free_port()
    told = settings(mqtt={"host": HOST, "port": port}, stop={"classes": ["hole"]})
    with closing(Signals(told)) as signals:
        eventually(lambda: "can't be reached" in signals.health()[0].detail)
        signals.announce([event(1, "hole")])
        signals.release()
        signals.announce([event(2, "hole")])
        with broker(port), subscribed(port) as heard:
            assert eventually(lambda: heard("stop"))[-1]["defect_id"] == 2
            assert signals.health()[0].is_up
        eventually(lambda: not signals.health()[0].is_up)


def test_the_broker_announces_a_station_that_was_killed(broker):
    port = free_port()
    script = (
        "import sys; from weftscan.station.signals.mqtt import MqttLink, MqttSettings;"
        "link = MqttLink(MqttSettings.model_validate_json(sys.argv[1])); input()"
    )
    mqtt = settings(mqtt={"host": HOST, "port": port}).mqtt.model_dump_json()
    with (
        broker(port),
        subscribed(port) as heard,
        subprocess.Popen([sys.executable, "-c", script, mqtt], stdin=subprocess.PIPE) as station,
    ):
        eventually(lambda: heard("online") == [True])
        station.send_signal(signal.SIGKILL)
        eventually(lambda: heard("online") == [True, False])


def test_a_broker_with_tls_and_a_password(broker, tmp_path, monkeypatch):
    port, (key, pem, users) = free_port(), (tmp_path / name for name in ("key", "pem", "users"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    names = ["-subj", "/CN=broker", "-addext", f"subjectAltName=IP:{HOST}"]
    subprocess.run([*request.split(), *names, "-keyout", key, "-out", pem], check=True)
    subprocess.run(["mosquitto_passwd", "-c", "-b", users, "line", "right"], check=True)
    mqtt = {"host": HOST, "port": port, "username": "line", "tls": True}
    with broker(port, f"password_file {users}", f"certfile {pem}", f"keyfile {key}"):
        for password, ca_file, words in [
            ("right", None, "not trusted"),
            ("wrong", str(pem), "refuses"),
            ("right", str(pem), "Connected"),
        ]:
            monkeypatch.setenv("WEFTSCAN_MQTT_PASSWORD", password)
            with closing(Signals(settings(mqtt=mqtt | {"ca_file": ca_file}))) as signals:
                eventually(lambda words=words: words in signals.health()[0].detail)
    with pytest.raises(UserError, match="no certificate"):
        Signals(settings(mqtt=mqtt | {"ca_file": str(users)}))


@contextmanager
def plc(port):
    """Yields a function that reads the stop coil and the heartbeat coil. It has 16 coils."""
    bits, words = (SimData(0, datatype=kind) for kind in (DataType.BITS, DataType.REGISTERS))

    async def start():
        device = SimDevice(1, ([bits], [bits], [words], [words]))
        server = ModbusTcpServer(device, address=(HOST, port))
        await server.serve_forever(background=True)
        return server

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        server = asyncio.run_coroutine_threadsafe(start(), loop).result()
        with ModbusTcpClient(HOST, port=port) as client:
            yield lambda: client.read_coils(0, count=2).bits[:2]
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


def test_the_stop_coil_follows_the_rules_and_the_heartbeat_follows_inspection():
    port = free_port()
    told = settings(modbus={"host": HOST, "port": port}, stop={"classes": ["hole"]})
    with plc(port) as coils, closing(Signals(told)) as signals:
        signals.announce([event(1, "hole")])
        eventually(lambda: coils() == [True, False])
        signals.beat(Status())
        eventually(lambda: coils() == [True, True])
        signals.release()
        eventually(lambda: coils() == [False, True])  # no beat, so no change
        eventually(lambda: signals.beat(Status()) or coils() == [False, False])
        assert signals.health()[0].is_up


def test_a_plc_that_restarts_is_told_of_a_stop_that_still_holds():
    port = free_port()
    told = settings(modbus={"host": HOST, "port": port})
    with closing(Signals(told, Stop("class", "From before the restart."))) as signals:
        for _ in range(2):
            eventually(lambda: signals.beat(Status()) or "answer" in signals.health()[0].detail)
            with plc(port) as coils:
                eventually(lambda: signals.beat(Status()) or coils()[0])


def test_a_plc_that_lacks_the_coil_is_not_healthy():
    port = free_port()
    told = settings(modbus={"host": HOST, "port": port, "heartbeat_coil": 900})
    with plc(port), closing(Signals(told)) as signals:
        signals.beat(Status())
        eventually(lambda: "refuses coil 900" in signals.health()[0].detail)


def test_a_peer_that_never_answers_holds_up_no_call():
    with socket.create_server((HOST, 0)) as silent:
        address = {"host": HOST, "port": silent.getsockname()[1]}
        told = settings(mqtt=address, modbus=address, stop={"classes": ["hole"]})
        with closing(Signals(told)) as signals:
            for number in range(200):  # with a timeout of a second each, this would never end
                signals.announce([event(number, "hole")])
                signals.beat(Status())
                signals.release()
            assert [link.is_up for link in signals.health()] == [False, False]
