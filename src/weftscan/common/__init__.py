"""Errors, settings, notes and safe files: what every package needs."""
