"""The plain objects that go into the .glb: a root, with the groups Live, Rigid and Single below it."""

import math
from contextlib import ExitStack
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object
from mathutils import Matrix

from ...bake import replay
from ...bake.joining import read_as_meshes
from ...bake.materials import dress_displays, dress_strokes
from ...bake.sources import Family, family_of, require_few
from ...bake.timeline import in_sight
from ...blender.baked import BAKED, is_baked_away
from ...blender.checks import has
from ...blender.context import metres_per_unit
from ...blender.evaluation import gathered, mesh_from
from ...blender.hierarchy import HELPER, MESH_LIKE, ancestors
from ...blender.meshes import transform, vectors
from ...blender.scratch import claim, copy_of
from ...core.arrays import Array
from ...core.errors import CurvedScreenError
from ...deform.attachment.record import attachment_of
from ...deform.bending.bend_group import members_of
from ...deform.deformable import needs_subdividing, wrapping_of
from ...deform.groups.bend import BEND
from ...deform.stack import add_modifier
from ...mirror.desired_state import is_copied
from ...screen.groups.screen_mesh import FORMAT
from ...screen.model import display_faces, is_screen, own_faces
from ..sheets import part_of
from .subject import Subject, is_sheared

GROUPS = ("Live", "Rigid", "Single")
# Of the width. At half a turn across and a quarter turn up, the divided shape is this close to the curve.
_TOLERANCE = 5e-4
_MOST_FACES = 100_000


class ModelPart(NamedTuple):
    """`matrix` leads into the subject's frame, in metres."""

    name: str
    group: str
    mesh: Mesh
    matrix: Matrix


class Model(NamedTuple):
    objects: list[Object]
    # The root's matrix, and two corners of the box round all parts in its space. In metres.
    frame: Matrix
    box: Array
    # What the file lacks.
    missing: list[str]


def build_model(subject: Subject) -> Model:
    """The caller removes what this makes."""
    family, metres = family_of(subject.root, is_draft=True), Matrix.Scale(metres_per_unit(), 4)
    parts = _parts(subject, family, metres @ subject.frame.inverted_safe())
    if not parts:
        raise CurvedScreenError(f'"{subject.root.name}" renders no surface to export')
    if subject.operations is None:
        parts = [_flattened(part) if part.group == "Live" else part for part in parts]
    box = _box(parts)
    if subject.flattener:
        parts = _divided(parts, subject, box)
    frame = metres @ subject.frame @ metres.inverted()
    root = _node("CurvedScreen", None, None, frame)
    groups = {name: _node(name, None, root, Matrix()) for name in GROUPS}
    placed = [_flattened(part) if is_sheared(part.matrix) else part for part in parts]
    objects = [_node(part.name, part.mesh, groups[part.group], part.matrix) for part in placed]
    dress_strokes(objects)
    lacks = {
        "keyframes": any(obj.animation_data and obj.animation_data.action for obj in family.sources),
        "lamps": any(obj.type == "LIGHT" for obj in family.sources),
        "the copies' hue shift": any(any(each.hues) for each in family.mirrors.values()),
    }
    return Model(
        [root, *groups.values(), *objects], frame, box, [name for name, applies in lacks.items() if applies]
    )


def _node(name: str, mesh: Mesh | None, parent: Object | None, matrix: Matrix) -> Object:
    # The exporter drops this ending, with any number that Blender adds to keep names apart.
    obj = claim(bpy.data.objects.new(f"{name} Baked", mesh))
    obj.parent, obj.matrix_basis = parent, matrix
    return obj


def _parts(subject: Subject, family: Family, to_frame: Matrix) -> list[ModelPart]:
    root = subject.root
    others = [
        obj
        for obj in family.others
        if subject.operations is not None and not (has(obj, HELPER) or has(obj, BAKED))
    ]
    sources = [
        obj
        for obj in (*family.sources, *others)
        if (obj.type in (*MESH_LIKE, "GREASEPENCIL", "CURVES") or obj.is_instancer)
        and (not obj.hide_render or obj == root or (is_baked_away(obj) and is_baked_away(root)))
    ]
    with ExitStack() as undo:
        if subject.flattener:
            replay.hold(undo, subject.flattener, {"Amount": 0.0})
        depsgraph = undo.enter_context(in_sight([*family.mirrors, *sources]))
        shapes = read_as_meshes(sources, depsgraph)
        worlds = {
            obj: to_frame @ obj.evaluated_get(depsgraph).matrix_world for obj in (*family.mirrors, *sources)
        }
    dress_displays(shapes, False)
    is_bend = subject.flattener and subject.flattener.spec is BEND
    members = (
        {each.object for each in members_of(subject.flattener)} if subject.flattener and is_bend else set()
    )
    parts = []
    for source, shape in shapes.items():
        group, own = _group(subject, family, source, members), list[ModelPart]()
        name = f"{source.name} Part" if source.name in (*GROUPS, "Display", "CurvedScreen") else source.name
        for piece in (shape.own, *shape.instances):
            if piece and isinstance(piece.data, Mesh) and piece.data.polygons:
                _paint(piece.data, piece.materials)
                part = ModelPart(name, group, piece.data, worlds[source] @ piece.matrix)
                own += _split_screen(part, root) if source == root and is_screen(root) else [part]
        for parent, pattern in family.mirrors.items():
            if source in pattern.strokes and is_copied(source, parent) and parent != subject.mirror:
                moves = [
                    worlds[parent] @ each @ worlds[parent].inverted_safe() for each in pattern.operations
                ]
                own = [part._replace(matrix=move @ part.matrix) for move in moves for part in own]
        parts += own
        require_few(root, len(parts))
    return parts


def _group(subject: Subject, family: Family, source: Object, members: set[Object]) -> str:
    root = subject.root
    if live := subject.mirror:
        return "Live" if source in family.mirrors[live].strokes and is_copied(source, live) else "Single"
    if not subject.flattener or source == root or source in members:
        return "Live"
    if is_screen(root) and (attachment := attachment_of(source)) and root in ancestors(attachment):
        wrapping = wrapping_of(source)
        return "Live" if wrapping and wrapping["Screen"] == root else "Rigid"
    return "Single"


def _paint(mesh: Mesh, materials: list[Material | None]) -> None:
    for index, material in enumerate(materials):
        if index < len(mesh.materials):
            mesh.materials[index] = material
        else:
            mesh.materials.append(material)


def _split_screen(part: ModelPart, screen: Object) -> list[ModelPart]:
    """Rays meet only the display. What the user has joined to the screen doesn't bend."""
    mesh = part.mesh
    is_display = display_faces(mesh, screen)
    is_ours = own_faces(mesh)
    mesh.attributes.remove(mesh.attributes[FORMAT])
    kinds = (
        ("Display", "Live", is_display),
        ("Body", "Live", is_ours & ~is_display),
        ("Joined", "Single", ~is_ours),
    )
    return [
        ModelPart(name, group, part_of(mesh, faces), part.matrix)
        for name, group, faces in kinds
        if faces.any()
    ]


def _flattened(part: ModelPart) -> ModelPart:
    """With its matrix applied."""
    mesh = copy_of(part.mesh)
    assert mesh
    transform(mesh, part.matrix)
    return part._replace(mesh=mesh, matrix=Matrix())


def _box(parts: list[ModelPart]) -> Array:
    points = np.concatenate(
        [
            vectors(part.mesh.vertices, "co") @ np.array(part.matrix)[:3, :3].T + part.matrix.translation
            for part in parts
        ]
    )
    return np.array([points.min(axis=0), points.max(axis=0)])


def _divided(parts: list[ModelPart], subject: Subject, box: Array) -> list[ModelPart]:
    """For any radius that is likely to be set later, by a bend with an Amount of 0."""
    width, _, height = box[1] - box[0]
    size, curve, scale = max(width, height), subject.curve, metres_per_unit()
    values = {
        "Radius": min(abs(curve.radius) * scale or math.inf, max(width, size / 10) / math.pi),
        "Vertical Radius": min(abs(curve.vertical_radius) * scale or math.inf, max(height, size / 10) * 2 / math.pi),
        "Amount": 0, "Tolerance": max(size * _TOLERANCE, 1e-7), "Max Faces": _MOST_FACES,
    }  # fmt: skip
    objects = {
        part.mesh: claim(bpy.data.objects.new(part.name, part.mesh)) for part in parts if part.group == "Live"
    }
    for obj in objects.values():
        add_modifier(obj, BEND, {**values, "Subdivide": needs_subdividing(obj)})
    with gathered(objects.values()), in_sight(list(objects.values())) as depsgraph:
        meshes = {mesh: mesh_from(obj.evaluated_get(depsgraph), obj) for mesh, obj in objects.items()}
    return [part._replace(mesh=meshes.get(part.mesh, part.mesh)) for part in parts]
