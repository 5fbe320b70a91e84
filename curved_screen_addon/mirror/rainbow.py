"""Which turn of hue each copy gets."""

from collections.abc import Iterable

import numpy as np
from bpy.types import Curve, Object

from ..core.arrays import Array, transformed
from ..core.symmetry import HELIX, WALLPAPER_GROUPS, Symmetry

# A step off every plane and axis, for a part whose middle lies on one.
_ASIDE = np.array([1e-4, 1e-2, 1e-4])


def spread(parent: Object, symmetry: Symmetry, hue_shift: float, parts: Iterable[Object]) -> list[float]:
    """Lists a turn from 0 to 1 for each operation. They rise with the angle of the first part's copies about Z."""
    operations = symmetry.operations()
    steps = np.arange(len(operations))
    if hue_shift and symmetry.group not in (HELIX, *WALLPAPER_GROUPS):
        middle = _first_middle(parent, parts)
        x, y, _ = (operations[:, :3, :3] @ (middle + _ASIDE * (np.linalg.norm(middle) or 1) / 100)).T
        angles = np.arctan2(y, x)
        steps = np.argsort(np.argsort(((angles - angles[0]) / np.pi / 2).round(9) % 1, kind="stable"))
    return list((hue_shift * steps / len(steps) % 1).tolist())


def shows_something(part: Object) -> bool:
    """Tells whether a part has a size. Blender gives a curve without lines that of a cube."""
    is_blank = isinstance(part.data, Curve) and part.type == "CURVE" and not part.data.splines
    return bool(part.data and any(part.dimensions[:]) and not is_blank)


def _first_middle(parent: Object, parts: Iterable[Object]) -> Array:
    """Returns the middle of the first part that shows something, in the parent's space."""
    for part in parts:
        if shows_something(part):
            matrix = np.array(parent.matrix_world.inverted_safe() @ part.matrix_world)
            middle: Array = transformed(np.array(part.bound_box), matrix).mean(axis=0)
            return middle
    return np.zeros(3)
