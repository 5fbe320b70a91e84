"""Cycles' way to the content: an orthographic camera that looks at a ray portal, and what that can't show.

The portal is the screen laid flat. It sends each camera ray from the eye through that point of the real screen.
"""

import math
from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Collection, DriverTarget, Material, Node, NodeTree, Object, Scene

from ..blender.context import sure
from ..blender.pointers import pointers
from ..blender.scratch import claim
from ..blender.shading import nodes_in
from ..blender.versions import all_curves, compositor_trees, node_tree_of
from ..core.arrays import Array, transformed
from ..core.view_metrics import display_size
from ..nodes.layout import tidy
from ..nodes.modifier import Inputs
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import TreeSpec
from ..screen.groups.screen_mesh import position
from ..screen.groups.sheet import SHEET_INPUTS, sheet, sheet_values
from ..screen.model import ScreenModel
from .scene_copy import add_helper, share_objects
from .viewer_refs import require_viewer

_EYE, _RAY = "curved_screen_eye", "curved_screen_ray"
# These are multiples of the screen's size. So far below the scene, nothing comes between the camera and the portal,
# and from the eye the portal is much smaller than a pixel.
_DEPTH, _GAP = 10_000, 0.02
# The passes that would be measured from the portal's camera, by their sockets.
_CAMERA_PASSES = {"Depth": "use_pass_z", "Mist": "use_pass_mist", "Vector": "use_pass_vector"}
# The same for other nodes: their outputs, or all of them.
_CAMERA_NODES = {
    "ShaderNodeCameraData": (),
    "GeometryNodeInputActiveCamera": (),
    "ShaderNodeTexCoord": ("Camera",),
    "ShaderNodeLightPath": ("Transparent Depth", "Portal Depth"),
}


def _build_portal(graph: Graph) -> dict[str, Socket]:
    with graph.frame("Rays from the eye"):
        mesh, point = sheet(graph)
        world = graph.object_info("Screen")["Transform"]
        eye = graph.object_info("Viewer")["Location"]
        ray = graph.point_in(world, point) - eye
        mesh = graph.store(graph.store(mesh, _EYE, eye, "FLOAT_VECTOR"), _RAY, ray, "FLOAT_VECTOR")
    with graph.frame("A backing without rays, for the pixels that the display lacks"):
        u, v, depth = position(graph)
        backing = graph.move(graph.add("GeometryNodeMeshGrid"), (u * 8, v * 8, -0.005))
        mesh = graph.join(mesh, graph.switch(graph.input("Source"), backing, None))
    with graph.frame("One unit wide, with square pixels"):
        mesh = graph.move(mesh, (u - 0.5, (v - 0.5) * graph.input("Rows") / graph.input("Columns"), depth))
        inputs = {0: mesh, "Material": graph.input("Material")}
        return {"Geometry": graph.add("GeometryNodeSetMaterial", inputs)}


PORTAL = TreeSpec(
    name="Curved Screen Portal",
    version=2,
    description="A screen laid flat, with the ray from the viewer through each of its points",
    inputs=(
        GEOMETRY,
        SocketSpec("Screen", "Object", description="The screen whose content is rendered"),
        SocketSpec("Viewer", "Object", description="Its origin is the eye"),
        SocketSpec("Columns", "Int", 1920, "Pixels across the picture", 1),
        SocketSpec("Rows", "Int", 1080, "Pixels from top to bottom", 1),
        SocketSpec("Material", "Material", description="Sends each camera ray on from the eye"),
        *SHEET_INPUTS[3:],
    ),
    build=_build_portal,
)


def _fill_material(material: Material) -> None:
    tree = node_tree_of(material)
    tree.nodes.clear()
    graph = Graph(tree)
    eye, ray = (graph.node("ShaderNodeAttribute", attribute_name=name)["Vector"] for name in (_EYE, _RAY))
    # Before Blender 5, the portal hands on its direction at any length.
    direction = graph.normalized(ray)
    portal = graph.add("ShaderNodeBsdfRayPortal", {"Position": eye, "Direction": direction})
    has_ray = np.sign(graph.vector_math("LENGTH", ray))
    shader = graph.add("ShaderNodeMixShader", {0: has_ray, 1: graph.add("ShaderNodeHoldout"), 2: portal})
    graph.node("ShaderNodeOutputMaterial", {"Surface": shader})
    tidy(tree)


def film_portal(scene: Scene, source: Scene, screen: ScreenModel, resolution: tuple[int, int]) -> None:
    """Fills our scene with the source's objects, the screen's portal, and a camera that frames it."""
    collection = share_objects(scene, source, screen.object)
    portal = _add_portal(collection, screen, resolution)
    name, size = f"{screen.object.name} Content Camera", portal.scale.x
    lens = claim(bpy.data.cameras.new(name))
    camera = scene.camera = add_helper(collection, name, lens)
    camera.location.z, camera.rotation_euler = portal.location.z - _GAP * size, portal.rotation_euler
    lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", size
    lens.clip_start, lens.clip_end = size * _GAP / 4, size
    render = sure(scene.render)
    render.resolution_x, render.resolution_y = resolution


def _add_portal(collection: Collection, screen: ScreenModel, resolution: tuple[int, int]) -> Object:
    """Adds the portal, which follows the screen's shape and the viewer by itself, in every frame."""
    name, (columns, rows) = f"{screen.object.name} Portal", resolution
    portal = add_helper(collection, name, claim(bpy.data.meshes.new(name)))
    _fill_material(material := claim(bpy.data.materials.new(name)))
    inputs = {"Viewer": require_viewer(screen.object), "Material": material, "Columns": columns, "Rows": rows}
    Inputs.add(portal, PORTAL, {**sheet_values(screen), **inputs})
    # At the screen's own size, bump maps and textures are filtered as for a pixel of the screen.
    size = display_size(screen.surface())
    portal.location.z, portal.scale = -_DEPTH * size, (size,) * 3
    # It faces down, toward its camera.
    portal.rotation_euler.x = math.pi
    portal.visible_diffuse = portal.visible_glossy = portal.visible_transmission = False
    portal.visible_volume_scatter = portal.visible_shadow = portal.cycles.use_motion_blur = False  # type: ignore[attr-defined]
    return portal


def suit_portal(scene: Scene, screen: ScreenModel) -> None:
    """Sets Cycles up for the portal, which takes a transparent bounce, and whose camera is far from the eye."""
    cycles, viewer = scene.cycles, require_viewer(screen.object)  # type: ignore[attr-defined]
    sure(scene.render).engine = "CYCLES"  # type: ignore[assignment]
    cycles.transparent_max_bounces += 1
    cycles.use_camera_cull = cycles.use_distance_cull = False
    if not cycles.dicing_camera and viewer.type == "CAMERA":
        cycles.dicing_camera = viewer
    for layer in scene.view_layers:
        for name in _CAMERA_PASSES.values():
            setattr(layer, name, False)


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
    for socket in (socket for node in nodes for socket in node.outputs if socket.name in _CAMERA_PASSES):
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
    materials = dict.fromkeys(filter(None, (slot.material for obj in objects for slot in obj.material_slots)))
    volumes = {each for each in materials if _has_volume(each.node_tree)}
    for obj in objects:
        if obj.type == "GREASEPENCIL":
            return f'The Grease Pencil "{obj.name}" is drawn without rays'
        is_volume = obj.type == "VOLUME" or any(slot.material in volumes for slot in obj.material_slots)
        if is_volume and _may_contain(obj, eyes):
            return f'The viewer is inside the volume "{obj.name}", which rays from a portal never enter'
    trees = [(owner.name, owner.node_tree) for owner in (*materials, scene.world) if owner]
    groups = dict.fromkeys(getattr(each, "node_group", None) for obj in objects for each in obj.modifiers)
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
    linked = {each.name for each in node.outputs if each.is_linked}
    if "CAMERA" in (getattr(node, "convert_from", ""), getattr(node, "convert_to", "")):
        return bool(linked)
    return node.bl_idname in _CAMERA_NODES and not linked.isdisjoint(_CAMERA_NODES[node.bl_idname] or linked)
