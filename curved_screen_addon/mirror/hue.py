"""Turns the hue of copies. Our materials read the turn from a property of the empty that instances them."""

import colorsys
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Node, NodesModifier, NodeTree, Object

from ..blender.checks import has, is_local
from ..blender.meshes import read
from ..blender.versions import get_input, input_property
from ..nodes.tracer import Graph, Socket
from .settings import settings_of

HUE = "curved_screen_hue"
# In a material of ours, the name of the node that gives the stroke's colour.
COLOR_NODE = "Stroke Color"
# On a material whose colour node may be turned.
TAKES_HUE = "curved_screen_takes_hue"
_TURN = "Hue Shift"


def spread(hue_shift: float, count: int) -> list[float]:
    return [hue_shift * number / count % 1 for number in range(count)]


def hues(parent: Object) -> list[float]:
    """The turn of hue, from 0 to 1, for each of a mirror's operations."""
    symmetry, options = settings_of(parent)
    return spread(options.hue_shift, len(symmetry.operations()))


def color_node(material: Material | None) -> Node | None:
    tree = material.node_tree if material and has(material, TAKES_HUE) else None
    return tree.nodes.get(COLOR_NODE) if tree else None


def prepare_materials(strokes: Iterable[Object]) -> None:
    """Only these strokes' materials turn: exporters lose a colour that passes through the nodes for it."""
    used = {material for stroke in strokes for material in _materials(stroke)}
    for material in bpy.data.materials:
        if has(material, TAKES_HUE) and is_local(material):
            _set_turning(material, material in used)


def turn_hue(obj: Object, turn: float, cache: dict[tuple[ID, float], ID]) -> None:
    """Give a baked copy the colours that it showed. `cache` lets copies share the data that this makes."""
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
        painted += [getattr(node, "layer_name", "")] * is_painted
    if turn and painted and isinstance(mesh := obj.data, Mesh):
        if (mesh, turn) not in cache:
            cache[mesh, turn] = _repainted(mesh, set(painted), turn)
        obj.data = cache[mesh, turn]  # type: ignore[assignment]


def _fixed(source: Material, turn: float) -> Material:
    material = source.copy()
    assert material
    _set_turning(material, False)
    if (node := color_node(material)) and node.type == "RGB":
        material.diffuse_color = _turned(node.outputs[0].default_value, turn)  # type: ignore[attr-defined, assignment]
        node.outputs[0].default_value = material.diffuse_color  # type: ignore[attr-defined]
    del material[TAKES_HUE]
    return material


def _repainted(source: Mesh, names: set[str], turn: float) -> Mesh:
    mesh = source.copy()
    assert mesh
    for name in names.intersection(mesh.color_attributes.keys()):
        data = mesh.color_attributes[name].data  # type: ignore[attr-defined]
        colors, which = np.unique(read(data, "color", 4), axis=0, return_inverse=True)
        turned = np.array([_turned(color, turn) for color in colors.tolist()], np.float32)
        data.foreach_set("color", turned[which.ravel()].ravel())
    return mesh


def _turned(color: Sequence[float], turn: float) -> tuple[float, ...]:
    hue, saturation, value = colorsys.rgb_to_hsv(*color[:3])
    return (*colorsys.hsv_to_rgb((hue + turn) % 1, saturation, value), color[3])


def _materials(obj: Object) -> list[object]:
    """Those of its slots, and those that its modifiers set."""
    found: list[object] = [slot.material for slot in obj.material_slots]
    for each in obj.modifiers:
        if isinstance(each, NodesModifier) and each.node_group and each.node_group.interface:
            for item in each.node_group.interface.items_tree:
                is_material = getattr(item, "socket_type", "") == "NodeSocketMaterial"
                if is_material and (slot := input_property(each, getattr(item, "identifier", ""))):
                    found.append(get_input(*slot))
    return found


def _set_turning(material: Material, is_on: bool) -> None:
    source, tree = color_node(material), material.node_tree
    if not (source and tree) or is_on == (_TURN in tree.nodes):
        return
    if is_on:
        graph, old = Graph(tree), set(tree.nodes)
        turn = (
            graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=HUE)[2] + 0.5
        ) % 1
        turned = graph.add("ShaderNodeHueSaturation", {"Hue": turn}).socket.node
        _hand_over(tree, source, turned)
        graph.connect(turned, {"Color": Socket(graph, source.outputs[0])})
        for place, node in enumerate(each for each in tree.nodes if each not in old):
            node.name = _TURN if node == turned else f"{_TURN} {place}"
            node.location = (source.location.x + 180 * (place - 3), source.location.y + 240)
    else:
        _hand_over(tree, tree.nodes[_TURN], source)
        for node in [node for node in tree.nodes if node.name.startswith(_TURN)]:
            tree.nodes.remove(node)


def _hand_over(tree: NodeTree, old: Node, new: Node) -> None:
    for socket in [link.to_socket for link in old.outputs[0].links or ()]:
        tree.links.new(new.outputs[0], socket)  # type: ignore[arg-type]
