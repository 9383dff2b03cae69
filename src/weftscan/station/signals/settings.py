"""The `station.signals` section of params.yaml: what stops the line, and who is told."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from weftscan.common.settings import ClassName, Section

Host = Annotated[str, Field(pattern=r"^[\w:-]{1,63}(\.[\w-]{1,63})*\.?$")]  # no scheme or path
Port = Annotated[int, Field(ge=1, le=65535)]
Coil = Annotated[int, Field(ge=0, le=65535)]


class StopRules(Section):
    longer_than_m: PositiveFloat | None
    repeats: Annotated[int, Field(ge=2)] | None
    repeats_within_m: PositiveFloat
    repeats_across_mm: PositiveFloat
    classes: list[ClassName]
    blind_m: Annotated[float, Field(ge=0)] | None
    blind_s: Annotated[float, Field(ge=0)] | None


class MqttSettings(Section):
    host: Host | None
    port: Port
    topic: Annotated[str, Field(pattern=r"^[^#+$\x00][^#+\x00]*$", max_length=200)]
    username: Annotated[str, Field(coerce_numbers_to_str=True)] | None
    tls: bool
    ca_file: str | None


class ModbusSettings(Section):
    host: Host | None
    port: Port
    unit: Annotated[int, Field(ge=0, le=255)]
    stop_coil: Coil
    heartbeat_coil: Coil | None

    @model_validator(mode="after")
    def _coils_differ(self) -> Self:
        if self.stop_coil == self.heartbeat_coil:
            raise ValueError("stop_coil and heartbeat_coil must differ")
        return self


class SignalSettings(Section):
    stop: StopRules
    mqtt: MqttSettings
    modbus: ModbusSettings
    heartbeat_s: Annotated[float, Field(ge=0.05, le=60)]
