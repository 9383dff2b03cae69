"""Measures and threshold calibration."""
