"""Presets for monitors and LED cabinets."""
