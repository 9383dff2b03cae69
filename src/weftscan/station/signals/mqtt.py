"""Telling an MQTT broker. The client's own thread connects and sends, so no call here waits."""

import json
import os
import ssl
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from weftscan.common.errors import UserError
from weftscan.station.signals.settings import MqttSettings
from weftscan.station.signals.status import LinkHealth

PASSWORD = "WEFTSCAN_MQTT_PASSWORD"
KEEPALIVE_S = 5  # the broker takes the station for dead after one and a half times this
CONNECT_S, LONGEST_RETRY_S = 2, 4
MOST_QUEUED = 10_000  # messages that wait for a broker that is down


class MqttLink:
    """Publishes under one topic. Retained states are sent again at each new connection."""

    def __init__(self, settings: MqttSettings) -> None:
        assert settings.host
        self._topic, self._broker = settings.topic.rstrip("/"), f"{settings.host}:{settings.port}"
        self._states: dict[str, object] = {"online": True}
        self.health = LinkHealth("MQTT", False, f"Connecting to {self._broker}.")
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if settings.username:
            client.username_pw_set(settings.username, os.environ.get(PASSWORD))
        if settings.tls or settings.ca_file:
            client.tls_set_context(_tls_context(settings.ca_file))
        client.will_set(f"{self._topic}/online", json.dumps(False), qos=1, retain=True)
        client.max_queued_messages_set(MOST_QUEUED)
        client.reconnect_delay_set(1, LONGEST_RETRY_S)
        client.connect_timeout = CONNECT_S
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_connect_fail = lambda *_: self._down("can't be reached, or is not trusted")
        client.connect_async(settings.host, settings.port, KEEPALIVE_S)
        client.loop_start()

    def send(self, name: str, content: object, keep: bool) -> None:
        """With `keep`, a message waits for a broker that is down. Others would be stale by then."""
        self._client.publish(f"{self._topic}/{name}", json.dumps(content), qos=int(keep))

    def set_state(self, name: str, content: object) -> None:
        self._states[name] = content
        self._send_state(name)

    def close(self) -> None:
        self.set_state("online", False)
        self._client.disconnect()
        self._client.loop_stop()

    def _send_state(self, name: str) -> None:
        sent: object = self
        while sent is not self._states[name]:  # the other thread may have changed it meanwhile
            sent = self._states[name]
            # Never queued, or an old state would follow the present one after an outage.
            self._client.publish(f"{self._topic}/{name}", json.dumps(sent), retain=True)

    def _on_connect(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        if reason.is_failure:
            self._down(f"refuses the station ({reason}). Check the username and {PASSWORD}")
            return
        self.health = LinkHealth("MQTT", True, f"Connected to {self._broker}.")
        for name in list(self._states):
            self._send_state(name)

    def _on_disconnect(self, *_: Any) -> None:
        if self.health.is_up:
            self._down("has stopped answering")

    def _down(self, why: str) -> None:
        self.health = LinkHealth("MQTT", False, f"The broker at {self._broker} {why}.")


def _tls_context(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise UserError(
            f"{ca_file} is missing, or is no certificate. Give mqtt.ca_file as a PEM file."
        ) from error
