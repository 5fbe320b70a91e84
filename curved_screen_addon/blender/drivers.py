"""Drivers that Blender evaluates itself, also with auto-run scripts off."""

from typing import NamedTuple

from bpy.types import ID, FCurve, bpy_struct


class DriverSource(NamedTuple):
    """A property that a driver reads. `fallback` stands in while it is missing."""

    block: ID
    path: str
    fallback: float | None = None


def drive(
    owner: "bpy_struct[object]", path: str, expression: str = "", index: int = -1, /, **sources: DriverSource
) -> FCurve:
    """Replaces the property's driver. Without an expression, it copies its one source."""
    owner.driver_remove(path, index)
    curve = owner.driver_add(path, index)
    assert isinstance(curve, FCurve) and curve.driver
    # Blender adds a mapping through (0, 0) and (1, 1), which snaps the values near them.
    curve.keyframe_points.clear()
    for name, source in sources.items():
        variable = curve.driver.variables.new()
        variable.name = name
        [target] = variable.targets
        target.id_type, target.id, target.data_path = source.block.id_type, source.block, source.path
        if source.fallback is not None:
            target.use_fallback_value, target.fallback_value = True, source.fallback
    curve.driver.type, curve.driver.expression = "SCRIPTED" if expression else "SUM", expression
    return curve
