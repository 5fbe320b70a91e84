"""Turns the hue of copies. Our materials read the turn from a property of the empty that instances them."""

import colorsys
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from bpy.types import ID, Material, Mesh, Node, NodesModifier, NodeTree, Object

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.hierarchy import Survey
from ..blender.meshes import read
from ..blender.scratch import copy_of
from ..blender.versions import get_input, input_property
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import KIND
from .desired_state import mirrored_descendants
from .rainbow import spread
from .settings import settings_of

HUE = "curved_screen_hue"
# In a material of ours, the name of the node that gives the stroke's colour.
COLOR_NODE = "Stroke Color"
# On a material whose colour node may be turned.
TAKES_HUE = "curved_screen_takes_hue"


def hues(parent: Object) -> list[float]:
    """Lists the turn of hue, from 0 to 1, for each of a mirror's operations."""
    symmetry, options = settings_of(parent)
    parts = mirrored_descendants(Survey(), parent) if options.hue_shift else []
    return spread(parent, symmetry, options.hue_shift, parts)


def color_node(material: Material | None) -> Node | None:
    tree = material.node_tree if material and has(material, TAKES_HUE) else None
    return tree.nodes.get(COLOR_NODE) if tree else None


def takes_hue(obj: Object) -> bool:
    return any(color_node(each) for each in _materials(obj) if isinstance(each, Material))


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


def _materials(obj: Object) -> list[object]:
    """Lists the materials in an object's slots, and those that its modifiers set."""
    found: list[object] = [slot.material for slot in obj.material_slots]
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier) and modifier.node_group and modifier.node_group.interface:
            for item in modifier.node_group.interface.items_tree:
                is_material = getattr(item, "socket_type", "") == "NodeSocketMaterial"
                if is_material and (slot := input_property(modifier, getattr(item, "identifier", ""))):
                    found.append(get_input(*slot))
    return found


def _set_turning(material: Material, *, is_on: bool) -> None:
    """Puts the nodes that turn the hue after the colour node, or takes them out again."""
    source, tree = color_node(material), material.node_tree
    if not (source and tree):
        return
    chain = _turning_nodes(tree)
    if is_on and not chain:
        graph, old = Graph(tree), set(tree.nodes)
        attribute = graph.node("ShaderNodeAttribute", attribute_type="INSTANCER", attribute_name=HUE)
        turned = sure(graph.add("ShaderNodeHueSaturation", {"Hue": (attribute[2] + 0.5) % 1}).socket.node)
        _hand_over(tree, source, turned)
        graph.connect(turned, {"Color": Socket(graph, source.outputs[0])})
        for place, node in enumerate(node for node in tree.nodes if node not in old):
            node.location = (source.location.x + 180 * (place - 3), source.location.y + 240)
    elif chain and not is_on:
        _hand_over(tree, chain[-1], source)
        for node in chain:
            tree.nodes.remove(node)


def _turning_nodes(tree: NodeTree) -> list[Node]:
    """Follows the links from the hue attribute to its Hue/Saturation node. Names could be those of a user's nodes."""
    following = {link.from_node: sure(link.to_node) for link in tree.links}
    chain = [node for node in tree.nodes if getattr(node, "attribute_name", "") == HUE][:1]
    while chain and chain[-1].type != "HUE_SAT":
        node = following.get(chain[-1])
        if not node or node in chain or node.type not in ("MATH", "HUE_SAT"):
            return []
        chain.append(node)
    return chain


def _hand_over(tree: NodeTree, old: Node, new: Node) -> None:
    for socket in [link.to_socket for link in old.outputs[0].links or ()]:
        tree.links.new(new.outputs[0], socket)  # type: ignore[arg-type]
