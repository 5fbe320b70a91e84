"""A sketch's settings. They live on its root, an empty, and drivers carry them to the strokes' modifiers."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..core.errors import CurvedScreenError, checked_choice, checked_number
from ..nodes.modifier import Inputs, find_modifier, require_editable, require_object
from .groups import REPLAY, REVEAL, STROKES, WIDTH

# On a root: what the import found.
FOUND = "curved_screen_sketch"

SHAPES = (
    ("BRUSH", "By Brush", "Ribbons, tubes or solid hulls, as each stroke's brush draws"),
    ("RIBBON", "Ribbons", "Every stroke is a flat band"),
    ("TUBE", "Tubes", "Every stroke is round"),
)
SHADINGS = (
    ("BRUSH", "By Brush", "Lit, unlit or glowing, as each stroke's brush is"),
    ("LIT", "Lit", "Every stroke takes the scene's light"),
    ("UNLIT", "Unlit", "Every stroke shows its own color, without any light"),
)


class Found(NamedTuple):
    strokes: int
    pairs: int
    planes: int
    hidden_layers: int


class _Setting:
    """An ID property of the root, named after the modifier input that it drives."""

    def __init__(self, name: str, choices: tuple[tuple[str, str, str], ...] = (), **interface: Any) -> None:
        self.name, self.key = name, f"curved_screen_{name.lower()}"
        self.path = f'["{self.key}"]'
        self.choices = tuple(choice[0] for choice in choices)
        self.interface = {**interface, "items": list(choices)} if choices else interface

    def stored(self, value: object) -> float:
        if self.choices:
            return self.choices.index(checked_choice(self.name, value, self.choices))
        return checked_number(self.name, value, self.interface["min"], self.interface["max"])

    def add_to(self, root: Any, stored: float) -> None:
        root[self.key] = stored
        root.id_properties_ui(self.key).update(**self.interface)
        root.property_overridable_library_set(self.path, True)

    def __get__(self, sketch: Sketch, owner: type | None = None) -> Any:
        require_object(sketch.object)
        stored = sketch.object.get(self.key, self.interface["default"])
        return self.choices[stored] if self.choices else stored

    def __set__(self, sketch: Sketch, value: object) -> None:
        require_editable(sketch.object)
        if self.key in sketch.object:
            sketch.object[self.key] = self.stored(value)
        else:
            self.add_to(sketch.object, self.stored(value))
        sketch.object.update_tag()


class Sketch:
    """The settings of the imported sketch that an object is part of."""

    reveal = _Setting(
        "Reveal", default=1.0, min=0.0, max=1.0, subtype="FACTOR", description=REVEAL.description
    )
    width = _Setting(
        "Width", default=1.0, min=0.0, max=WIDTH.high, soft_max=4.0, step=1, description=WIDTH.description
    )
    shape = _Setting("Shape", SHAPES, default=0, description="What the strokes are drawn as")
    shading = _Setting("Shading", SHADINGS, default=0, description="How the strokes take light")

    def __init__(self, obj: Any) -> None:
        require_object(obj)
        self.object = root_of(obj)
        if not self.object:
            raise CurvedScreenError(f'"{obj.name}" is not part of an imported sketch')

    @property
    def found(self) -> Found:
        return Found(*self.object[FOUND])

    @property
    def stroke_objects(self) -> list[Any]:
        family = self.object.children_recursive
        return [obj for obj in family if find_modifier(obj, STROKES) or find_modifier(obj, REPLAY)]

    def data_path(self, setting: str) -> str:
        """The path to give the root's `keyframe_insert` or `driver_add`."""
        return SETTINGS[checked_choice("Setting", setting, tuple(SETTINGS))].path

    def keyframe(self, setting: str, frame: float | None = None) -> None:
        """Key a setting's present value, on the current frame unless one is given."""
        require_editable(self.object)
        when = {} if frame is None else {"frame": checked_number("Frame", frame)}
        self.object.keyframe_insert(self.data_path(setting), **when)


SETTINGS = {name: each for name, each in vars(Sketch).items() if isinstance(each, _Setting)}


def root_of(obj: Any) -> Any:
    while obj and FOUND not in obj:
        obj = obj.parent
    return obj


def follow_root(inputs: Inputs, root: Any) -> None:
    ports = {port.name for port in inputs.spec.inputs}
    for setting in SETTINGS.values():
        if setting.name in ports:
            drive(inputs.object, inputs.path(setting.name), root, setting)


def drive(owner: Any, path: str, root: Any, setting: _Setting, expression: str = "value") -> None:
    """Blender evaluates so simple an expression itself, also with scripts off."""
    curve = owner.driver_add(path)
    # Blender's default curve would snap values that are near 0 and 1.
    curve.keyframe_points.clear()
    # A deleted root reads as 0, which would take the strokes with it.
    default = setting.interface["default"]
    curve.driver.expression = f"{expression} if has_root else {default}"
    for name, source, fallback in (("value", setting.path, default), ("has_root", f'["{FOUND}"][0]', 1)):
        variable = curve.driver.variables.new()
        variable.name = name
        [target] = variable.targets
        target.id, target.data_path = root, source
        target.use_fallback_value, target.fallback_value = True, fallback
