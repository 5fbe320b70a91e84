"""The materials of a screen's display and body."""

import os

import bpy
from bpy.types import Depsgraph, Material, MaterialSlot, Object

from ..blender.checks import has, is_local
from ..blender.drivers import DriverSource, drive
from ..blender.scratch import copy_of
from ..blender.versions import node_tree_of
from ..nodes.layout import tidy
from ..nodes.material import MaterialSpec
from ..nodes.tracer import Graph
from ..screen.measures import Measures
from ..screen.model import ScreenModel, is_screen
from .display import PICTURE, Display, display_in, display_slot, find_display
from .generated import drawing_for
from .groups import FIT, SHADING
from .picture import show_pattern

# Random, so two screens that have the same one are an original and its duplicate.
_IDENTITY = "curved_screen_identity"
_BODY = "curved_screen_body"
_BODY_COLOR = (0.02, 0.021, 0.024, 1.0)
_COVER = "Screen Opacity"


def _build_display(material: Material, graph: Graph) -> None:
    fit = graph.node("ShaderNodeGroup", node_tree=FIT.ensure(), name="Fit")
    texture = graph.node("ShaderNodeTexImage", {"Vector": fit[0]}, extension="EXTEND", name="Picture")
    inputs = {0: texture["Color"], 1: texture["Alpha"], 2: fit[1]}
    shader = graph.node("ShaderNodeGroup", inputs, node_tree=SHADING.ensure(), name="Shading")
    output = graph.node("ShaderNodeOutputMaterial", {"Surface": shader[0]})
    for column, part in enumerate((fit, texture, shader, output)):
        part.node.location, part.node.width, part.node.select = (300 * column - 600, 300), 240, False
    # Solid view shows the active image node.
    graph.tree.nodes.active = texture.node
    texture.node[PICTURE] = ""
    texture.node.image_user.use_cyclic = True


def _build_body(material: Material, graph: Graph) -> None:
    material[_BODY], material.roughness = True, 0.45
    material.diffuse_color = _BODY_COLOR  # type: ignore[assignment]
    surface = graph.add(
        "ShaderNodeBsdfPrincipled", {"Base Color": _BODY_COLOR, "Roughness": material.roughness}
    )
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface}).node.location = (300, 0)


DISPLAY = MaterialSpec("Screen Display", 1, _build_display, was_ours=display_in)
BODY = MaterialSpec("Screen Body", 1, _build_body, was_ours=lambda material: has(material, _BODY))


def assign_materials(screen: Measures, shading: str) -> None:
    """Fill a new screen's two material slots."""
    obj = screen.object
    obj.data.materials[0], obj.data.materials[1] = _new_display(obj, shading), BODY.new(f"{obj.name} Body")
    _give_identity(obj)


def cover(screen: Measures, shading: str) -> None:
    """Put a display over all of a user's mesh. It is linked to the object, so the mesh keeps its own materials."""
    obj, material = screen.object, _new_display(screen.object, shading)
    if not obj.material_slots:
        obj.data.materials.append(None)
    for slot in obj.material_slots:
        _keep(slot.material if slot.link == "OBJECT" else None)
        slot.link, slot.material = "OBJECT", material
    _give_identity(obj)


def use_screen_material(obj: Object) -> None:
    """Give the display a new material of ours. The one that it had stays in the file."""
    if not ScreenModel(obj).kind_info.surface:
        cover(Measures(obj), "UNLIT")
        return
    if not obj.material_slots:
        obj.data.materials.append(None)
        obj.data.materials.append(BODY.new(f"{obj.name} Body"))
        for face in obj.data.polygons[1:]:
            face.material_index = 1
    slot = display_slot(obj)
    assert slot
    _keep(slot.material)
    _assign(obj, slot, _new_display(obj, "UNLIT"))


def _keep(material: Material | None) -> None:
    if material and material.users == 1 and not material.library:
        material.use_fake_user = True


def follow_opacity(obj: Object) -> None:
    """Once a display is see-through, its body fades with it, and is not seen from the inside."""
    display = find_display(obj)
    if not display:
        return
    is_clear = display.read("Opacity") < 1 or display.read("Use Alpha")
    for slot in obj.material_slots:
        body = slot.material
        if not (body and BODY.describes(body) and is_local(body)):
            continue
        driver = (
            next(iter(body.node_tree.animation_data.drivers), None) if body.node_tree.animation_data else None
        )
        if (
            driver.driver.variables[0].targets[0].id != display.material
            if driver and driver.driver.variables
            else is_clear
        ):
            if body.users > 1 or obj.data.users > 1:
                _assign(obj, slot, body := _copy(body, f"{obj.name} Body"))
            _fade(body, display)


def _fade(body: Material, display: Display) -> None:
    tree = node_tree_of(body)
    if _COVER not in tree.nodes:
        graph = Graph(tree)
        alpha = graph.add("ShaderNodeValue", name=_COVER) * (
            1 - graph.node("ShaderNodeNewGeometry")["Backfacing"]
        )
        for node in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
            graph.connect(node, {"Alpha": alpha})
        tidy(tree)
    opacity, alpha_used = (
        DriverSource(display.material, f"node_tree.{display.inputs.path(name)}")
        for name in ("Opacity", "Use Alpha")
    )
    drive(
        tree.nodes[_COVER].outputs[0],
        "default_value",
        "opacity * (1 - alpha)",
        opacity=opacity,
        alpha=alpha_used,
    )


def separate_duplicates(before_edit: Depsgraph | None = None) -> None:
    """Blender's duplicate shares the original's materials. Give it its own.

    With `before_edit`, the one in another scene gets them as that graph has them, and this scene keeps the edit.
    """
    originals: dict[str, Object] = {}
    for obj in sorted(
        (obj for obj in bpy.data.objects if has(obj, _IDENTITY)), key=lambda obj: obj.session_uid
    ):
        if (
            not is_local(obj)
            or not is_screen(obj)
            or (original := originals.setdefault(obj[_IDENTITY], obj)) == obj
        ):
            continue
        _give_identity(obj)
        if before_edit and obj in before_edit.scene.objects.values():
            obj, original = original, obj
        own, display = {slot.material for slot in obj.material_slots}, find_display(obj)
        for material in filter(None, own & {slot.material for slot in original.material_slots}):
            is_display = display and material == display.material
            if is_display or (BODY.describes(material) and obj.data != original.data):
                copy = _copy(material, f"{obj.name} {'Display' if is_display else 'Body'}")
                if before_edit:
                    _take_values(copy, material.evaluated_get(before_edit))
                for slot in [slot for slot in obj.material_slots if slot.material == material]:
                    _assign(obj, slot, copy)
        follow_opacity(obj)


def _give_identity(obj: Object) -> None:
    obj[_IDENTITY] = os.urandom(8).hex()


def _copy(material: Material, name: str) -> Material:
    copy = copy_of(material)
    copy.name = name
    animation = copy.node_tree.animation_data if copy.node_tree else None
    if animation and animation.action and animation.action.users > 1:
        animation.action = copy_of(animation.action)
    return copy


def _take_values(material: Material, evaluated: Material) -> None:
    """Only numbers: an evaluated material may still point at images that have been removed."""
    for node in evaluated.node_tree.nodes:
        own = material.node_tree.nodes.get(node.name)
        for old, new in zip(node.inputs, own.inputs, strict=False) if own else ():
            if old.type == new.type and old.type in ("VALUE", "RGBA", "VECTOR"):
                new.default_value = old.default_value


def _assign(obj: Object, slot: MaterialSlot, material: Material) -> None:
    if obj.data.users > 1 or obj.data.library:
        slot.link = "OBJECT"
    slot.material = material


def _new_display(obj: Object, shading: str) -> Material:
    display = display_in(DISPLAY.new(f"{obj.name} Display"))
    assert display
    display.write({"Standard": shading})
    show_pattern(display, drawing_for(Measures(obj, read_only=True)))
    return display.material
