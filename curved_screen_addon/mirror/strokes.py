"""New strokes, and the pen: the color and thickness of the next line. Those already drawn keep theirs."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import ID, Curve, Material, Object, UILayout

from ..blender import ui
from ..blender.checks import data_of, is_local, require_editable, require_unlinked
from ..blender.context import Context, current, metres_per_unit, sure
from ..blender.evaluation import forget_us
from ..blender.hierarchy import collections_of, new_object
from ..blender.meshes import read
from ..blender.scratch import claim, copy_of
from ..blender.undo import store_whole_file
from ..blender.versions import brush_size, grease_pencils
from ..core.errors import checked_choice, checked_number
from ..nodes.fields import Fields
from ..nodes.layout import tidy
from ..nodes.material import MaterialSpec
from ..nodes.setting import View, computed
from ..nodes.socket_spec import SocketSpec
from ..nodes.tracer import Graph
from .hue import COLOR_NODE, TAKES_HUE, color_node
from .mirror import Mirror, new_parent, start_mirror
from .settings import LAST_CURVE

KINDS = ("CURVE", "GREASE_PENCIL")
DEFAULT_RADIUS = 0.02
Color = tuple[float, ...]
COLOR = SocketSpec("Color", "Color", (0.9, 0.25, 0.03), "Of the next line that you draw")
_THICKNESS = SocketSpec(
    "Thickness",
    "Float",
    0.04,
    "Of the next line that you draw",
    1e-6,
    subtype="DISTANCE",
    ui_options={"step": 0.2},
)


def _build_ink(material: Material, graph: Graph) -> None:
    color = graph.add("ShaderNodeRGB")
    sure(color.socket.node).name, material[TAKES_HUE] = COLOR_NODE, True
    color.socket.default_value = material.diffuse_color = COLOR.encode(COLOR.default)
    surface = graph.add("ShaderNodeBsdfPrincipled", {"Base Color": color})
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface})
    tidy(graph.tree)


INK = MaterialSpec("Ink", 1, _build_ink)


class Pen(View):
    """What the Draw tool adds to an object. Each kind of object has a subclass."""

    object: Object

    def __init__(self, obj: Object) -> None:
        self.object = obj

    @computed(COLOR)
    def color(self) -> Color:
        return self.read_color()

    @color.setter
    def _set_color(self, color: Color) -> None:
        require_unlinked(sure(require_editable(self.object).data))
        self.write_color(color)

    @computed(_THICKNESS)
    def thickness(self) -> float:
        return self.read_thickness()

    @thickness.setter
    def _set_thickness(self, thickness: float) -> None:
        require_unlinked(sure(require_editable(self.object).data))
        self.write_thickness(thickness)

    def read_color(self) -> Color:
        raise NotImplementedError

    def write_color(self, color: Color) -> None:
        raise NotImplementedError

    def read_thickness(self) -> float:
        return 2 * data_of(self.object, Curve).bevel_depth

    def write_thickness(self, thickness: float) -> None:
        """Changes the curve's bevel, and makes up for that in the radius of each point."""
        curve = data_of(self.object, Curve)
        for points in (
            spline.bezier_points or spline.points for spline in curve.splines if curve.bevel_depth
        ):
            points.foreach_set("radius", read(points, "radius") * (2 * curve.bevel_depth / thickness))
        curve.bevel_depth = thickness / 2

    def recolor(self) -> None:
        """Gives the pen's color to the selected lines or, in Object Mode, to all of them."""
        raise NotImplementedError


class TubePen(Pen):
    """Draws on a curve. A new spline takes the first material."""

    def read_color(self) -> Color:
        material = next((slot.material for slot in self.object.material_slots), None)
        if node := color_node(material):
            return tuple(node.outputs[0].default_value[:3])  # type: ignore[attr-defined]
        return material.diffuse_color[:3] if material else (0.8, 0.8, 0.8)  # type: ignore[index]

    def write_color(self, color: Color) -> None:
        obj, curve = self.object, data_of(self.object, Curve)
        obj.active_material_index = 0
        material = obj.active_material
        if lines := [spline for spline in curve.splines if spline.material_index == 0]:
            for _ in range(1 if curve.materials else 2):
                curve.materials.append(material)
            for spline in lines:
                spline.material_index = len(curve.materials) - 1
        if not (material and INK.describes(material) and color_node(material)):
            # A user's material is replaced, not edited.
            material = obj.active_material = INK.new()
        elif material.users > 1 or not is_local(material):
            material = obj.active_material = copy_of(material)
        material.diffuse_color = COLOR.encode(color)
        sure(color_node(material)).outputs[0].default_value = COLOR.encode(color)  # type: ignore[attr-defined]

    def recolor(self) -> None:
        for spline in data_of(self.object, Curve).splines:
            selected = [point.select_control_point for point in spline.bezier_points]
            if self.object.mode == "OBJECT" or any(selected) or any(point.select for point in spline.points):
                spline.material_index = 0


class PencilPen(Pen):
    """Draws with Grease Pencil. A new stroke takes the active material, and the brush's size."""

    def read_color(self) -> Color:
        material = self.object.active_material
        return material.grease_pencil.color[:3] if material and material.grease_pencil else (0, 0, 0)  # type: ignore[index]

    def write_color(self, color: Color) -> None:
        obj, material = self.object, self.object.active_material
        is_used = any(stroke.material_index == obj.active_material_index for stroke in self._strokes())
        if not material or is_used or material.users > 1 or not is_local(material):
            if is_used:
                obj.data.materials.append(None)  # type: ignore[union-attr]
                obj.active_material_index = len(obj.material_slots) - 1
            material = obj.active_material = copy_of(material) if material else new_pencil_material()
            # An imported sketch finds its shared material by a mark.
            forget_us(material)
        material.diffuse_color = sure(material.grease_pencil).color = COLOR.encode(color)

    def recolor(self) -> None:
        for stroke in self._strokes():
            if self.object.mode == "OBJECT" or stroke.select:
                stroke.material_index = self.object.active_material_index
                for point in stroke.points:
                    point.vertex_color = (0, 0, 0, 0)

    def _strokes(self) -> list[Any]:
        layers = getattr(self.object.data, "layers", ())
        return [stroke for layer in layers for frame in layer.frames for stroke in frame.drawing.strokes]


def new_pencil_material(name: str = "Pencil", color: Color = COLOR.default) -> Material:
    material = claim(bpy.data.materials.new(name))
    bpy.data.materials.create_gpencil_data(material)
    sure(material.grease_pencil).color = COLOR.encode(color)
    return material


# By the type of object. The sketch import adds its own.
PENS: dict[str, Callable[[Object], Pen | None]] = {"CURVE": TubePen, "GREASEPENCIL": PencilPen}
_FIELDS = Fields("curved_screen_stroke", Pen, lambda context: pen_of(context.object))


def pen_of(obj: Object | None) -> Pen | None:
    return PENS[obj.type](obj) if obj and obj.type in PENS else None


class CURVED_SCREEN_OT_recolor_lines(ui.ActiveOperator):
    """Give the selected lines this color"""

    bl_idname = "curved_screen.recolor_lines"
    bl_label = "Recolor Selected"
    missing = "Select a drawn line"

    @classmethod
    def active(cls, context: Context) -> Pen | None:
        return pen_of(context.object)

    def work(self, context: Context, active: Pen) -> None:
        color = active.color
        for obj in {active.object, *context.selected_objects}:
            if obj.mode == active.object.mode and (pen := pen_of(obj)):
                if pen.color != color:
                    pen.color = color
                pen.recolor()
                sure(obj.data).update_tag()
        store_whole_file()


def draw_pen(context: Context, layout: UILayout) -> None:
    """Draws the pen's rows, and the operator that recolors."""
    layout.label(text="Next Line")
    _FIELDS.draw(layout, "color")
    if sure(context.object).type != "GREASEPENCIL":
        _FIELDS.draw(layout, "thickness")
    elif context.mode == "PAINT_GREASE_PENCIL" and (size := brush_size(context.tool_settings)):
        layout.prop(*size, text="Thickness")
    if context.mode != "PAINT_GREASE_PENCIL":
        layout.operator("curved_screen.recolor_lines", icon="BRUSH_DATA")


def add_sketch() -> Mirror:
    """Adds an empty at the 3D cursor, mirrored in X, with no strokes yet."""
    parent = new_parent("Sketch")
    parent.matrix_world = current().scene.cursor.matrix
    return start_mirror(parent, adopt=True)


def add_stroke(
    parent: Object, kind: str = "CURVE", radius: float | None = None, color: object = None
) -> Object:
    """Adds an empty stroke to a mirrored parent. Without `radius` and `color`, the last curve's look is continued."""
    Mirror(parent)
    kind = checked_choice("Kind", kind, KINDS)
    radius = None if radius is None else checked_number("Radius", radius, 0)
    color = None if color is None else COLOR.checked(color)
    data = _new_curve(last_curve(parent), radius) if kind == "CURVE" else _new_pencil()
    stroke = new_object("Stroke", data, collections_of(parent))
    stroke.parent = parent
    if kind == "CURVE" and is_local(parent):
        parent[LAST_CURVE] = stroke.name
    if color:
        sure(pen_of(stroke)).color = color
    return stroke


def last_curve(parent: Object) -> Curve | None:
    newest = bpy.data.objects.get(parent.get(LAST_CURVE, ""))
    children = [newest] if newest and newest.parent == parent else parent.children
    curves = [child.data for child in children if child.type == "CURVE" and isinstance(child.data, Curve)]
    return curves[-1] if curves else None


def _new_curve(last: Curve | None, radius: float | None) -> Curve:
    curve = claim(bpy.data.curves.new("Stroke", "CURVE"))
    curve.dimensions, curve.use_fill_caps = "3D", True
    usual = (last and last.bevel_depth) or DEFAULT_RADIUS / metres_per_unit()
    curve.bevel_depth = usual if radius is None else radius
    curve.materials.append(last.materials[0] if last and last.materials else INK.new())
    return curve


def _new_pencil() -> ID:
    pencil = claim(grease_pencils().new("Stroke"))
    layer = pencil.layers.new("Layer", set_active=True)
    layer.frames.new(current().scene.frame_current)
    layer.use_lights = False
    pencil.materials.append(new_pencil_material())
    return pencil
