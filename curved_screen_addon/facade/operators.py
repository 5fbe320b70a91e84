"""Add > Curved Screen and Add > LED Wall."""

import math
from typing import Any

from bpy.props import (
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)

from ..host import ui
from ..host.registry import in_menu
from ..host.scene import metres_per_unit
from ..nodes.port import Port
from ..screen.data_sheets.files import CABINETS, MONITORS, preset_files
from ..screen.groups.smooth import SCREEN
from ..screen.groups.wall import WALL
from ..screen.properties import VIEWS
from .add import add_led_wall, add_screen
from .screen import Screen

_CUSTOM = "CUSTOM"
_CURVE_VIEWS = ("radius", "rating", "arc_angle", "chord", "depth")
# Blender doesn't hold on to the strings of an enum whose items come from a function.
_preset_items: dict[str, list[tuple[str, str, str]]] = {}


def _like(port: Port, **changes: Any) -> dict[str, Any]:
    """A property's arguments. Its limits are soft, so that a bad value is refused and not quietly clamped."""
    kind = {"subtype": port.subtype, "precision": 3} if port.subtype else {}
    text = {"name": port.name, "description": port.description}
    return {**text, "default": port.default, "soft_min": port.low, "soft_max": port.high, **kind, **changes}


def _preset_property(subdir: str, description: str) -> Any:
    def items(self: Any, context: Any) -> list[tuple[str, str, str]]:
        presets = [
            (name, name, "Check the figures against your own data sheet") for name in preset_files(subdir)
        ]
        _preset_items[subdir] = [(_CUSTOM, "Custom", "Enter the figures below"), *presets]
        return _preset_items[subdir]

    return EnumProperty(name="Preset", description=description, items=items)


def _shading_property() -> Any:
    items = [
        ("UNLIT", "Unlit", "The picture glows, whatever the light"),
        ("STANDARD", "Standard", "The picture is lit like a print"),
    ]
    return EnumProperty(name="Shading", description="How the picture answers light", items=items)


class _Add(ui.Operator):
    lengths: tuple[str, ...]
    length_views: tuple[str, ...] = ()

    # Blender remembers it along with the lengths, also into a file of another unit scale.
    unit_metres: FloatProperty(default=1, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        return None if context.mode == "OBJECT" else "Screens are added in Object Mode"

    def invoke(self: Any, context: Any, event: Any) -> Any:
        """Default and remembered lengths keep their real size, whatever the scene's unit scale."""
        units, self.unit_metres = self.unit_metres / metres_per_unit(), metres_per_unit()
        # A view that has no value yet stays unset, or it would count as the one that was given.
        views = [name for name in self.length_views if self.properties.is_property_set(name, ghost=False)]
        for name in (*self.lengths, *views):
            if not self.properties.is_property_set(name):
                value = getattr(self, name)
                setattr(self, name, value * units if isinstance(value, float) else value.copy() * units)
        shading = getattr(context.space_data, "shading", None)
        if shading and shading.type == "SOLID" and shading.color_type == "MATERIAL":
            # Shows the picture. Whatever has none keeps its material's colour.
            shading.color_type = "TEXTURE"
        return self.execute(context)

    def chosen_preset(self: Any) -> str | None:
        return None if self.preset == _CUSTOM else str(self.preset)

    def finish(self, context: Any, screen: Screen, derived: tuple[str, ...]) -> None:
        """The dialog's other fields take the figures that were worked out, ready to be changed."""
        for name in derived:
            setattr(self, name, getattr(screen, name))
        ui.select_only(context, [screen.object])
        for warning in screen.warnings:
            self.report({"WARNING"}, warning)


class CURVED_SCREEN_OT_add(_Add):
    """Add a screen that bends to a radius"""

    bl_idname = "curved_screen.add"
    bl_label = "Add Curved Screen"
    lengths = ("width", "height", "radius", "radius_vertical", "thickness")
    length_views = ("diagonal", "chord", "depth")

    preset: _preset_property(MONITORS, "A monitor's size, curve and resolution")
    size_by: EnumProperty(
        name="Size",
        description="How you know the size",
        items=[
            ("WIDTH", "Width and Height", "The active area"),
            ("DIAGONAL", "Diagonal", "The diagonal, with the aspect of the resolution"),
        ],
    )
    width: FloatProperty(**_like(SCREEN.port("Width")))
    height: FloatProperty(**_like(SCREEN.port("Height")))
    diagonal: FloatProperty(**VIEWS["diagonal"])
    resolution: IntVectorProperty(
        **_like(SCREEN.port("Resolution X"), name="Resolution", default=(1920, 1080)), size=2
    )
    curve_by: EnumProperty(
        name="Curve",
        description="How you know the curve",
        items=[(name.upper(), VIEWS[name]["name"], VIEWS[name]["description"]) for name in _CURVE_VIEWS],
    )
    radius: FloatProperty(**_like(SCREEN.port("Radius")))
    rating: StringProperty(**VIEWS["rating"])
    arc_angle: FloatProperty(**VIEWS["arc_angle"])
    chord: FloatProperty(**VIEWS["chord"])
    depth: FloatProperty(**VIEWS["depth"])
    radius_vertical: FloatProperty(**_like(SCREEN.port("Vertical Radius")))
    thickness: FloatProperty(**_like(SCREEN.port("Thickness")))
    segments: IntProperty(**_like(SCREEN.port("Segments")))
    shading: _shading_property()

    def _known(self, choice: str, views: tuple[str, ...]) -> str:
        """The view chosen in the dialog or, from a script, the one that was given."""
        if not self.properties.is_property_set(choice, ghost=False):
            given = [view for view in views if self.properties.is_property_set(view, ghost=False)]
            if given:
                setattr(self, choice, given[-1].upper())
        return str(getattr(self, choice).lower())

    def run(self, context: Any) -> None:
        size, curve = self._known("size_by", ("width", "diagonal")), self._known("curve_by", _CURVE_VIEWS)
        names = ["width", "height", "radius_vertical", "thickness", "segments", "shading", "resolution"]
        preset = self.chosen_preset()
        arguments = {name: getattr(self, name) for name in names + ([] if preset else [size, curve])}
        if "rating" in arguments:
            arguments["radius"] = arguments.pop("rating")
        screen = add_screen(**arguments, preset=preset)
        self.size_by, self.curve_by = size.upper(), curve.upper()
        self.finish(context, screen, ("width", "height", "diagonal", "resolution", *_CURVE_VIEWS))

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "preset")
        sheet = layout.column()
        sheet.enabled = self.preset == _CUSTOM
        sheet.prop(self, "size_by")
        _fields(sheet, self, *(("width", "height") if self.size_by == "WIDTH" else ("diagonal",)))
        sheet.prop(self, "resolution")
        sheet.separator()
        sheet.prop(self, "curve_by")
        sheet.prop(self, self.curve_by.lower())
        _fields(layout, self, "radius_vertical", "thickness", "segments")
        layout.row().prop(self, "shading", expand=True)


class CURVED_SCREEN_OT_add_led_wall(_Add):
    """Add a wall of flat LED cabinets, with an angle at each joint"""

    bl_idname = "curved_screen.add_led_wall"
    bl_label = "Add LED Wall"
    lengths = ("cabinet_size", "thickness")

    columns: IntProperty(**_like(WALL.port("Columns")))
    rows: IntProperty(**_like(WALL.port("Rows")))
    joint_angle: FloatProperty(**_like(WALL.port("Joint Angle")))
    preset: _preset_property(CABINETS, "A cabinet's size, pixels and largest joints")
    cabinet_size: FloatVectorProperty(
        name="Cabinet Size",
        description="Width and height of one cabinet",
        size=2,
        default=(0.5, 0.5),
        subtype="XYZ_LENGTH",
        soft_min=0.01,
        precision=3,
    )
    cabinet_pixels: IntVectorProperty(
        name="Pixels",
        description="Pixels across and down one cabinet",
        size=2,
        default=(176, 176),
        soft_min=1,
    )
    thickness: FloatProperty(**_like(WALL.port("Thickness")))
    shading: _shading_property()

    def run(self, context: Any) -> None:
        cabinet = ("cabinet_size", "cabinet_pixels", "thickness")
        arguments = {
            name: getattr(self, name) for name in ("columns", "rows", "joint_angle", "shading", *cabinet)
        }
        self.finish(context, add_led_wall(**arguments, preset=self.chosen_preset()), cabinet)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        _fields(layout, self, "columns", "rows")
        layout.prop(self, "joint_angle")
        ui.read_out(layout, "Arc Angle", f"{math.degrees(self.joint_angle * self.columns):.5g}°")
        layout.prop(self, "preset")
        sheet = layout.column()
        sheet.enabled = self.preset == _CUSTOM
        for name in ("cabinet_size", "cabinet_pixels", "thickness"):
            sheet.prop(self, name)
        layout.row().prop(self, "shading", expand=True)


def _fields(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


def draw_add_buttons(layout: Any) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    layout.operator(CURVED_SCREEN_OT_add.bl_idname, text="Curved Screen", icon="MOD_SIMPLEDEFORM")
    layout.operator(CURVED_SCREEN_OT_add_led_wall.bl_idname, text="LED Wall", icon="MESH_GRID")


@in_menu("VIEW3D_MT_add")
def _draw_add_menu(menu: Any, context: Any) -> None:
    menu.layout.separator()
    draw_add_buttons(menu.layout)
