"""Coarse geometry is divided until it follows the arc, and keeps its data."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Euler
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS
from tests.support.bend import (
    carried_normals,
    farthest,
    panel,
    primitive,
    surface_samples,
    text,
    unwrapped,
    wrapped,
)
from tests.support.blender import add_object, degrees_between, evaluated, unit, values

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]
UPRIGHT = (np.pi / 2, 0, 0)


def applied(obj, rotation):
    obj.data.transform(Euler(rotation).to_matrix().to_4x4())
    return obj


def logo():
    """A solid letter C, whose caps are concave n-gons."""
    angles = np.linspace(0.5, 2 * np.pi - 0.5, 30)
    outline = [(r * np.cos(a), 0, r * np.sin(a)) for r, way in ((1, 1), (0.6, -1)) for a in angles[::way]]
    builder = bmesh.new()
    face = builder.faces.new([builder.verts.new(point) for point in outline])
    builder.normal_update()
    bmesh.ops.solidify(builder, geom=[face], thickness=0.1)
    mesh = bpy.data.meshes.new("Logo")
    builder.to_mesh(mesh)
    return add_object("Logo", mesh)


SHAPES = {
    "plane": panel,
    "strip": lambda: panel(width=9, height=0.2),
    "triangle": lambda: applied(primitive("circle", vertices=3, fill_type="NGON"), UPRIGHT),
    "disc": lambda: applied(primitive("circle", vertices=200, fill_type="NGON"), UPRIGHT),
    "cube": lambda: primitive("cube", size=1.5),
    "tilted cube": lambda: applied(primitive("cube", size=1.2), (0.4, 0.7, 0.3)),
    "logo": logo,
    "text": lambda: text(rotation_euler=UPRIGHT),
}


def shown_mesh(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()


@pytest.mark.parametrize("subdivide", [False, True])
@pytest.mark.parametrize("radii", [(2.0, 0.0), (-3.0, 4.0)])
@pytest.mark.parametrize("shape", SHAPES)
def test_surface_is_within_tolerance_and_whole(shape, radii, subdivide):
    obj = SHAPES[shape]()
    flat = evaluated(obj)
    area = values(shown_mesh(obj).polygons, "area").sum()
    surface = BVHTree.FromPolygons(flat.points.tolist(), flat.faces)
    bend = api.bend(obj, radii[0], "Z" if shape == "text" else "-Y", 0.002, radius_vertical=radii[1])
    bend.subdivide = subdivide
    samples = surface_samples(obj)
    samples = samples[:: len(samples) // 2000 + 1]
    nearest = [surface.find_nearest(point)[0] for point in unwrapped(samples, *radii)]
    assert np.linalg.norm(wrapped(nearest, *radii) - samples, axis=1).max() < 0.00205
    count = len(shown_mesh(obj).polygons)
    bend.amount = 0
    mesh = shown_mesh(obj)
    assert len(mesh.polygons) == count
    assert values(mesh.polygons, "area").sum() == pytest.approx(area, rel=1e-4)
    faces_of_edge = np.bincount(values(mesh.loops, "edge_index", dtype=np.int32), minlength=len(mesh.edges))
    assert set(faces_of_edge) == ({2} if shape in ("cube", "tilted cube", "logo") else {1, 2})
    assert bend.warnings == []


@pytest.mark.parametrize("shape", ["text", "logo", "strip"])
def test_slicing_adds_few_faces_and_leaves_the_source(shape):
    obj = SHAPES[shape]()
    before = evaluated(obj)
    api.bend(obj, tolerance=0.001)
    assert len(before.faces) < len(evaluated(obj).faces) < 3 * len(before.faces) + 500
    assert not shown_mesh(obj).color_attributes
    api.Bend(obj).remove()
    assert np.array_equal(evaluated(obj).points, before.points)


@pytest.mark.parametrize("subdivide", [False, True])
def test_face_budget_holds_and_is_reported(subdivide):
    obj = primitive("cube")
    bend = api.bend(obj, tolerance=1e-6, radius_vertical=3, max_faces=3000)
    bend.subdivide = subdivide
    assert 700 < len(evaluated(obj).faces) <= 3000
    assert "Max Faces" in bend.warnings[0]


@pytest.mark.parametrize(
    "options", [{"max_faces": 50, "tolerance": 1e-5}, {"tolerance": 0.01}, {"radius": 0}]
)
def test_dense_and_fine_meshes_are_not_divided(options):
    obj = primitive("grid")
    faces = evaluated(obj).faces
    api.bend(obj, **options)
    assert evaluated(obj).faces == faces


@pytest.mark.parametrize("width", [1.0, 9.0], ids=["subdivided", "sliced"])
def test_uvs_materials_and_attributes_survive(width):
    obj = panel(width=width)
    obj.modifiers.new("Solid", "SOLIDIFY").material_offset = 1
    mesh = obj.data
    mesh.uv_layers.new(name="Second").active_render = True
    for name in ("Front", "Back"):
        mesh.materials.append(bpy.data.materials.new(name))
    mesh.attributes.new("tag", "INT", "FACE").data[0].value = 7
    mesh.attributes.new("x", "FLOAT", "CORNER").data.foreach_set(
        "value", values(mesh.vertices, "co", 3)[:, 0]
    )
    api.bend(obj, radius=3)
    shown = evaluated(obj)
    flat = unwrapped(shown.corners, 3)
    assert shown.uv == pytest.approx(flat[:, [0, 2]] / (width, 1) + 0.5, abs=1e-5)
    assert [material.name for material in shown.materials] == ["Front", "Back"]
    assert flat[shown.material_index == 1, 1] == pytest.approx(0.01, abs=1e-5)
    mesh = shown_mesh(obj)
    assert [(layer.name, layer.active_render) for layer in mesh.uv_layers] == [
        ("UVMap", False),
        ("Second", True),
    ]
    assert set(values(mesh.attributes["tag"].data, "value", dtype=np.int32)) == {7}
    assert values(mesh.attributes["x"].data, "value") == pytest.approx(flat[:, 0], abs=1e-5)


def test_vertex_data_is_interpolated():
    obj = panel(width=9)
    obj.data.attributes.new("x", "FLOAT", "POINT").data.foreach_set("value", [-4.5, 4.5, 4.5, -4.5])
    obj.vertex_groups.new(name="All").add(range(4), 0.5, "REPLACE")
    api.bend(obj, radius=3)
    x = unwrapped(evaluated(obj).points, 3)[:, 0]
    mesh = shown_mesh(obj)
    assert values(mesh.attributes["x"].data, "value") == pytest.approx(x, abs=1e-4)
    assert [vertex.groups[0].weight for vertex in mesh.vertices] == pytest.approx([0.5] * len(x))


@pytest.mark.parametrize("slots", ["AAB", "-A", "A-B", "--A"])
def test_repeated_and_empty_material_slots_keep_their_faces(slots):
    obj = logo()
    materials = {"-": None} | {name: bpy.data.materials.new(name) for name in "AB"}
    for name in slots:
        obj.data.materials.append(materials[name])
    obj.data.polygons.foreach_set("material_index", [len(slots) - 1] * len(obj.data.polygons))
    api.bend(obj)
    shown = evaluated(obj)
    assert {shown.materials[index] for index in shown.material_index} == {materials[slots[-1]]}


def test_loose_edges_and_vertices_are_kept_and_follow():
    mesh = bpy.data.meshes.new("Mixed")
    corners = [(-4, 0, 0), (4, 0, 0), (4, 0, 1), (-4, 0, 1), (0, 0, 2), (0.5, 0, 2), (1, 0, 3)]
    mesh.from_pydata(corners, [(4, 5)], [range(4)])
    obj = add_object("Mixed", mesh)
    api.bend(obj, radius=3)
    points = unwrapped(evaluated(obj).points, 3)
    assert farthest(np.array(corners), points) < 1e-5
    assert np.diff(np.sort(points[np.abs(points[:, 2] - 2) < 1e-4, 0])).max() < np.sqrt(8 * 3 * 0.001)


@pytest.mark.parametrize("shape", ["plane", "strip", "cube", "logo"])
def test_flat_faces_come_out_smooth_between_sharp_edges(shape):
    obj = SHAPES[shape]()
    bend = api.bend(obj, radius=3, amount=0)
    flat = evaluated(obj)
    sizes = [len(face) for face in flat.faces]
    normals = np.repeat(values(shown_mesh(obj).polygons, "normal", 3), sizes, axis=0)
    bend.amount = 1
    errors = degrees_between(
        evaluated(obj).normals, carried_normals(lambda p: wrapped(p, 3), flat.corners, normals)
    )
    # Blender 4.3 can't set normals: half a segment at the rims.
    assert errors.max() < (0.05 if CAN_SET_NORMALS else 1.6)
    if shape in ("plane", "strip"):
        assert np.median(errors) < 0.01


@pytest.mark.parametrize("body", ["LT", "Settings"])
def test_the_front_of_a_text_is_evenly_shaded(body):
    obj = text(body)
    api.bend(obj, radius=1.5, amount=0)
    mesh = shown_mesh(obj)
    sizes = values(mesh.polygons, "loop_total", dtype=np.int32)
    of_face = np.repeat(values(mesh.polygons, "normal", 3), sizes, axis=0)
    is_large = np.repeat(values(mesh.polygons, "area") > 1e-6, sizes)
    is_front = is_large & (of_face[:, 2] > 0.99)
    assert (
        degrees_between(values(mesh.corner_normals, "vector", 3)[is_front], np.array([0, 0, 1])).max() < 0.1
    )


@pytest.mark.skipif(not CAN_SET_NORMALS, reason="Blender 4.3 can't set normals")
@pytest.mark.parametrize("width", [0.1, 1.0, 9.0], ids=["undivided", "subdivided", "sliced"])
def test_custom_normals_turn_with_the_surface(width):
    obj = panel(width=width)
    obj.data.shade_smooth()
    normal = unit(np.array([0.3, -1.0, 0.4]))
    obj.data.normals_split_custom_set([normal] * 4)
    api.bend(obj, radius=3)
    shown = evaluated(obj)
    expected = carried_normals(
        lambda p: wrapped(p, 3), unwrapped(shown.corners, 3), shown.normals * 0 + normal
    )
    assert degrees_between(shown.normals, expected).max() < 0.02


def test_marked_edges_stay_marked():
    obj = primitive("cube", scale=(4, 0.2, 0.5))
    obj.data.shade_smooth()
    obj.data.edges.foreach_set("use_edge_sharp", [True] * 12)
    api.bend(obj, radius=3, amount=0)
    mesh = shown_mesh(obj)
    ends = values(mesh.vertices, "co", 3)[values(mesh.edges, "vertices", 2, np.int32)]
    is_on_rim = np.isclose(np.abs(ends.mean(axis=1)), (4, 0.2, 0.5), atol=1e-4).sum(axis=1) == 2
    assert np.array_equal(values(mesh.edges, "use_edge_sharp", dtype=bool), is_on_rim)


@pytest.mark.parametrize("mover", [None, "shape key", "wave"])
def test_a_moving_mesh_is_subdivided_because_slicing_each_frame_is_slow(mover):
    obj = primitive("monkey")
    api.bend(obj, 2, "-Y", 0.002)
    if mover == "wave":
        obj.modifiers.new("Wave", "WAVE").height = 0.02
    obj.shape_key_add()
    if mover == "shape key":
        obj.shape_key_add().keyframe_insert("value")
    bpy.context.view_layer.update()
    faces = len(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)
    # Its few concave faces are split first.
    assert (faces == pytest.approx(4 * len(obj.data.loops), rel=0.02)) == bool(mover)
