"""Point symmetry groups, generated from their generators. The main axis is Z; a vertical plane is X = 0."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import CurvedScreenError, checked_choice, checked_count

AXES = "AXES"
AXIAL_GROUPS = ("Cn", "Cnv", "Cnh", "Sn", "Dn", "Dnh", "Dnd")
POLYHEDRAL_GROUPS = ("T", "Th", "Td", "O", "Oh", "I", "Ih")
GROUPS = (AXES, *AXIAL_GROUPS, *POLYHEDRAL_GROUPS)
MAX_ORDER = 120

_X, _Y, _Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


class Symmetry(NamedTuple):
    """`axes` counts when `group` is AXES, and `order` when it is axial; each is kept for a change back."""

    group: str = AXES
    axes: str = "X"
    order: int = 6

    def changed(self, axes: object = None, group: object = None, order: object = None) -> "Symmetry":
        """With the settings that are given, checked."""
        family = self.group if group is None else checked_choice("Group", group, GROUPS)
        if axes is not None and group is not None and family != AXES:
            raise CurvedScreenError("Give either axes or a group, not both")
        return Symmetry(
            family if axes is None else AXES,
            self.axes if axes is None else _checked_axes(axes),
            self.order if order is None else checked_count("Order", order, 1, MAX_ORDER),
        )

    def operations(self) -> Array:
        """Every element as a 3 × 3 matrix, the identity first."""
        return _closure(self)

    def planes(self) -> list[Array]:
        """The normal of each mirror plane."""
        reflections = (op for op in self.operations() if np.linalg.det(op) < 0 and np.trace(op) > 1 - 1e-9)
        return [_fixed_direction(-op) for op in reflections]

    def rotation_axes(self) -> list[Array]:
        """The direction of each axis that something turns about, with or without a reflection."""
        found: list[Array] = []
        for op in self.operations():
            turn = op * np.linalg.det(op)
            if abs(np.trace(op)) < 3 - 1e-9 and abs(np.trace(op) - 1) + abs(np.linalg.det(op) + 1) > 1e-9:
                axis = _fixed_direction(turn)
                if all(abs(axis @ other) < 1 - 1e-9 for other in found):
                    found.append(axis)
        return found


def _checked_axes(value: object) -> str:
    parts = value if isinstance(value, str | list | tuple | set | frozenset) else ()
    letters = set("".join(map(str, parts)).upper()) - set(" ,;+")
    if not letters or not letters <= set("XYZ"):
        raise CurvedScreenError(f'Axes must be one or more of X, Y and Z, such as "XY", not {value!r}')
    return "".join(sorted(letters))


def _generators(symmetry: Symmetry) -> list[Array]:
    if symmetry.group == AXES:
        return [_reflection({"X": _X, "Y": _Y, "Z": _Z}[axis]) for axis in symmetry.axes]
    spin, flip = _turn(_Z, symmetry.order), _turn(_Y, 2)
    vertical, horizontal, inversion = _reflection(_X), _reflection(_Z), -np.eye(3)
    alternate = horizontal @ _turn(_Z, 2 * symmetry.order)
    tetrahedral = [_turn(_Z, 2), _turn((1, 1, 1), 3)]
    octahedral = [_turn(_Z, 4), _turn((1, 1, 1), 3)]
    # Half turn about the middle of an edge that leaves the top corner.
    icosahedral = [_turn(_Z, 5), _turn((0, 1, (1 + math.sqrt(5)) / 2), 2)]
    return {
        "Cn": [spin],
        "Cnv": [spin, vertical],
        "Cnh": [spin, horizontal],
        "Sn": [alternate],
        "Dn": [spin, flip],
        "Dnh": [spin, flip, horizontal],
        "Dnd": [alternate, vertical],
        "T": tetrahedral,
        "Th": [*tetrahedral, inversion],
        "Td": [*tetrahedral, _reflection((1, -1, 0))],
        "O": octahedral,
        "Oh": [*octahedral, inversion],
        "I": icosahedral,
        "Ih": [*icosahedral, inversion],
    }[symmetry.group]


@lru_cache(maxsize=64)
def _closure(symmetry: Symmetry) -> Array:
    generators = _generators(symmetry)
    elements = [np.eye(3)]
    for element in elements:
        for generator in generators:
            product = generator @ element
            if np.abs(np.array(elements) - product).max(axis=(1, 2)).min() > 1e-6:
                elements.append(product)
    group: Array = np.round(elements, 14) + 0.0
    group.flags.writeable = False
    return group


def _turn(axis: tuple[float, ...], order: int) -> Array:
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    angle = math.tau / order
    turn: Array = np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    return turn


def _reflection(normal: tuple[float, ...]) -> Array:
    reflection: Array = np.eye(3) - 2 * np.outer(normal, normal) / np.dot(normal, normal)
    return reflection


def _fixed_direction(turn: Array) -> Array:
    direction: Array = np.linalg.svd(turn - np.eye(3))[2][-1]
    return direction
