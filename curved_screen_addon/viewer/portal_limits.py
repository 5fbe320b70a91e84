"""What F12 shows of a scene, and Cycles' ray portal wouldn't."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Collection, DriverTarget, Node, NodeTree, Object, Scene

from ..blender.pointers import pointers
from ..blender.shading import nodes_in
from ..blender.versions import all_curves, compositor_trees
from ..core.arrays import Array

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
    layers = [layer for layer in scene.view_layers if layer.use]
    for layer in layers:
        if layer.material_override:
            return f'The material override of "{layer.name}" would replace the ray portal'
    if scene.render.use_freestyle and any(layer.use_freestyle for layer in layers):
        return "Freestyle is drawn without rays"
    for tree in compositor_trees(scene) * scene.render.use_compositing:
        for socket in (each for node in nodes_in(tree) if node.type == "R_LAYERS" for each in node.outputs):
            if socket.name in CAMERA_PASSES and any(
                link.to_node.type != "OUTPUT_FILE" for link in socket.links or ()
            ):
                return f"The compositor reads {socket.name}, which needs a perspective camera"
    return _object_obstacle(scene, np.array(list(eyes)))


def scene_reader(scene: Scene) -> ID | None:
    """A data-block whose driver reads what changes over time in this scene, and so not in a copy of it."""
    moving = ("frame_current", "frame_float", *(curve.data_path for curve in all_curves(scene)))
    for user in bpy.data.user_map(subset=[scene])[scene] - {scene}:
        targets = (each.owner for each in pointers(user) if isinstance(each.owner, DriverTarget))
        if any(each.id == scene and each.data_path.startswith(moving) for each in targets):
            return user
    return None


def _object_obstacle(scene: Scene, eyes: Array) -> str | None:
    objects = list(_rendered(scene.collection, set()))
    materials = {slot.material for obj in objects for slot in obj.material_slots if slot.material}
    volumes = {each for each in materials if _has_volume(each.node_tree)}
    for obj in objects:
        if obj.type == "GREASEPENCIL":
            return f'The Grease Pencil "{obj.name}" is drawn without rays'
        is_volume = obj.type == "VOLUME" or any(slot.material in volumes for slot in obj.material_slots)
        if is_volume and _may_hold(obj, eyes):
            return f'The viewer is inside the volume "{obj.name}", which rays from a portal never enter'
    trees = {each.name: each.node_tree for each in (*materials, scene.world) if each}
    groups = (getattr(modifier, "node_group", None) for obj in objects for modifier in obj.modifiers)
    for name, tree in (*trees.items(), *((each.name, each) for each in set(groups) if each)):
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


def _may_hold(obj: Object, eyes: Array) -> bool:
    into, box = np.array(obj.matrix_world.inverted_safe()), np.array(obj.bound_box)
    places = eyes @ into[:3, :3].T + into[:3, 3]
    return bool(((box.min(axis=0) <= places) & (places <= box.max(axis=0))).all(axis=1).any())


def _reads_the_camera(node: Node) -> bool:
    names = _CAMERA_NODES.get(node.bl_idname)
    if "CAMERA" in (getattr(node, "convert_from", ""), getattr(node, "convert_to", "")):
        names = ()
    return names is not None and any(
        each.is_linked and (not names or each.name in names) for each in node.outputs
    )
