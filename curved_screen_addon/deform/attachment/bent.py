"""A bent attachment, and each of its descendants, has a modifier that reads the screen's shape."""

from bpy.types import Object

from ...blender.drivers import DriverSource, drive
from ...nodes.modifier import Inputs
from ...screen.model import ScreenModel, is_screen, link_to
from ..deformable import wrapping_of
from ..derived_inputs import keyed_values, set_rounded, tightest
from ..groups.attach import BENT
from ..groups.conform import DRAPED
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


# Each of a drape's vertices costs many searches of the display.
_DRAPE_FACES = 20_000


def wrap(screen: Object, obj: Object, subdivide: bool, seat: Object | None) -> None:
    """`seat` is the anchor on a screen that has no flat state."""
    if wrapping_of(obj):
        return
    if seat:
        add_modifier(
            obj, DRAPED, {"Screen": screen, "Anchor": seat, "Subdivide": subdivide, "Max Faces": _DRAPE_FACES}
        )
    else:
        drive_from(add_modifier(obj, BENT, {**link_to(screen), "Subdivide": subdivide}), screen)
    if not obj.override_library:
        put_in_order(obj)


def drive_from(inputs: Inputs, screen: Object) -> None:
    source = ScreenModel(screen).inputs
    for name, (expression, settings) in (
        _ON_WALL if "Joint Angle" in source.socket_specs else _ON_SCREEN
    ).items():
        sources = {
            letter: DriverSource(screen, source.path(each))
            for letter, each in zip("abcdef", settings, strict=False)
        }
        drive(inputs.object, inputs.path(name), expression, **sources)


def steady(inputs: Inputs) -> None:
    """Divides for the tightest of the screen's keyframes."""
    source = (
        ScreenModel(screen).inputs if is_screen(screen := inputs["Screen"]) and inputs["Steady"] else None
    )
    for target, name in (
        ("Tightest Curvature", "Curvature"),
        ("Tightest Vertical Curvature", "Vertical Curvature"),
    ):
        settings = _ON_SCREEN[name][1]
        is_smooth = source and "Vertical Radius" in source.socket_specs
        set_rounded(
            inputs, target, tightest(keyed_values(source, *settings)) if source and is_smooth else 0.0
        )
