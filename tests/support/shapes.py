"""Independent answers for screens: the contract's formulas, and a walk along the plan of a sectioned screen."""

import numpy as np

from .blender import unit


def bent(uv, width, height, radius, radius_vertical=0.0, y=0.0):
    """Points and display normals by circle geometry, in 64 bits."""
    x, z = (uv[:, 0] - 0.5) * width, (uv[:, 1] - 0.5) * height
    y, normal = y + 0 * x, np.array([0 * x, 0 * x - 1, 0 * x])
    if radius_vertical:
        angle, reach = z / radius_vertical, radius_vertical + y
        z, y = reach * np.sin(angle), reach * np.cos(angle) - radius_vertical
        normal = np.array([0 * x, -np.cos(angle), -np.sin(angle)])
    if radius:
        angle, reach = x / radius, radius + y
        x, y = reach * np.sin(angle), reach * np.cos(angle) - radius
        normal = np.array([normal[1] * np.sin(angle), normal[1] * np.cos(angle), normal[2]])
    return np.stack([x, y, z], axis=1), normal.T


def walk(steps):
    """Where a pen stands, as x + iy, after each (turn toward the viewer, length) from the origin along +X."""
    turns, lengths = np.array(steps, float).T
    return np.cumsum(lengths * np.exp(-1j * np.cumsum(turns)))


def arc_steps(length, radius, count=2000):
    """Short chords, with half a turn before and after each."""
    turn = length / radius / count if radius else 0.0
    chord = 2 * radius * np.sin(turn / 2) if radius else length / count
    return [(turn / 2, chord), (turn / 2, 0)] * count


def to_world(obj, points):
    matrix = np.array(obj.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def rigid_part(obj):
    """The world matrix with its scale's size taken out, and its signs left in."""
    matrix = np.array(obj.matrix_world)
    return unit(matrix[:3, :3].T).T, matrix[:3, 3]
