"""From a model's name (alias, version, method or folder) to an open detector."""
