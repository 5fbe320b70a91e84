"""Bakes a family into one mesh, as it is on this frame."""

from collections import defaultdict
from contextlib import ExitStack
from typing import cast

import bmesh
import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Material, Mesh, Object
from mathutils import Matrix

from ..blender.baked import BAKED
from ..blender.checks import has
from ..blender.context import RENDER_SETTINGS
from ..blender.hierarchy import HELPER, MESH_LIKE, OURS, ancestors
from ..blender.meshes import items_of, read, set_normals, transform, vectors
from ..blender.pointers import pointers, users_of
from ..blender.scratch import claim, copy_of
from ..blender.versions import HAS_MANIFOLD_SOLVER, all_curves, sweep_scale
from ..core.errors import CurvedScreenError
from ..core.tilt.brushes import UNLIT
from ..mirror.hue import turn_hue
from ..nodes.tracer import Graph, Socket
from ..tilt.groups import MESH_COLOR
from ..tilt.materials import STROKE_MATERIALS
from . import replay, solids
from .collections import Homes
from .geometry import EvaluatedGeometry, close_tube
from .materials import dress_displays, dress_strokes
from .repeats import Repeats, find_repeats
from .shapes import SampledShape, key_of, read_still
from .sources import Family
from .timeline import add_nodes, in_sight, use_render_settings

# A million take about 1 GB.
MOST_VERTICES = 5_000_000
_LINES = ("GREASEPENCIL", "CURVES")
_TUBE_SIDES = 12


def join_family(
    family: Family, replace: bool, bisect: bool
) -> tuple[list[Object], dict[Object, list[Object]], list[Object]]:
    """The one result, the sources to hide, and those to remove."""
    root = family.root
    left_out = [
        obj
        for obj in family.others
        if obj != root
        and obj.type in (*MESH_LIKE, *_LINES)
        and not (obj.library or obj.hide_render)
        and not any(has(each, HELPER) or has(each, BAKED) for each in (obj, *ancestors(obj)))
        and not family.mirrors.keys().isdisjoint(ancestors(obj))
    ]
    sources = [*family.sources, *left_out]
    if any(
        each.type == "LIGHT" and not each.hide_render
        for pattern in family.mirrors.values()
        for each in pattern.strokes
    ):
        raise CurvedScreenError(
            f"A mesh can't hold the lamps that \"{root.name}\" mirrors: turn off Join, or the mirror's Lights"
        )
    shown = [
        each
        for each in sources
        if not each.hide_render and (each.type in (*MESH_LIKE, *_LINES) or each.is_instancer)
    ]
    if not shown:
        raise CurvedScreenError(f'"{root.name}" renders nothing to join')
    homes = Homes(sources)
    with in_sight([root, *sources]) as depsgraph:
        shapes = read_as_meshes(shown, depsgraph)
        repeats = find_repeats(family, shapes, None, depsgraph)
        worlds = {obj: obj.evaluated_get(depsgraph).matrix_world.copy() for obj in (root, *sources)}
    dress_displays(shapes, False)
    mesh = _assemble(family, shapes, worlds, repeats, bisect)
    obj = claim(
        bpy.data.objects.new(
            f"{root.name} Baked", solids.unite(mesh, may_cross_itself=False) if bisect else mesh
        )
    )
    obj.data.name, obj.parent = obj.name, root
    for name in ("color", *RENDER_SETTINGS):
        setattr(obj, name, getattr(shown[0], name))
    dress_strokes([obj])
    homes.take_in({shown[0]: [obj]})
    spent = _spent(sources, set(shown), obj) if replace else set()
    hidden = {
        each: [obj] * (each == shown[0])
        for each in sources
        if each not in spent and (each.data or each.is_instancer)
    }
    return [obj], hidden, list(spent)


def read_as_meshes(sources: list[Object], depsgraph: Depsgraph) -> dict[Object, SampledShape]:
    with ExitStack() as undo:
        for source in sources:
            use_render_settings(undo, source)
        add_nodes(undo, {each: len(each.modifiers) for each in sources if each.type in _LINES}, _as_tubes)
        shapes = read_still(sources, depsgraph)
    for source, shape in shapes.items():
        if shape.own and isinstance(shape.own.data, Mesh):
            close_tube(source, shape.own.data)
            if source.type == "GREASEPENCIL":
                shape.own = _inked(source, shape.own)
    return shapes


def _as_tubes(graph: Graph, geometry: Socket) -> Socket:
    drawn = graph.add("GeometryNodeGreasePencilToCurves", {0: geometry, "Layers as Instances": True})
    parts = graph.node("GeometryNodeSeparateComponents", {0: geometry})
    lines = graph.add("GeometryNodeJoinGeometry", {0: [drawn, parts["Curve"]]})
    profile = graph.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": _TUBE_SIDES, "Radius": 1})
    inputs = {
        "Curve": graph.add("GeometryNodeRealizeInstances", {0: lines}),
        "Profile Curve": profile,
        "Fill Caps": True,
    }
    tubes = graph.add("GeometryNodeCurveToMesh", inputs | sweep_scale(graph.add("GeometryNodeInputRadius")))
    return graph.add("GeometryNodeJoinGeometry", {0: [tubes, parts["Mesh"]]})


def _inked(source: Object, piece: EvaluatedGeometry) -> EvaluatedGeometry:
    """A pencil's materials don't work on a mesh, so its colours go on the vertices."""
    mesh = cast(Mesh, piece.data)
    inks = [slot.material and slot.material.grease_pencil for slot in source.material_slots] or [None]
    palette = np.array([np.array(ink.color) if ink else (0, 0, 0, 1) for ink in inks], np.float32)
    colors = np.tile(palette[0], (len(mesh.vertices), 1))
    sizes = read(mesh.polygons, "loop_total", dtype=np.int32)
    slots = np.repeat(read(mesh.polygons, "material_index", dtype=np.int32), sizes).clip(0, len(inks) - 1)
    colors[read(mesh.loops, "vertex_index", dtype=np.int32)] = palette[slots]
    if (painted := mesh.attributes.get("vertex_color")) and painted.domain == "POINT":
        paint = read(painted.data, "color", 4)
        colors[:, :3] += (paint[:, :3] - colors[:, :3]) * paint[:, 3:]
    mesh.attributes.new(MESH_COLOR, "FLOAT_COLOR", "POINT")
    items_of(mesh, MESH_COLOR).foreach_set("color", colors.ravel())
    return piece._replace(materials=[STROKE_MATERIALS[UNLIT].ensure()])


def _assemble(
    family: Family,
    shapes: dict[Object, SampledShape],
    worlds: dict[Object, Matrix],
    repeats: Repeats,
    bisect: bool,
) -> Mesh:
    """In the root's space. The strokes that get the same copies are joined first, and copied together."""
    into_root = worlds[family.root].inverted_safe()
    groups: dict[tuple[tuple[Object, frozenset[int]], ...], list[tuple[Mesh, Matrix]]] = defaultdict(list)
    palette: list[Material | None] = []
    done: set[Mesh] = set()
    for source, shape in shapes.items():
        around = [parent for parent, pattern in family.mirrors.items() if source in pattern.strokes]
        for piece in (each for each in (shape.own, *shape.instances) if each and isinstance(each.data, Mesh)):
            mesh, is_cut = cast(Mesh, piece.data), False
            if mesh not in done:
                done.add(mesh)
                _use_palette(mesh, piece.materials, palette)
            for parent in around if bisect else ():
                frame = worlds[parent].inverted_safe() @ worlds[source] @ piece.matrix
                if sheet := solids.cut_sheet(mesh, frame, family.mirrors[parent].operations):
                    mesh, is_cut = sheet, True
            key = tuple(
                (parent, frozenset(() if is_cut else repeats.get((parent, source), ()))) for parent in around
            )
            groups[key].append((mesh, into_root @ worlds[source] @ piece.matrix))
    parts = []
    colored: dict[tuple[ID, float], ID] = {}
    for key, members in groups.items():
        mesh = _joined(members)
        if bisect and HAS_MANIFOLD_SOLVER:
            for material in palette:
                mesh.materials.append(material)
            mesh = _joined([(solids.unite(mesh, may_cross_itself=True), Matrix())])
        for parent, skipped in key:
            frame = into_root @ worlds[parent]
            pattern = family.mirrors[parent]
            mesh = _joined(
                [
                    (
                        _turned(mesh, turn, palette, colored) if any(pattern.hues) else mesh,
                        frame @ each @ frame.inverted_safe(),
                    )
                    for index, (each, turn) in enumerate(zip(pattern.operations, pattern.hues, strict=True))
                    if index not in skipped
                ]
            )
        parts.append((mesh, Matrix()))
    mesh = _joined(parts)
    if not mesh.vertices:
        raise CurvedScreenError(f'"{family.root.name}" shows nothing to join on this frame')
    for material in palette if any(palette) else ():
        mesh.materials.append(material)
    return mesh


def _turned(
    mesh: Mesh, turn: float, palette: list[Material | None], colored: dict[tuple[ID, float], ID]
) -> Mesh:
    obj = claim(bpy.data.objects.new("Turned", copy_of(mesh)))
    for material in palette:
        obj.data.materials.append(material)
    turn_hue(obj, turn, colored)
    turned = cast(Mesh, obj.data)
    _use_palette(turned, [slot.material for slot in obj.material_slots], palette)
    bpy.data.objects.remove(obj)
    return turned


def _use_palette(mesh: Mesh, materials: list[Material | None], palette: list[Material | None]) -> None:
    materials = materials or [None]
    used = read(mesh.polygons, "material_index", dtype=np.int32).clip(0, len(materials) - 1)
    palette += [
        each for each in dict.fromkeys(materials[index] for index in np.unique(used)) if each not in palette
    ]
    places = np.array([palette.index(each) if each in palette else 0 for each in materials], np.int32)
    mesh.polygons.foreach_set("material_index", places[used])


def _joined(parts: list[tuple[Mesh, Matrix]]) -> Mesh:
    if (count := sum(len(mesh.vertices) for mesh, _ in parts)) > MOST_VERTICES:
        raise CurvedScreenError(f"Join would make {count:,} vertices, and the limit is {MOST_VERTICES:,}")
    edit, normals, is_custom = bmesh.new(), [], False
    for mesh, matrix in parts:
        part = copy_of(mesh)
        transform(part, matrix)
        normals.append(vectors(part.corner_normals, "vector"))
        if custom := part.attributes.get("custom_normal"):
            part.attributes.remove(custom)
        is_custom |= bool(custom or part.has_custom_normals)
        edit.from_mesh(part)
        part.clear_geometry()
    whole = claim(bpy.data.meshes.new("Joined"))
    edit.to_mesh(whole)
    edit.free()
    if is_custom:
        set_normals(whole, np.vstack(normals))
    if colors := whole.color_attributes[:]:
        whole.color_attributes.active_color, whole.color_attributes.default_color_name = (
            colors[0],
            colors[0].name,
        )
    return whole


def _spent(sources: list[Object], shown: set[Object], result: Object) -> set[Object]:
    """Those of which the mesh holds everything, and that nothing else needs."""
    inside = set(sources)
    needed = {each.target for user in users_of(sources) - inside for each in pointers(user)}
    for obj in sources:
        is_drawn_on = obj.type == "GREASEPENCIL" and any(len(layer.frames) > 1 for layer in obj.data.layers)
        is_keyed = any(not each.driver for each in all_curves(obj)) or replay.is_needed(obj, True, True)
        has_more = key_of(obj) or obj.constraints or obj.particle_systems or (obj.data and obj not in shown)
        if is_drawn_on or is_keyed or has_more or (obj in shown and _differs(obj, result)):
            needed.add(obj)
    return inside - {each for obj in needed & inside for each in (obj, *ancestors(obj))} - {result.parent}


def _differs(source: Object, result: Object) -> bool:
    """In what an object has only once."""
    own = [name for name, _ in source.items() if not (name.startswith(OURS) or hasattr(source, name))]
    is_alike = all(getattr(source, name) == getattr(result, name) for name in RENDER_SETTINGS)
    return bool(
        own
        or source.vertex_groups
        or not is_alike
        or (np.array(source.color) != np.array(result.color)).any()
    )
