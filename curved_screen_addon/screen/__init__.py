"""Screens, LED walls and the bend."""
