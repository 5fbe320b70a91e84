"""New, empty strokes to draw into, and their colour and thickness."""

import bpy
from bpy.types import ID, Curve, Material, Object

from ..blender.checks import data_of, is_local, require_editable
from ..blender.context import current, metres_per_unit, sure
from ..blender.hierarchy import collections_of, new_object
from ..blender.scratch import claim, copy_of
from ..blender.versions import grease_pencils
from ..core.errors import checked_choice, checked_number
from ..nodes.layout import tidy
from ..nodes.material import MaterialSpec
from ..nodes.setting import View, computed
from ..nodes.socket_spec import SocketSpec
from ..nodes.tracer import Graph
from .hue import COLOR_NODE, TAKES_HUE, color_node
from .mirror import Mirror, start_mirror
from .settings import LAST_CURVE

KINDS = ("CURVE", "GREASE_PENCIL")
DEFAULT_RADIUS = 0.02
_COLOR = SocketSpec("Color", "Color", (0.9, 0.25, 0.03), "Of this stroke. Those drawn before it keep theirs")
_THICKNESS = SocketSpec(
    "Thickness", "Float", 0.04, "The tube's diameter", 0, subtype="DISTANCE", ui_options={"step": 0.2}
)


def _build_ink(material: Material, graph: Graph) -> None:
    color = graph.add("ShaderNodeRGB")
    sure(color.socket.node).name, material[TAKES_HUE] = COLOR_NODE, True
    color.socket.default_value = material.diffuse_color = _COLOR.encode(_COLOR.default)
    surface = graph.add("ShaderNodeBsdfPrincipled", {"Base Color": color})
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface})
    tidy(graph.tree)


INK = MaterialSpec("Ink", 1, _build_ink)


def add_sketch() -> Mirror:
    """Adds an empty at the 3D cursor, mirrored in X, with no strokes yet."""
    parent = new_object("Sketch", None)
    parent.matrix_world = current().scene.cursor.matrix
    parent.empty_display_size = 0.2 / metres_per_unit()
    return start_mirror(parent, adopt=True)


def add_stroke(
    parent: Object, kind: str = "CURVE", radius: float | None = None, color: object = None
) -> Object:
    """Adds an empty stroke to a mirrored parent. Without `radius` and `color`, the last curve's look is continued."""
    Mirror(parent)
    kind = checked_choice("Kind", kind, KINDS)
    radius = None if radius is None else checked_number("Radius", radius, 0)
    color = None if color is None else _COLOR.checked(color)
    data = _new_curve(last_curve(parent), radius) if kind == "CURVE" else _new_pencil()
    stroke = new_object("Stroke", data, collections_of(parent))
    stroke.parent = parent
    if kind == "CURVE" and is_local(parent):
        parent[LAST_CURVE] = stroke.name
    if color:
        Stroke(stroke).color = color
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
    for material in (last and last.materials[:]) or [INK.new()]:
        curve.materials.append(material)
    return curve


def _new_pencil() -> ID:
    pencil = claim(grease_pencils().new("Stroke"))
    layer = pencil.layers.new("Layer", set_active=True)
    layer.frames.new(current().scene.frame_current)
    layer.use_lights = False
    ink = claim(bpy.data.materials.new("Pencil"))
    bpy.data.materials.create_gpencil_data(ink)
    sure(ink.grease_pencil).color = _COLOR.encode(_COLOR.default)
    pencil.materials.append(ink)
    data: ID = pencil
    return data


class Stroke(View):
    """The look of a drawn curve or Grease Pencil object."""

    object: Object

    def __init__(self, obj: Object) -> None:
        self.object = obj

    @computed(_COLOR)
    def color(self) -> tuple[float, ...]:
        material = self.object.active_material
        if material and material.grease_pencil:
            return material.grease_pencil.color[:3]  # type: ignore[index]
        if node := color_node(material):
            return tuple(node.outputs[0].default_value[:3])  # type: ignore[attr-defined]
        return material.diffuse_color[:3] if material else (0.8, 0.8, 0.8)  # type: ignore[index]

    @color.setter
    def _set_color(self, color: tuple[float, ...]) -> None:
        """Sets the colour on a material of the stroke's own. A user's material is replaced, not edited."""
        obj = require_editable(self.object)
        material = obj.active_material
        if not (material and (material.grease_pencil or (INK.describes(material) and color_node(material)))):
            material = obj.active_material = INK.new()
        elif material.users > 1 or not is_local(material):
            material = obj.active_material = copy_of(material)
        material.diffuse_color = rgba = _COLOR.encode(color)
        if material.grease_pencil:
            material.grease_pencil.color = rgba
        elif node := color_node(material):
            node.outputs[0].default_value = rgba  # type: ignore[attr-defined]

    @computed(_THICKNESS)
    def thickness(self) -> float:
        return 2 * data_of(self.object, Curve).bevel_depth

    @thickness.setter
    def _set_thickness(self, thickness: float) -> None:
        data_of(self.object, Curve).bevel_depth = thickness / 2
