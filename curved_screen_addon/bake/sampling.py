"""Reads all that a bake needs of a family, and changes nothing."""

from contextlib import ExitStack
from typing import NamedTuple, cast

import numpy as np
from bpy.types import ID, Depsgraph, Mesh, NodesModifier, Object
from mathutils import Matrix, Vector

from ..blender.hierarchy import MESH_LIKE
from ..blender.scratch import change
from ..blender.shading import nodes_in
from ..blender.versions import all_curves
from ..deform.bending.bend_group import leader_of
from ..deform.deformable import is_deformed
from ..nodes.modifier import Inputs
from ..nodes.tree import KIND, KNOWN
from . import pencil, replay
from .geometry import EvaluatedGeometry, has_generated, points_of, shapes_geometry, shown_by
from .shapes import SampledShape, key_of, read_moving, read_pages, read_still
from .sources import Family, is_shaped
from .timeline import add_nodes, ask_for_generated, time_dependent, use_render_settings


class Reading(NamedTuple):
    # Of the sources that show anything but their own data.
    shapes: dict[Object, SampledShape]
    # Where a bend has carried the origins of the objects that follow it, in their own spaces.
    pivots: dict[Object, Vector]
    # The strokes that were read whole, and go on being revealed.
    revealed: list[Object]


def sample(
    family: Family, frames: range | None, keep_all: bool, depsgraph: Depsgraph, with_pivots: bool = True
) -> Reading:
    """Without `frames`, this frame's shapes alone. With `keep_all`, also the strokes that aren't revealed yet."""
    sources = [source for source in family.sources if _differs_from_data(source, bool(frames))]
    drawn = [source for source in sources if source.type == "GREASEPENCIL"]
    revealed = [source for source in sources if replay.is_needed(source, bool(frames), keep_all)]
    sources = [source for source in sources if source.type != "GREASEPENCIL"]
    with ExitStack() as undo:
        for source in sources:
            use_render_settings(undo, source)
            if has_generated(source):
                ask_for_generated(undo, source)
        replay.reveal_whole(undo, [source for source in revealed if source not in drawn])
        shapes = _shapes(undo, sources, frames, depsgraph) if frames else read_still(sources, depsgraph)
    for source in drawn:
        if source not in revealed and pencil.has_our_modifier(source):
            data = pencil.applied(source, frames, depsgraph)
            materials = [slot.material for slot in source.material_slots]
            shapes[source] = SampledShape(EvaluatedGeometry(source, data, materials, Matrix()), [])
    followers = [
        each for each in sources if each != family.root and is_deformed(each) and leader_of(each) != each
    ]
    return Reading(
        shapes, _pivots(followers * with_pivots, depsgraph), [each for each in revealed if each not in drawn]
    )


def _differs_from_data(source: Object, with_keys: bool) -> bool:
    if any(map(shapes_geometry, source.modifiers)) or (
        source.instance_type == "COLLECTION" and not source.data
    ):
        return True
    if source.type == "CURVE":
        # A bare curve is a path or a profile.
        curve = source.data
        is_filled = curve.dimensions == "2D" and curve.fill_mode != "NONE"
        is_keyed = any(
            each.data_path.startswith(("bevel", "extrude")) for each in all_curves(cast(ID, curve))
        )
        return bool(is_filled or is_keyed or curve.bevel_depth or curve.extrude or curve.bevel_object)
    return source.type in MESH_LIKE and (source.type != "MESH" or bool(key_of(source) and not with_keys))


def _shapes(
    undo: ExitStack, sources: list[Object], frames: range, depsgraph: Depsgraph
) -> dict[Object, SampledShape]:
    depsgraph.update()
    inside = {
        each: set(each.instance_collection.all_objects)
        for each in sources
        if not each.data and each.instance_collection
    }
    restless = time_dependent(obj for objects in inside.values() for obj in objects)
    # An instance of a collection in which things move stays one.
    sources = [source for source in sources if not restless & inside.get(source, set())]
    moving = time_dependent([source for source in sources if source.data], shapes=True)
    instancing = {source for source, _, matrix in shown_by(moving, depsgraph) if matrix is not None}
    places = {source: len(source.modifiers) for source in instancing}
    add_nodes(undo, places, lambda graph, geometry: graph.add("GeometryNodeRealizeInstances", {0: geometry}))
    shapes = read_moving(sources, moving, frames, depsgraph)
    unsteady = [source for source, shape in shapes.items() if not shape.is_steady or shape.keys is None]
    with ExitStack() as evenly:
        divided = [source for source in unsteady if _divide_evenly(evenly, source, shapes[source])]
        for source, shape in read_moving(divided, moving, frames, depsgraph).items():
            before = shapes[source]
            if shape.keys is not None and (shape.is_steady or (before.keys is None and not before.is_steady)):
                shapes[source] = shape
    read_pages({source: shape for source, shape in shapes.items() if not shape.is_steady}, frames, depsgraph)
    return {
        source: shape
        for source, shape in shapes.items()
        if is_shaped(source) or not _needs_its_modifiers(source, shape, source in moving)
    }


def _needs_its_modifiers(source: Object, shape: SampledShape, is_moving: bool) -> bool:
    """Whether plain data would render otherwise. Instances that are left of a moving source are not meshes."""
    nodes = (node for each in source.modifiers for node in nodes_in(getattr(each, "node_group", None)))
    return bool(
        (is_moving and shape.instances)
        or (shape.pages and has_generated(source))
        or any(node.bl_idname == "GeometryNodeIsViewport" for node in nodes)
    )


def _our_inputs(source: Object, socket_spec: str) -> list[Inputs]:
    groups = [
        each.node_group for each in source.modifiers if isinstance(each, NodesModifier) and each.node_group
    ]
    specs = [KNOWN[group[KIND]] for group in groups if group.get(KIND) in KNOWN]
    found = [Inputs(source, spec, specs[:index].count(spec)) for index, spec in enumerate(specs)]
    return [inputs for inputs in found if socket_spec in inputs.socket_specs]


def _divide_evenly(undo: ExitStack, source: Object, shape: SampledShape) -> bool:
    """Makes a bend divide the same way whatever its radius, and whichever shape key is on."""
    bends = _our_inputs(source, "Max Faces")
    if source.library or not (bends and shape.own and isinstance(shape.own.data, Mesh)):
        return False
    for inputs in bends:
        budget = min(max(16 * len(shape.own.data.polygons), 4096), inputs["Max Faces"])
        replay.hold(undo, inputs, {"Subdivide": True, "Tolerance": 1e-7, "Max Faces": budget})
    return True


def _pivots(followers: list[Object], depsgraph: Depsgraph) -> dict[Object, Vector]:
    """Sends a lone vertex through each one's bend."""
    if not followers:
        return {}
    with ExitStack() as undo:
        places = {}
        for source in followers:
            bends = [inputs.modifier for inputs in _our_inputs(source, "Max Faces")]
            places[source] = source.modifiers.find(bends[0].name) if bends else 0
            for modifier in source.modifiers[places[source] :]:
                change(undo, modifier, show_viewport=modifier in bends and modifier.show_render)
        add_nodes(undo, places, lambda graph, _: graph.add("GeometryNodeMeshLine", {"Count": 1}))
        depsgraph.update()
        found = {source: points_of(shown.data) for source, shown, _ in shown_by(followers, depsgraph)}
    depsgraph.update()
    return {
        source: Vector(points[0]) for source, points in found.items() if len(points) == 1 and np.any(points)
    }
