"""What the station tells the line: stop rules, MQTT, Modbus and metrics."""
