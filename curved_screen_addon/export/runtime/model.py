"""The plain objects that go into the .glb: a root, with the groups Live, Rigid and Single below it."""

import math
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Matrix

from ...bake import replay
from ...bake.geometry import points_of
from ...bake.materials import assign_display_materials, assign_stroke_materials
from ...bake.snapshot import Snapshot, snapshot
from ...bake.sources import Hierarchy, hierarchy_of, require_few
from ...bake.timeline import in_sight
from ...blender.context import metres_per_unit
from ...blender.evaluation import mesh_from
from ...blender.hierarchy import ancestors
from ...blender.meshes import transform
from ...blender.scratch import claim, copy_of
from ...core.arrays import Array, has_shear, transformed
from ...core.errors import CurvedScreenError
from ...deform.attachment.record import attachment_of
from ...deform.bending.bend_group import members_of
from ...deform.deformable import needs_subdividing, wrapping_of
from ...deform.groups.bend import BEND
from ...deform.stack import add_modifier
from ...mirror.desired_state import is_copied
from ...picture.display import displays_of
from ...screen.groups.screen_mesh import FORMAT
from ...screen.model import display_faces, is_screen, own_faces
from ..sheets import part_of
from .subject import LiveSubject

GROUPS = ("Live", "Rigid", "Single")
# The engines find nodes by these names, so no object of the user's may have one.
_RESERVED = (*GROUPS, "Display", "Body", "Bars", "Collider")
# Of the width. At half a turn across and a quarter turn up, the divided shape is this close to the curve.
_TOLERANCE = 5e-4
_MOST_FACES = 100_000


class ModelPart(NamedTuple):
    """One mesh of the model. `matrix` leads into the subject's frame, in metres."""

    source: Object
    name: str
    group: str
    mesh: Mesh
    matrix: Matrix


class Model(NamedTuple):
    # The root comes first.
    objects: list[Object]
    # The root's matrix, and two corners of the box round all parts in its space. In metres.
    frame: Matrix
    box: Array
    # What the file lacks.
    missing: list[str]
    # The screens that play a video, of which it has one frame.
    videos: list[Object]


def build_model(subject: LiveSubject) -> Model:
    """Makes the objects, in no collection. The caller's scratch space removes them."""
    is_mirror, metres = subject.operations is not None, Matrix.Scale(metres_per_unit(), 4)
    hierarchy = hierarchy_of(subject.root, for_export=True, may_be_empty=is_mirror)
    still, to_frame = _flat_snapshot(subject, hierarchy), metres @ subject.frame.inverted_safe()
    parts = _parts(subject, still, to_frame)
    if not parts and not is_mirror:
        raise CurvedScreenError(f'"{subject.root.name}" renders no surface to export')
    if not is_mirror:
        parts = [_applied(part) if part.group == "Live" else part for part in parts]
    box = _box(parts)
    if subject.flattener:
        parts = _divided(parts, subject, box)
    frame = metres @ subject.frame @ metres.inverted()
    root = _node(node_name(subject.root), None, None, frame)
    groups = {name: _node(name, None, root, Matrix()) for name in GROUPS}
    objects = [_placed(part, groups[part.group], Matrix()) for part in parts if part.group != "Rigid"]
    objects += _rigid_nodes(subject, still, parts, groups["Rigid"], to_frame)
    assign_stroke_materials(objects)
    videos = [obj for obj, display in displays_of(still.shapes) if display.is_moving]
    return Model([root, *groups.values(), *objects], frame, box, _missing(hierarchy), videos)


def node_name(obj: Object) -> str:
    return f"{obj.name} Part" if obj.name in _RESERVED else obj.name


def _placed(part: ModelPart, parent: Object, to_parent: Matrix) -> Object:
    part = part._replace(matrix=to_parent @ part.matrix)
    # A node can't hold a shear, and Godot lights a two-sided face from behind under a negative scale.
    if has_shear(np.array(part.matrix)) or part.matrix.is_negative:
        part = _applied(part)
    return _node(part.name, part.mesh, parent, part.matrix)


def _rigid_nodes(
    subject: LiveSubject, still: Snapshot, parts: list[ModelPart], group: Object, to_frame: Matrix
) -> list[Object]:
    """Makes a node for each rigid attachment, also an empty one. Its children go below it, to move with it."""
    nodes, anchors = [], dict[Object, Object]()
    for source in still.hierarchy.sources:
        if source not in still.hierarchy.shown or _group(subject, still.hierarchy, source, set()) != "Rigid":
            continue
        own = [part for part in parts if part.source == source]
        matrix = to_frame @ still.worlds[source]
        if source.type == "EMPTY":
            matrix @= Matrix.Scale(1 / metres_per_unit(), 4)
        # Only the topmost is put on the curve. One that is hidden leaves that to each of its children.
        anchor = next((anchors[each] for each in ancestors(source) if each in anchors), None)
        if anchor is None or not own:
            to_anchor = anchor.matrix_basis.inverted_safe() if anchor else Matrix()
            is_alone = len(own) == 1 and np.allclose(np.array(own[0].matrix), np.array(matrix), atol=1e-6)
            mesh = own.pop().mesh if is_alone and not has_shear(np.array(matrix)) else None
            nodes.append(_node(node_name(source), mesh, anchor or group, to_anchor @ matrix))
            anchor = anchor or anchors.setdefault(source, nodes[-1])
        nodes += [_placed(part, anchor, anchor.matrix_basis.inverted_safe()) for part in own]
    return nodes


def _node(name: str, mesh: Mesh | None, parent: Object | None, matrix: Matrix) -> Object:
    # The exporter drops this ending, with any number that Blender adds to keep names apart.
    obj = claim(bpy.data.objects.new(f"{name} Baked", mesh))
    obj.parent, obj.matrix_basis = parent, matrix
    return obj


def _flat_snapshot(subject: LiveSubject, hierarchy: Hierarchy) -> Snapshot:
    if subject.operations is not None:
        hierarchy = hierarchy.with_left_out({subject.root})
    with ExitStack() as undo:
        if subject.flattener:
            replay.override(undo, subject.flattener, {"Amount": 0.0})
        still = snapshot(hierarchy, None)
    assign_display_materials(still.shapes)
    return still


def _parts(subject: LiveSubject, still: Snapshot, to_frame: Matrix) -> list[ModelPart]:
    """Lists the meshes, with the copies of every mirror but the one that stays live."""
    root, bend = subject.root, subject.flattener
    members = {each.object for each in members_of(bend)} if bend and bend.spec is BEND else set()
    parts = []
    for source, _, mesh, materials, world in still.parts():
        if not mesh.polygons:
            continue
        _paint(mesh, materials)
        group = _group(subject, still.hierarchy, source, members)
        part = ModelPart(source, node_name(source), group, mesh, world)
        own = _split_screen(part, root) if source == root and is_screen(root) else [part]
        copies = still.copies(tuple(each for each in still.mirroring(source) if each[0] != subject.mirror))
        parts += [each._replace(matrix=to_frame @ copy.matrix @ world) for copy in copies for each in own]
        require_few(root, len(parts))
    return parts


def _group(subject: LiveSubject, hierarchy: Hierarchy, source: Object, members: set[Object]) -> str:
    root = subject.root
    if live := subject.mirror:
        return "Live" if source in hierarchy.mirrors[live].mirrored and is_copied(source, live) else "Single"
    if not subject.flattener or source == root or source in members:
        return "Live"
    if is_screen(root) and (attachment := attachment_of(source)) and root in ancestors(attachment):
        wrapping = wrapping_of(source)
        return "Live" if wrapping and wrapping["Screen"] == root else "Rigid"
    return "Single"


def _missing(hierarchy: Hierarchy) -> list[str]:
    lacks = {
        "keyframes": any(obj.animation_data and obj.animation_data.action for obj in hierarchy.sources),
        "lamps": any(obj.type == "LIGHT" for obj in hierarchy.sources),
        "the copies' hue shift": any(any(mirror.hues) for mirror in hierarchy.mirrors.values()),
    }
    return [name for name, is_lacking in lacks.items() if is_lacking]


def _paint(mesh: Mesh, materials: list[Material | None]) -> None:
    for index, material in enumerate(materials):
        if index < len(mesh.materials):
            mesh.materials[index] = material
        else:
            mesh.materials.append(material)


def _split_screen(part: ModelPart, screen: Object) -> list[ModelPart]:
    """Sets the display apart, since rays meet only that. What the user has joined to the screen doesn't bend."""
    mesh = part.mesh
    is_display, is_ours = display_faces(mesh, screen), own_faces(mesh)
    mesh.attributes.remove(mesh.attributes[FORMAT])
    kinds = {"Display": is_display, "Body": is_ours & ~is_display, "Joined": ~is_ours}
    return [
        part._replace(name=name, group="Single" if name == "Joined" else "Live", mesh=part_of(mesh, faces))
        for name, faces in kinds.items()
        if faces.any()
    ]


def _applied(part: ModelPart) -> ModelPart:
    """Returns the part with its matrix applied."""
    mesh = copy_of(part.mesh)
    transform(mesh, part.matrix)
    return part._replace(mesh=mesh, matrix=Matrix())


def _box(parts: list[ModelPart]) -> Array:
    if not parts:
        return np.array([(-0.5,) * 3, (0.5,) * 3])
    points = np.vstack([transformed(points_of(part.mesh), np.array(part.matrix)) for part in parts])
    return np.array([points.min(axis=0), points.max(axis=0)])


def _divided(parts: list[ModelPart], subject: LiveSubject, box: Array) -> list[ModelPart]:
    """Divides the live parts for any radius that is likely to be set later, by a bend with an Amount of 0."""
    width, _, height = box[1] - box[0]
    size, curve, scale = max(width, height), subject.curve, metres_per_unit()
    values = {
        "Radius": min(abs(curve.radius) * scale or math.inf, max(width, size / 10) / math.pi),
        "Vertical Radius": min(abs(curve.vertical_radius) * scale or math.inf, max(height, size / 10) * 2 / math.pi),
        "Amount": 0, "Tolerance": max(size * _TOLERANCE, 1e-7), "Max Faces": _MOST_FACES,
    }  # fmt: skip
    live = [part for part in parts if part.group == "Live"]
    objects = {part.mesh: claim(bpy.data.objects.new(part.name, part.mesh)) for part in live}
    for obj in objects.values():
        add_modifier(obj, BEND, {**values, "Subdivide": needs_subdividing(obj)})
    with in_sight(list(objects.values())) as depsgraph:
        meshes = {mesh: mesh_from(obj.evaluated_get(depsgraph), obj) for mesh, obj in objects.items()}
    return [part._replace(mesh=meshes.get(part.mesh, part.mesh)) for part in parts]
