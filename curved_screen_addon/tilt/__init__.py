"""Tilt Brush and Open Brush sketches in the scene."""
