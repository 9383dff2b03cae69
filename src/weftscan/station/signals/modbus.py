"""Driving a PLC's stop and heartbeat coils over Modbus TCP, on a thread of its own."""

import logging
import threading

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from weftscan.station.signals.settings import ModbusSettings
from weftscan.station.signals.status import LinkHealth

TIMEOUT_S = RETRY_S = 1.0

logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # failures show in the link's health


class _Refused(Exception):
    """The PLC answers, but not with success."""


class ModbusLink:
    """Writes the stop coil at each change and each beat, so a PLC that restarts learns it again.

    The heartbeat changes only when `beat` is called and the stop coil could be written.
    """

    def __init__(self, settings: ModbusSettings, stop: bool) -> None:
        assert settings.host
        self._settings, self._plc = settings, f"{settings.host}:{settings.port}"
        self._client = ModbusTcpClient(
            settings.host, port=settings.port, timeout=TIMEOUT_S, retries=0
        )
        self.health = LinkHealth("PLC", False, f"Connecting to {self._plc}.")
        self._stop, self._heart = stop, False
        self._beat_is_due = self._is_closed = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="modbus", daemon=True)
        self._thread.start()

    def set_stop(self, stop: bool) -> None:
        self._stop = stop
        self._wake.set()

    def beat(self) -> None:
        self._beat_is_due = True
        self._wake.set()

    def close(self) -> None:
        """Leave the coils as they are. The PLC sees the heartbeat end."""
        self._is_closed = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        while True:
            self._wake.clear()
            is_last = self._is_closed
            self._update()
            if is_last:
                break
            self._wake.wait(None if self.health.is_up else RETRY_S)
        self._client.close()

    def _update(self) -> None:
        is_beat, self._beat_is_due = self._beat_is_due, False
        try:
            self._write(self._settings.stop_coil, self._stop)
            if is_beat and self._settings.heartbeat_coil is not None:
                self._write(self._settings.heartbeat_coil, not self._heart)
                self._heart = not self._heart
        except _Refused as error:
            self._beat_is_due |= is_beat  # or the next try would pass for a success
            self.health = LinkHealth("PLC", False, f"The PLC at {self._plc} {error}.")
        except ModbusException, OSError:
            self._client.close()
            self.health = LinkHealth("PLC", False, f"The PLC at {self._plc} doesn't answer.")
        else:
            self.health = LinkHealth("PLC", True, f"Connected to {self._plc}.")

    def _write(self, coil: int, value: bool) -> None:
        unit = self._settings.unit
        if self._client.write_coil(coil, value, device_id=unit).isError():
            raise _Refused(f"refuses coil {coil} of unit {unit}. Check those settings")
