"""A bent attachment, and each of its descendants, has a modifier that reads the screen's shape."""

from bpy.types import Object

from ...blender.drivers import DriverSource, drive
from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import ScreenModel, is_screen, link_to
from ..deformable import wrapping_of
from ..derived_inputs import keyed_values, tightest
from ..groups.attach import BENT
from ..groups.conform import CONFORMED
from ..stack import add_modifier, put_in_order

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
# Each vertex on a dome or a mesh costs many searches of the display.
_CONFORMED_FACES = 20_000


def wrap(screen: Object, obj: Object, anchor: Object | None, *, subdivide: bool) -> None:
    """Adds the modifier, unless the object has one. There is an anchor only on a screen without a flat state."""
    if wrapping_of(obj):
        return
    if anchor:
        values = {"Screen": screen, "Anchor": anchor, "Subdivide": subdivide, "Max Faces": _CONFORMED_FACES}
        add_modifier(obj, CONFORMED, values)
    else:
        drive_from(add_modifier(obj, BENT, {**link_to(screen), "Subdivide": subdivide}), screen)
    if not obj.override_library:
        put_in_order(obj)


def drive_from(inputs: Inputs, screen: Object) -> None:
    """Drives the inputs that tell the modifier how tight the screen's curve is at an Amount of 1."""
    model = ScreenModel(screen)
    # Reading the screen's data makes Blender run these again when a driver has changed one of its settings.
    order = DriverSource(screen, "data.use_auto_texspace")
    for name, (expression, settings) in (_ON_WALL if model.is_wall else _ON_SCREEN).items():
        sources = {
            letter: DriverSource(screen, model.inputs.path(setting))
            for letter, setting in zip("abcdef", settings, strict=False)
        }
        drive(inputs.object, inputs.path(name), expression, **sources, after_geometry=order)


def divide_for_keyframes(obj: Object) -> None:
    """Divides a bent attachment for the tightest of its screen's keyframes, so that its topology stays."""
    if not find_modifier(obj, BENT):
        return
    inputs = Inputs(obj, BENT)
    if not inputs.slots(["Steady"])[0]:
        # A group that is linked from an older file lacks these inputs.
        return
    screen = inputs["Screen"]
    is_steady = inputs["Steady"] and is_screen(screen) and ScreenModel(screen).is_smooth
    for name in ("Curvature", "Vertical Curvature"):
        radii = keyed_values(ScreenModel(screen).inputs, *_ON_SCREEN[name][1]) if is_steady else []
        inputs[f"Tightest {name}"] = tightest(radii)
