"""What F12 shows of a scene, and Cycles' ray portal wouldn't."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Collection, DriverTarget, Node, NodeTree, Object, Scene

from ..blender.context import sure
from ..blender.pointers import pointers
from ..blender.shading import nodes_in
from ..blender.versions import all_curves, compositor_trees
from ..core.arrays import Array, transformed

# The passes that would be measured from the portal's camera, by their sockets.
CAMERA_PASSES = {"Depth": "use_pass_z", "Mist": "use_pass_mist", "Vector": "use_pass_vector"}
# The same for other nodes: their outputs, or all of them.
_CAMERA_NODES = {
    "ShaderNodeCameraData": (),
    "GeometryNodeInputActiveCamera": (),
    "ShaderNodeTexCoord": ("Camera",),
    "ShaderNodeLightPath": ("Transparent Depth", "Portal Depth"),
}


def portal_obstacle(scene: Scene, eyes: Iterable[Array]) -> str | None:
    """Says what in the scene the portal can't show, or returns None."""
    render, layers = sure(scene.render), [layer for layer in scene.view_layers if layer.use]
    for layer in layers:
        if layer.material_override:
            return f'The material override of "{layer.name}" would replace the ray portal'
    if render.use_freestyle and any(layer.use_freestyle for layer in layers):
        return "Freestyle is drawn without rays"
    if render.use_compositing and (name := _composited_camera_pass(scene)):
        return f"The compositor reads {name}, which needs a perspective camera"
    return _object_obstacle(scene, np.array(list(eyes)))


def _composited_camera_pass(scene: Scene) -> str | None:
    nodes = [node for tree in compositor_trees(scene) for node in nodes_in(tree) if node.type == "R_LAYERS"]
    for socket in (socket for node in nodes for socket in node.outputs if socket.name in CAMERA_PASSES):
        if any(sure(link.to_node).type != "OUTPUT_FILE" for link in socket.links or ()):
            return socket.name
    return None


def scene_reader(scene: Scene) -> ID | None:
    """Finds a data-block whose driver reads what changes over time in this scene, and so not in a copy of it."""
    moving = ("frame_current", "frame_float", *(curve.data_path for curve in all_curves(scene)))
    for user in sorted(bpy.data.user_map(subset=[scene])[scene] - {scene}, key=lambda user: user.name):
        targets = (each.owner for each in pointers(user) if isinstance(each.owner, DriverTarget))
        if any(each.id == scene and each.data_path.startswith(moving) for each in targets):
            return user
    return None


def _object_obstacle(scene: Scene, eyes: Array) -> str | None:
    objects = list(_rendered(scene.collection, set()))
    materials = dict.fromkeys(
        slot.material for obj in objects for slot in obj.material_slots if slot.material
    )
    volumes = {each for each in materials if _has_volume(each.node_tree)}
    for obj in objects:
        if obj.type == "GREASEPENCIL":
            return f'The Grease Pencil "{obj.name}" is drawn without rays'
        is_volume = obj.type == "VOLUME" or any(slot.material in volumes for slot in obj.material_slots)
        if is_volume and _may_contain(obj, eyes):
            return f'The viewer is inside the volume "{obj.name}", which rays from a portal never enter'
    trees = [(owner.name, owner.node_tree) for owner in (*materials, scene.world) if owner]
    groups = dict.fromkeys(
        getattr(modifier, "node_group", None) for obj in objects for modifier in obj.modifiers
    )
    for name, tree in trees + [(group.name, group) for group in groups if group]:
        if tree and any(map(_reads_the_camera, nodes_in(tree))):
            return f'"{name}" reads the camera, which would be that of the ray portal'
    return None


def _rendered(collection: Collection, seen: set[Collection]) -> Iterator[Object]:
    if collection in seen or collection.hide_render:
        return
    seen.add(collection)
    objects = [obj for obj in collection.objects if not obj.hide_render or obj.animation_data]
    yield from objects
    for inner in (*collection.children, *(obj.instance_collection for obj in objects)):
        if inner:
            yield from _rendered(inner, seen)


def _has_volume(tree: NodeTree | None) -> bool:
    output = tree and tree.get_output_node("CYCLES")  # type: ignore[attr-defined]
    return bool(output and output.inputs["Volume"].is_linked)


def _may_contain(obj: Object, eyes: Array) -> bool:
    into, box = np.array(obj.matrix_world.inverted_safe()), np.array(obj.bound_box)
    places = transformed(eyes, into)
    return bool(((box.min(axis=0) <= places) & (places <= box.max(axis=0))).all(axis=1).any())


def _reads_the_camera(node: Node) -> bool:
    names = _CAMERA_NODES.get(node.bl_idname)
    if "CAMERA" in (getattr(node, "convert_from", ""), getattr(node, "convert_to", "")):
        names = ()
    return names is not None and any(
        each.is_linked and (not names or each.name in names) for each in node.outputs
    )
