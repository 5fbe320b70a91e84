"""Bend Object."""
