"""Geometry Nodes trees, written in Python."""
