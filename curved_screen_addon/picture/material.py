"""The materials of a screen's display and body."""

import os
from typing import Any

import bpy

from ..host.versions.shading import node_tree_of
from ..nodes.tracer import Graph
from ..screen.measures import DrawnMeasures
from ..screen.model import ScreenModel, is_screen
from .display import PICTURE, Display, display_slot, find_display
from .generated import picture_for
from .groups import FIT, SHADING
from .picture import show

SHADINGS = ("UNLIT", "STANDARD")
# Random, so two screens that have the same one are an original and its duplicate.
_IDENTITY = "curved_screen_identity"
_BODY = "curved_screen_body"
_BODY_COLOR = (0.02, 0.021, 0.024, 1.0)


def dress(screen: ScreenModel, shading: str) -> None:
    """Fill a new screen's two material slots."""
    obj = screen.object
    obj.data.materials[0], obj.data.materials[1] = _new_display(obj, shading), _new_body(obj)
    _give_identity(obj)


def use_screen_material(obj: Any) -> None:
    """Give the display a new material of ours. The one that it had stays in the file."""
    if not obj.material_slots:
        obj.data.materials.append(None)
        obj.data.materials.append(_new_body(obj))
        for face in obj.data.polygons[1:]:
            face.material_index = 1
    slot = display_slot(obj)
    if slot.material and slot.material.users == 1 and not slot.material.library:
        slot.material.use_fake_user = True
    _assign(obj, slot, _new_display(obj, "UNLIT"))


def separate_duplicates() -> None:
    """Blender's duplicate shares the original's materials. Give it its own."""
    originals: dict[str, Any] = {}
    objects: Any = bpy.data.objects
    for obj in sorted((obj for obj in objects if _IDENTITY in obj), key=lambda obj: obj.session_uid):
        if obj.library or obj.override_library or not is_screen(obj):
            continue
        original = originals.setdefault(obj[_IDENTITY], obj)
        if original != obj:
            _give_identity(obj)
            shared, display = {slot.material for slot in original.material_slots}, find_display(obj)
            for slot in obj.material_slots:
                if slot.material and slot.material in shared:
                    if display and slot.material == display.material:
                        _assign(obj, slot, _copy(slot.material, f"{obj.name} Display"))
                    elif _BODY in slot.material and obj.data != original.data:
                        _assign(obj, slot, _copy(slot.material, f"{obj.name} Body"))


def _give_identity(obj: Any) -> None:
    obj[_IDENTITY] = os.urandom(8).hex()


def _copy(material: Any, name: str) -> Any:
    copy = material.copy()
    copy.name = name
    animation = copy.node_tree and copy.node_tree.animation_data
    if animation and animation.action and animation.action.users > 1:
        animation.action = animation.action.copy()
    return copy


def _assign(obj: Any, slot: Any, material: Any) -> None:
    if obj.data.users > 1 or obj.data.library:
        slot.link = "OBJECT"
    slot.material = material


def _new_display(obj: Any, shading: str) -> Any:
    material = bpy.data.materials.new(f"{obj.name} Display")
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    fit = graph.node("ShaderNodeGroup", node_tree=FIT.ensure(), name="Fit")
    texture = graph.node("ShaderNodeTexImage", {"Vector": fit[0]}, extension="EXTEND", name="Picture")
    inputs = {0: texture["Color"], 1: texture["Alpha"], 2: fit[1]}
    shader = graph.node("ShaderNodeGroup", inputs, node_tree=SHADING.ensure(), name="Shading")
    output = graph.node("ShaderNodeOutputMaterial", {"Surface": shader[0]})
    for column, part in enumerate((fit, texture, shader, output)):
        part.node.location, part.node.width, part.node.select = (300 * column - 600, 300), 240, False
    # Solid view shows the active image node.
    tree.nodes.active = texture.node
    texture.node[PICTURE] = ""
    texture.node.image_user.use_cyclic = True
    display = Display(material, fit.node, texture.node, shader.node)
    display.write({"Standard": SHADINGS.index(shading)})
    show(display, picture_for(DrawnMeasures(obj)))
    return material


def _new_body(obj: Any) -> Any:
    material: Any = bpy.data.materials.new(f"{obj.name} Body")
    material[_BODY] = True
    [surface] = (node for node in node_tree_of(material).nodes if node.type == "BSDF_PRINCIPLED")
    material.diffuse_color = surface.inputs["Base Color"].default_value = _BODY_COLOR
    material.roughness = surface.inputs["Roughness"].default_value = 0.45
    return material
