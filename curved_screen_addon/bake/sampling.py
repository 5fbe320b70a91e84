"""Decides how the shape of each source is read, and sets its modifiers up for that."""

from contextlib import ExitStack
from functools import partial

from bpy.types import Curve, Depsgraph, Mesh, Object
from mathutils import Matrix, Vector

from ..blender.checks import data_of
from ..blender.context import sure
from ..blender.hierarchy import MESH_LIKE
from ..blender.scratch import change
from ..blender.shading import nodes_in
from ..blender.versions import all_curves
from ..deform.bending.bend_group import leader_of, root_of
from ..deform.deformable import is_deformed
from ..nodes.modifier import Inputs
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import KIND, KNOWN
from . import pencil, replay
from .clips import Frames, Reel
from .geometry import EvaluatedGeometry, close_tube, key_of, points_of, shapes_geometry, shown_by
from .materials import is_converted_screen
from .shapes import SampledShape, read_frame_meshes, read_moving, read_still
from .sources import LINES, Hierarchy, is_shaped
from .steps import Steps
from .timeline import add_nodes, time_dependent, use_render_settings


def read_as_meshes(sources: list[Object], depsgraph: Depsgraph) -> dict[Object, SampledShape]:
    """Reads this frame's shapes. Pencil strokes and hair become tubes."""
    with ExitStack() as undo:
        for source in sources:
            use_render_settings(undo, source)
        ends = {each: len(each.modifiers) for each in sources if each.type in LINES}
        add_nodes(undo, ends, pencil.as_tubes)
        shapes = read_still(sources, depsgraph)
    for source, shape in shapes.items():
        if shape.own and isinstance(shape.data, Mesh):
            close_tube(source, shape.data)
            if source.type == "GREASEPENCIL":
                shape.own = pencil.inked(source, shape.own)
    return shapes


def read_shapes(
    sources: list[Object],
    frames: Frames | None,
    depsgraph: Depsgraph,
    *,
    keep_unrevealed: bool,
    for_export: bool,
) -> Steps[dict[Object, SampledShape]]:
    """Reads the sources that show anything but their own data. Without `frames`, it reads this frame alone."""
    changed = [source for source in sources if _differs_from_data(source, frames)]
    is_revealed = partial(replay.is_needed, with_motion=bool(frames), keep_unrevealed=keep_unrevealed)
    solids = [source for source in changed if source.type != "GREASEPENCIL"]
    sketches = list(filter(is_revealed, solids))
    with ExitStack() as undo:
        for source in solids:
            use_render_settings(undo, source)
        replay.reveal_whole(undo, sketches)
        if frames:
            shapes = yield from _read_over_time(undo, solids, frames, depsgraph, for_export=for_export)
        else:
            shapes = read_still(solids, depsgraph)
    for source in sketches:
        shapes[source].is_revealed = True
    for source in changed:
        if source.type == "GREASEPENCIL" and not is_revealed(source) and pencil.applied_modifiers(source):
            data = pencil.applied_drawing(source, frames, depsgraph)
            materials = [slot.material for slot in source.material_slots]
            shapes[source] = SampledShape(EvaluatedGeometry(source, data, materials, Matrix()), [])
    return shapes


def _differs_from_data(source: Object, frames: Frames | None) -> bool:
    is_collection = source.instance_type == "COLLECTION" and not source.data
    if is_collection or is_converted_screen(source) or any(map(shapes_geometry, source.modifiers)):
        return True
    if source.type == "CURVE":
        # A bare curve is a path or a profile.
        curve = data_of(source, Curve)
        is_filled = curve.dimensions == "2D" and str(curve.fill_mode) != "NONE"
        is_keyed = any(each.data_path.startswith(("bevel", "extrude")) for each in all_curves(curve))
        return bool(is_filled or is_keyed or curve.bevel_depth or curve.extrude or curve.bevel_object)
    return source.type in MESH_LIKE and (source.type != "MESH" or bool(key_of(source) and not frames))


def _read_over_time(
    undo: ExitStack, sources: list[Object], frames: Frames, depsgraph: Depsgraph, *, for_export: bool
) -> Steps[dict[Object, SampledShape]]:
    depsgraph.update()
    instancers = (each for each in sources if not each.data and each.instance_collection)
    inside = {each: set(sure(each.instance_collection).all_objects) for each in instancers}
    restless = time_dependent(obj for objects in inside.values() for obj in objects)
    # An instance of a collection in which things move stays one.
    sources = [source for source in sources if not restless & inside.get(source, set())]
    moving = {source for source in sources if source.data}
    # A clip of a reel may be muted now.
    if not (isinstance(frames, Reel) and frames.clips):
        moving = time_dependent(moving, shapes=True)
    instancing = {source for source, _, matrix in shown_by(moving, depsgraph) if matrix is not None}
    places = {source: len(source.modifiers) for source in instancing}
    add_nodes(undo, places, lambda graph, geometry: graph.add("GeometryNodeRealizeInstances", {0: geometry}))
    shapes = yield from read_moving(sources, moving, frames, depsgraph)
    # No file holds a mesh for each frame, so an export tries once more.
    for keeps_quads in (False, True) if for_export else (False,):
        unsteady = [source for source, shape in shapes.items() if not shape.is_steady or shape.keys is None]
        with ExitStack() as evenly:
            divided = [each for each in unsteady if _divide_evenly(evenly, each, shapes[each], keeps_quads)]
            for source, shape in (yield from read_moving(divided, moving, frames, depsgraph)).items():
                is_whole = shape.is_steady or (keeps_quads and shape.morph)
                is_no_worse = shapes[source].keys is None and not shapes[source].is_steady
                if shape.keys is not None and (is_whole or is_no_worse):
                    shapes[source] = shape
    unfit = {source: shape for source, shape in shapes.items() if not shape.is_steady}
    yield from read_frame_meshes(unfit, frames, depsgraph)
    return {
        source: shape
        for source, shape in shapes.items()
        if is_shaped(source) or not _needs_its_modifiers(source, shape, source in moving)
    }


def _needs_its_modifiers(source: Object, shape: SampledShape, is_moving: bool) -> bool:
    """Whether plain data would render otherwise. Instances that are left of a moving source are not meshes."""
    nodes = (node for each in source.modifiers for node in nodes_in(getattr(each, "node_group", None)))
    return bool(is_moving and shape.instances) or any(each.type == "IS_VIEWPORT" for each in nodes)


def _bends(source: Object) -> list[Inputs]:
    """Returns the inputs of those of our modifiers that divide and bend it."""
    groups = filter(None, (getattr(each, "node_group", None) for each in source.modifiers))
    specs = [KNOWN[group[KIND]] for group in groups if group.get(KIND) in KNOWN]
    found = [Inputs(source, spec, specs[:index].count(spec)) for index, spec in enumerate(specs)]
    return [inputs for inputs in found if "Max Faces" in inputs.socket_specs]


def _divide_evenly(undo: ExitStack, source: Object, shape: SampledShape, keeps_quads: bool) -> bool:
    """Makes a bend divide the same way whatever its radius, and whichever shape key is on.

    It still splits a quad in the poses that make it concave, unless it `keeps_quads`.
    """
    bends = _bends(source)
    if source.library or not (bends and isinstance(shape.data, Mesh)) or (keeps_quads and shape.morph):
        return False
    for inputs in bends:
        budget = min(max(16 * len(shape.data.polygons), 4096), inputs["Max Faces"])
        replay.override(undo, inputs, {"Subdivide": True, "Tolerance": 1e-7, "Max Faces": budget})
        if keeps_quads:
            replay.override(undo, inputs, {"Keep Indices": True})
            add_nodes(undo, {source: source.modifiers.find(inputs.modifier.name)}, _without_ngons)
    return True


def _without_ngons(graph: Graph, mesh: Socket) -> Socket:
    is_ngon = graph.add("GeometryNodeInputMeshFaceNeighbors") > 4
    return graph.add("GeometryNodeTriangulate", {"Mesh": mesh, "Selection": is_ngon})


def _follows_a_bend(obj: Object) -> bool:
    if not is_deformed(obj) or obj.type == "GREASEPENCIL":
        return False
    return not (leader := leader_of(obj)) or root_of(leader) != obj


def read_pivots(hierarchy: Hierarchy, depsgraph: Depsgraph) -> dict[Object, Vector]:
    """Finds where a bend carries the origins of its followers, by sending a lone vertex through it."""
    followers = [each for each in hierarchy.sources if each != hierarchy.root and _follows_a_bend(each)]
    if not followers:
        return {}
    with ExitStack() as undo:
        places = {}
        for source in followers:
            bends = [inputs.modifier for inputs in _bends(source)]
            places[source] = source.modifiers.find(bends[0].name) if bends else 0
            for modifier in source.modifiers[places[source] :]:
                change(undo, modifier, show_viewport=modifier in bends and modifier.show_render)
        add_nodes(undo, places, lambda graph, _: graph.add("GeometryNodeMeshLine", {"Count": 1}))
        depsgraph.update()
        found = {source: points_of(shown.data) for source, shown, _ in shown_by(followers, depsgraph)}
    depsgraph.update()
    return {obj: Vector(points[0]) for obj, points in found.items() if len(points) == 1 and points.any()}
