"""The materials of a screen's display and body. Blender's duplicate shares them, so we give it its own."""

import os
from collections.abc import Sequence

import bpy
from bpy.types import Depsgraph, Material, MaterialSlot, Object

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.drivers import DriverSource, drive
from ..blender.handlers import journal_of
from ..blender.meshes import mesh_of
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
from .picture import copy_timing, follow_image, show_pattern, signature, wanted_pattern

# A random name, so two screens that have the same one are an original and its duplicate.
IDENTITY = "curved_screen_identity"
_BODY = "curved_screen_body"
_BODY_COLOR = (0.02, 0.021, 0.024, 1.0)
_OPACITY_NODE = "Screen Opacity"


class MaterialCopies:
    """Lists the source of each material that we have copied, by session UID. An undo may free such a copy."""

    def __init__(self) -> None:
        self.sources: dict[int, int] = {}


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
    inputs = {"Base Color": _BODY_COLOR, "Roughness": material.roughness}
    surface = graph.add("ShaderNodeBsdfPrincipled", inputs)
    graph.node("ShaderNodeOutputMaterial", {"Surface": surface}).node.location = (300, 0)


DISPLAY = MaterialSpec("Screen Display", 2, _build_display, was_ours=display_in)
BODY = MaterialSpec("Screen Body", 1, _build_body, was_ours=lambda material: has(material, _BODY))


def assign_materials(obj: Object, shading: str) -> None:
    """Fills a new screen's two material slots."""
    materials = mesh_of(obj).materials
    materials[0], materials[1] = _new_display(obj, shading), BODY.new(f"{obj.name} Body")
    give_identity(obj)


def cover(obj: Object, shading: str) -> None:
    """Puts a display over all of a user's mesh. It is linked to the object, so the mesh keeps its own materials."""
    material = _new_display(obj, shading)
    if not obj.material_slots:
        mesh_of(obj).materials.append(None)
    for slot in obj.material_slots:
        _keep(slot.material if slot.link == "OBJECT" else None)
        slot.link, slot.material = "OBJECT", material
    give_identity(obj)


def use_screen_material(obj: Object) -> None:
    """Gives the display a new material of ours. The one that it had stays in the file."""
    if ScreenModel(obj).is_own_mesh:
        cover(obj, "UNLIT")
        return
    if not obj.material_slots:
        mesh = mesh_of(obj)
        mesh.materials.append(None)
        mesh.materials.append(BODY.new(f"{obj.name} Body"))
        for face in mesh.polygons[1:]:
            face.material_index = 1
    slot = sure(display_slot(obj))
    _keep(slot.material)
    assign_material(obj, slot, _new_display(obj, "UNLIT"))


def _keep(material: Material | None) -> None:
    if material and material.users == 1 and not material.library:
        material.use_fake_user = True


def follow_opacity(obj: Object) -> None:
    """Makes the body fade with its display, once that is see-through. The body is then unseen from the inside."""
    display = find_display(obj)
    if not display:
        return
    for slot in obj.material_slots:
        body = slot.material
        if body and BODY.describes(body) and is_local(body) and _needs_driver(body, display):
            if body.users > 1 or mesh_of(obj).users > 1:
                assign_material(obj, slot, body := copy_material(body, obj))
            _fade(body, display)


def _needs_driver(body: Material, display: Display) -> bool:
    """Tells whether the body fades with another display, or with none though this one is see-through."""
    animation = node_tree_of(body).animation_data
    if animation and animation.drivers and (variables := animation.drivers[0].driver.variables):
        return bool(variables[0].targets[0].id != display.material)
    return display.is_see_through


def _fade(body: Material, display: Display) -> None:
    tree = node_tree_of(body)
    if _OPACITY_NODE not in tree.nodes:
        graph = Graph(tree)
        is_front = 1 - graph.node("ShaderNodeNewGeometry")["Backfacing"]
        alpha = graph.add("ShaderNodeValue", name=_OPACITY_NODE) * is_front
        for node in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
            graph.connect(node, {"Alpha": alpha})
        tidy(tree)
    sources = {
        variable: DriverSource(display.material, f"node_tree.{display.inputs.path(name)}")
        for variable, name in (("opacity", "Opacity"), ("alpha", "Use Alpha"))
    }
    drive(tree.nodes[_OPACITY_NODE].outputs[0], "default_value", "opacity * (1 - alpha)", **sources)


def give_identity(obj: Object) -> None:
    obj[IDENTITY] = os.urandom(8).hex()


def copy_material(material: Material, obj: Object) -> Material:
    """Copies a display's or a body's material for a screen, with keyframes of its own."""
    copy = copy_of(material)
    copy.name = f"{obj.name} {'Body' if BODY.describes(material) else 'Display'}"
    journal_of(MaterialCopies).sources[copy.session_uid] = material.session_uid
    animation = copy.node_tree.animation_data if copy.node_tree else None
    if animation and animation.action and animation.action.users > 1:
        animation.action = copy_of(animation.action)
    return copy


def assign_material(obj: Object, slot: MaterialSlot, material: Material) -> None:
    """Fills a slot of this object alone, also where others share its mesh."""
    if mesh_of(obj).users > 1 or mesh_of(obj).library:
        slot.link = "OBJECT"
    slot.material = material


def _new_display(obj: Object, shading: str) -> Material:
    display = sure(display_in(DISPLAY.new(f"{obj.name} Display")))
    display.write({"Standard": shading})
    show_pattern(display, drawing_for(Measures(obj, read_only=True)))
    return display.material


def separate_duplicates(before_edit: Sequence[Depsgraph] = ()) -> None:
    """Separates the screens that have the same identity. The oldest keeps its materials.

    A script can edit a scene's Full Copy before any handler hears of it. Then `before_edit` are the graphs that are
    yet to evaluate the edit: their scene keeps it, and the other gets the materials as they still have them.
    """
    originals: dict[str, Object] = {}
    screens = [obj for obj in bpy.data.objects if has(obj, IDENTITY) and is_local(obj) and is_screen(obj)]
    for obj in sorted(screens, key=lambda obj: obj.session_uid):
        original = originals.setdefault(obj[IDENTITY], obj)
        if original == obj:
            continue
        give_identity(obj)
        edited = sure(before_edit[0].scene).objects.values() if before_edit else []
        if (obj in edited) == (original in edited):
            _separate(obj, original)
        elif obj in edited:
            _separate(original, obj, before_edit[0])
        else:
            _separate(obj, original, before_edit[0])


def _separate(obj: Object, other: Object, before_edit: Depsgraph | None = None) -> None:
    """Gives the first object copies of our materials that it shares with the other."""
    display, shared = find_display(obj), [slot.material for slot in other.material_slots]
    copies: dict[Material, Material] = {}
    for slot in obj.material_slots:
        material = slot.material
        if not material or material not in shared:
            continue
        is_display = display and material == display.material
        if is_display or (BODY.describes(material) and obj.data != other.data):
            if material not in copies:
                copies[material] = copy_material(material, obj)
            assign_material(obj, slot, copies[material])
    for material, copy in copies.items():
        if before_edit and (evaluated := material.evaluated_get(before_edit)) != material:
            _take_values(copy, evaluated)
            _take_picture(obj, copy, evaluated)
    follow_opacity(obj)


def _take_values(material: Material, evaluated: Material) -> None:
    nodes = node_tree_of(material).nodes
    for node in sure(evaluated.node_tree).nodes:
        if node.name in nodes:
            for old, new in zip(node.inputs, nodes[node.name].inputs, strict=False):
                if old.type == new.type and old.type in ("VALUE", "RGBA", "VECTOR"):
                    new.default_value = old.default_value  # type: ignore[attr-defined]


def _take_picture(obj: Object, material: Material, evaluated: Material) -> None:
    """Gives a display the picture that it had. It goes by the signature, as the old pointer may have been freed."""
    display = display_in(material)
    old = display and sure(evaluated.node_tree).nodes.get(display.texture.name)
    if not display or not isinstance(old, bpy.types.ShaderNodeTexImage):
        return
    images = {signature(image): image for image in bpy.data.images}
    if not display.read("Use Picture"):
        display.texture.image = None
    elif old.get(PICTURE) == signature(None):
        show_pattern(display, wanted_pattern(Measures(obj, read_only=True)))
    else:
        display.texture.image = images.get(old.get(PICTURE), display.image)
    follow_image(display)
    copy_timing(display, display._replace(texture=old))
