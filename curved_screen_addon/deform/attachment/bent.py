"""A bent attachment, and each of its descendants, has a modifier that reads the screen's shape."""

from typing import Any

from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import ScreenModel, link_to
from ..groups.attach import BENT
from ..stack import add_modifier

_INVERSE = "(abs(1 / {0}) if {0} else 0)"
_WINGS = f"max({_INVERSE.format('b')}, {_INVERSE.format('c')})"
# For each input: an expression, simple enough to run with auto-run scripts off, and the settings a, b, c… in it.
_ON_SCREEN = {
    "Curvature": (f"max({_INVERSE.format('a')}, {_WINGS})", ("Radius", "Left Radius", "Right Radius")),
    "Vertical Curvature": ("1 / a if a else 0", ("Vertical Radius",)),
    "Corner Angle": ("max(abs(a), abs(b))", ("Left Hinge", "Right Hinge")),
}
_ON_WALL = {
    "Corner Angle": (
        f"max(abs(a), d * {_WINGS}, abs(e), abs(f))",
        ("Joint Angle", "Left Radius", "Right Radius", "Cabinet Width", "Left Hinge", "Right Hinge"),
    )
}


def wrap(screen: Any, obj: Any, subdivide: bool) -> None:
    if find_modifier(obj, BENT):
        return
    values = {**link_to(screen), "Subdivide": subdivide}
    inputs, model = add_modifier(obj, BENT, values), ScreenModel(screen)
    for name, (expression, settings) in (_ON_WALL if model.is_wall else _ON_SCREEN).items():
        _drive(inputs, name, expression, model.inputs, settings)


def _drive(inputs: Inputs, name: str, expression: str, source: Inputs, settings: tuple[str, ...]) -> None:
    inputs.object.driver_remove(inputs.path(name))
    curve = inputs.object.driver_add(inputs.path(name))
    curve.keyframe_points.clear()
    for letter, setting in zip("abcdef", settings, strict=False):
        variable = curve.driver.variables.new()
        variable.name = letter
        variable.targets[0].id = source.object
        variable.targets[0].data_path = source.path(setting)
    curve.driver.expression = expression
