"""Turns the hue of copies. Our materials read the turn from a property of the empty that instances them."""

import colorsys
from collections.abc import Iterable, Sequence
from itertools import chain

import bpy
import numpy as np
from bpy.types import ID, Curve, Material, Mesh, Node, NodesModifier, NodeTree, Object

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.meshes import read
from ..blender.scratch import copy_of
from ..blender.versions import input_values
from ..core.arrays import Array
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import KIND
from .settings import MirrorSettings
from .weld import seen_from

HUE = "curved_screen_hue"
# In a material of ours, the name of the node that gives the stroke's colour.
COLOR_NODE = "Stroke Color"
# On a material whose colour node may be turned.
TAKES_HUE = "curved_screen_takes_hue"
# A step off every plane and axis, for a part whose middle lies on one.
_ASIDE = np.array([1e-4, 1e-2, 1e-4])


def spread(parent: Object, settings: MirrorSettings, parts: Iterable[Object]) -> list[float]:
    """Lists a turn from 0 to 1 for each operation. They rise with the angle of the first part's copies about Z."""
    operations = settings.symmetry.operations()
    steps = np.arange(len(operations))
    if settings.hue_shift and settings.symmetry.is_point_group:
        middle = _first_middle(parent, parts)
        x, y, _ = (operations[:, :3, :3] @ (middle + _ASIDE * (np.linalg.norm(middle) or 1) / 100)).T
        angles = np.arctan2(y, x)
        steps = np.argsort(np.argsort(((angles - angles[0]) / np.pi / 2).round(9) % 1, kind="stable"))
    return list((settings.hue_shift * steps / len(steps) % 1).tolist())


def shows_something(part: Object) -> bool:
    """Tells whether a part has a size. Blender gives a curve without lines that of a cube."""
    is_blank = isinstance(part.data, Curve) and part.type == "CURVE" and not part.data.splines
    return bool(part.data and any(part.dimensions[:]) and not is_blank)


def _first_middle(parent: Object, parts: Iterable[Object]) -> Array:
    """Returns the middle of the first part that shows something, in the parent's space."""
    for part in parts:
        if shows_something(part):
            return seen_from(parent, part, np.array(part.bound_box)).mean(axis=0)
    return np.zeros(3)


def color_node(material: Material | None) -> Node | None:
    tree = material.node_tree if material and has(material, TAKES_HUE) else None
    return tree.nodes.get(COLOR_NODE) if tree else None


def takes_hue(obj: Object) -> bool:
    return any(map(color_node, _materials(obj)))


def prepare_materials(sources: Iterable[Object]) -> None:
    """Lets our materials on these sources turn, and no others. Exporters lose a colour that passes through the turn."""
    used = {material for obj in sources for material in _materials(obj)}
    for material in bpy.data.materials:
        if has(material, TAKES_HUE) and has(material, KIND) and is_local(material):
            _set_turning(material, is_on=material in used)


def turn_hue(obj: Object, turn: float, cache: dict[tuple[ID, float], ID]) -> None:
    """Gives a baked copy the colours that it showed. `cache` lets copies share the data that this makes."""
    painted = []
    for slot in obj.material_slots:
        material, node = slot.material, color_node(slot.material)
        if not (material and node):
            continue
        is_painted = node.type == "VERTEX_COLOR"
        key = material, 0 if is_painted else turn
        if key not in cache:
            cache[key] = _fixed(*key)
        slot.link, slot.material = "OBJECT", cache[key]  # type: ignore[assignment]
        if is_painted:
            painted.append(getattr(node, "layer_name", ""))
    if turn and painted and isinstance(mesh := obj.data, Mesh):
        if (mesh, turn) not in cache:
            cache[mesh, turn] = _repainted(mesh, set(painted), turn)
        obj.data = cache[mesh, turn]  # type: ignore[assignment]


def _fixed(source: Material, turn: float) -> Material:
    material = copy_of(source)
    _set_turning(material, is_on=False)
    if (node := color_node(material)) and node.type == "RGB":
        material.diffuse_color = _turned(node.outputs[0].default_value, turn)  # type: ignore[attr-defined, assignment]
        node.outputs[0].default_value = material.diffuse_color  # type: ignore[attr-defined]
    del material[TAKES_HUE]
    return material


def _repainted(source: Mesh, names: set[str], turn: float) -> Mesh:
    mesh = copy_of(source)
    for name in names.intersection(mesh.color_attributes.keys()):
        data = mesh.color_attributes[name].data  # type: ignore[attr-defined]
        colors, which = np.unique(read(data, "color", 4), axis=0, return_inverse=True)
        turned = np.array([_turned(color, turn) for color in colors.tolist()], np.float32)
        data.foreach_set("color", turned[which.ravel()].ravel())
    return mesh


def _turned(color: Sequence[float], turn: float) -> tuple[float, ...]:
    hue, saturation, value = colorsys.rgb_to_hsv(*color[:3])
    return (*colorsys.hsv_to_rgb((hue + turn) % 1, saturation, value), color[3])


def _materials(obj: Object) -> list[Material]:
    """Lists the materials in an object's slots, and those that its modifiers set."""
    inputs = (input_values(each) for each in obj.modifiers if isinstance(each, NodesModifier))
    found = chain((slot.material for slot in obj.material_slots), *inputs)
    return [each for each in found if isinstance(each, Material)]


def _set_turning(material: Material, *, is_on: bool) -> None:
    """Puts the nodes that turn the hue after the colour node, or takes them out again."""
    source, tree = color_node(material), material.node_tree
    if not (source and tree):
        return
    turning = _turning_nodes(tree)
    if is_on and not turning:
        graph, old = Graph(tree), set(tree.nodes)
        attribute = graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=HUE)
        turned = sure(graph.add("ShaderNodeHueSaturation", {"Hue": (attribute[2] + 0.5) % 1}).socket.node)
        _hand_over(tree, source, turned)
        graph.connect(turned, {"Color": Socket(graph, source.outputs[0])})
        for place, node in enumerate(node for node in tree.nodes if node not in old):
            node.location = (source.location.x + 180 * (place - 3), source.location.y + 240)
    elif turning and not is_on:
        _hand_over(tree, turning[-1], source)
        for node in turning:
            tree.nodes.remove(node)


def _turning_nodes(tree: NodeTree) -> list[Node]:
    """Follows the links from the hue attribute to its Hue/Saturation node. Names could be those of a user's nodes."""
    following = {link.from_node: sure(link.to_node) for link in tree.links}
    found = [node for node in tree.nodes if getattr(node, "attribute_name", "") == HUE][:1]
    while found and found[-1].type != "HUE_SAT":
        node = following.get(found[-1])
        if not node or node in found or node.type not in ("MATH", "HUE_SAT"):
            return []
        found.append(node)
    return found


def _hand_over(tree: NodeTree, old: Node, new: Node) -> None:
    for socket in [link.to_socket for link in old.outputs[0].links or ()]:
        tree.links.new(new.outputs[0], socket)  # type: ignore[arg-type]
