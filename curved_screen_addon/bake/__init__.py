"""Bake, which is the one job that spans screens, bends and mirrors."""
