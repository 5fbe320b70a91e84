"""A sketch's settings. They live on its root, an empty, and drivers carry them to the strokes' modifiers."""

from __future__ import annotations

from typing import NamedTuple

from bpy.types import Object, bpy_struct

from ..blender.checks import has, require_object
from ..blender.drivers import DriverSource, drive
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.setting import Setting, View
from ..nodes.socket_spec import Choice, SocketSpec
from ..nodes.store import Properties
from .groups import GLOW_STRENGTH, REPLAY, REVEAL, STROKES, WIDTH

# On a root: what the import found.
FOUND = "curved_screen_sketch"
# On a root: what its file holds beside strokes, in words.
NOT_IMPORTED = "curved_screen_not_imported"

SHAPES = (
    Choice("BRUSH", "By Brush", "Ribbons, tubes or solid hulls, as each stroke's brush draws"),
    Choice("RIBBON", "Ribbons", "Every stroke is a flat band"),
    Choice("TUBE", "Tubes", "Every stroke is round"),
)
SHADINGS = (
    Choice("BRUSH", "By Brush", "Lit, unlit or glowing, as each stroke's brush is"),
    Choice("LIT", "Lit", "Every stroke takes the scene's light"),
    Choice("UNLIT", "Unlit", "Every stroke shows its own color, without any light"),
)
# Each is named after the modifier input that it drives.
_WIDTH = WIDTH._replace(ui_options={"soft_max": 4.0, "step": 1})
_GLOW = GLOW_STRENGTH._replace(ui_options={"soft_max": 10.0, "step": 5})
_SHAPE = SocketSpec("Shape", "Int", "BRUSH", "What the strokes are drawn as", choices=SHAPES)
_SHADING = SocketSpec("Shading", "Int", "BRUSH", "How the strokes take light", choices=SHADINGS)


class Found(NamedTuple):
    strokes: int
    pairs: int
    planes: int
    hidden_layers: int


def stored_on(root: Object) -> Properties:
    return Properties(root, "A sketch", (REVEAL, _WIDTH, _SHAPE, _SHADING, _GLOW))


class _Glow(Setting[float]):
    def write(self, view: Sketch, value: float) -> None:
        """Connects the strokes first, if the sketch is from a file that has no such setting."""
        if not view.inputs.can_draw(_GLOW.name):
            for obj in (obj for obj in view.stroke_objects if find_modifier(obj, STROKES)):
                follow(obj, Inputs(obj, STROKES).path(_GLOW.name), view.object, _GLOW.name)
        super().write(view, value)


class Sketch(View):
    """The settings of the imported sketch that an object is part of."""

    inputs: Properties
    object: Object

    reveal = Setting[float](REVEAL)
    width = Setting[float](_WIDTH)
    shape = Setting[str](_SHAPE)
    shading = Setting[str](_SHADING)
    glow = _Glow(_GLOW)

    def __init__(self, obj: Object) -> None:
        if not (root := root_of(require_object(obj))):
            raise CurvedScreenError(f'"{obj.name}" is not part of an imported sketch')
        self.object, self.inputs = root, stored_on(root)

    @property
    def found(self) -> Found:
        return Found(*self.object[FOUND])

    @property
    def stroke_objects(self) -> list[Object]:
        below = self.object.children_recursive
        return [obj for obj in below if find_modifier(obj, STROKES) or find_modifier(obj, REPLAY)]


def root_of(obj: Object | None) -> Object | None:
    while obj and not has(obj, FOUND):
        obj = obj.parent
    return obj


def follow_root(inputs: Inputs, root: Object) -> None:
    for name in sorted(stored_on(root).socket_specs.keys() & inputs.socket_specs.keys()):
        follow(inputs.object, inputs.path(name), root, name)


def follow(owner: bpy_struct[object], path: str, root: Object, name: str, expression: str = "value") -> None:
    stored = stored_on(root)
    default = stored.socket_spec(name).encode(stored.socket_spec(name).default)
    # A deleted root reads as 0, which would take the strokes with it.
    sources = {
        "value": DriverSource(root, stored.path(name), default),
        "has_root": DriverSource(root, f'["{FOUND}"][0]', 1),
    }
    drive(owner, path, f"{expression} if has_root else {default}", **sources)
