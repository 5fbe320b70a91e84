"""Join and Bisect: one mesh, and closed solids."""

import bmesh
import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.bake.shells import report_on
from curved_screen_addon.blender.versions import HAS_MANIFOLD_SOLVER
from tests.bake.test_bake_kinds import tube
from tests.support.bend import farthest, primitive
from tests.support.blender import add_object, evaluated
from tests.support.mirror import add_sketch, add_strokes_of_every_kind
from tests.support.scene import corners

pytestmark = pytest.mark.usefixtures("trees")


def solid(obj):
    """Its volume and its number of shells. Every edge must lie between two faces that wind alike."""
    edit = bmesh.new()
    edit.from_mesh(obj.data)
    assert all(edge.is_contiguous for edge in edit.edges)
    shell = list(range(len(edit.verts)))

    def find(index):
        while shell[index] != index:
            shell[index] = shell[shell[index]]
            index = shell[index]
        return index

    for edge in edit.edges:
        first, second = (find(vertex.index) for vertex in edge.verts)
        shell[first] = second
    return edit.calc_volume(signed=True), len(set(map(find, range(len(shell)))))


def test_join_gives_one_mesh_of_every_kind():
    parent = api.add_sketch().parent
    strokes = add_strokes_of_every_kind(parent)
    strokes[0].active_material = paint = bpy.data.materials.new("Paint")
    before = corners()[:, :3]
    [joined] = api.bake(parent, replace=True, join=True)
    after = evaluated(joined)
    assert set(bpy.context.scene.objects) == {parent, joined} and paint in after.materials
    assert np.linalg.norm(before[:, None] - after.points, axis=2).min(axis=1).max() < 1e-5
    assert len(after.corners) > len(before) and farthest(after.points, after.points * (-1, 1, 1)) < 1e-5


@pytest.mark.parametrize(
    ("symmetry", "place", "volume"),
    [({"axes": "X"}, (0.3, 0, 0), 1.6), ({"axes": "X"}, (0.5, 0, 0), 2),
     ({"axes": "XYZ"}, (0.3, 0.2, 0.1), 1.6 * 1.4 * 1.2),
     ({"group": "Oh"}, (0.3, 0.3, 0.3), 1.6**3), ({"group": "Cnv", "order": 3}, (0.1, 0.4, 0), None),
     ({"group": "Dnd", "order": 2}, (0.1, 0.4, 0.2), None)],
)  # fmt: skip
def test_a_solid_across_the_planes_comes_out_closed(symmetry, place, volume):
    parent = add_object("Sketch", rotation_euler=(0.3, 0.2, 0.1))
    cube = primitive("cube", size=1)
    cube.parent, cube.location = parent, place
    api.mirror_children(parent, **symmetry)
    found, shells = solid(*api.bake(parent, join=True, bisect=True))
    assert shells == 1 and found > 1
    assert volume is None or found == pytest.approx(volume, abs=1e-4)


def test_an_open_half_is_cut_and_welded():
    parent = add_object("Sketch")
    half = primitive("cube", size=1)
    edit = bmesh.new()
    edit.from_mesh(half.data)
    bmesh.ops.delete(edit, geom=[face for face in edit.faces if face.normal.x < -0.5], context="FACES_ONLY")
    edit.to_mesh(half.data)
    half.parent, half.location.x = parent, 0.3
    api.mirror_children(parent)
    assert solid(*api.bake(parent, bisect=True)) == (pytest.approx(1.6), 1)


def test_a_drawn_pendant_is_one_solid():
    mirror = api.add_sketch()
    mirror.group, mirror.order = "Cnv", 5
    tube(mirror.parent, (-0.1, 0.2, 0), (0.3, 0.5, 0.02), (0.5, 0.4, 0))
    tube(mirror.parent, (0.25, 0.45, 0), (0.2, 0.8, 0), (-0.05, 1, 0))
    volume, shells = solid(*api.bake(mirror.parent, join=True, bisect=True))
    assert shells == 1 and 0.05 < volume < 0.12


def test_drawn_tubes_are_closed():
    parent = api.add_sketch().parent
    tube(parent, (1, 0, 0), (2, 0, 0))
    assert [solid(obj) for obj in api.bake(parent)] == [(pytest.approx(0.0065, abs=3e-4), 1)] * 2


def test_tangled_tubes_come_out_closed():
    mirror, chance = api.add_sketch(), np.random.default_rng(3)
    mirror.group, mirror.order = "Cnv", 6 if HAS_MANIFOLD_SOLVER else 2
    for _ in range(2):
        steps = chance.normal(0, 0.12, (8, 3)) * (1, 1, 0)
        tube(mirror.parent, *(np.cumsum(steps, axis=0) + np.array([0, 0.3, 0])).tolist(), radius=0.04)
    assert solid(*api.bake(mirror.parent, bisect=True))[0] > 0.01


def test_join_replaces_only_what_the_mesh_holds():
    parent, (plain, tagged, weighted, tinted) = add_sketch(4)
    tagged["part"], tinted.color = "A-17", (1, 0, 0, 1)
    weighted.vertex_groups.new(name="Wing")
    api.mirror_children(parent)
    name = plain.name
    api.bake(parent, replace=True, join=True)
    assert name not in bpy.data.objects and all(obj.hide_render for obj in (tagged, weighted, tinted))


@pytest.mark.parametrize("hidden_by", ["exclude", "hide_render"])
def test_join_leaves_out_a_collection_that_does_not_render(hidden_by):
    parent, (rough, _) = add_sketch(2)
    scene, layer = bpy.context.scene, bpy.data.collections.new("Rough")
    scene.collection.children.link(layer)
    layer.objects.link(rough)
    scene.collection.objects.unlink(rough)
    api.mirror_children(parent)
    if hidden_by == "exclude":
        bpy.context.view_layer.layer_collection.children["Rough"].exclude = True
    else:
        layer.hide_render = True
    [joined] = api.bake(parent, replace=True, join=True)
    assert len(joined.data.vertices) == 2 * len(rough.data.vertices)
    assert joined.users_collection == (scene.collection,) and rough.name in layer.objects


def test_join_keeps_the_colour_attribute_that_renders():
    parent, [stroke] = add_sketch(1)
    for name in ("Mask", "Paint"):
        stroke.data.color_attributes.new(name, "FLOAT_COLOR", "POINT")
    stroke.data.color_attributes.default_color_name = "Paint"
    api.mirror_children(parent)
    assert api.bake(parent, join=True)[0].data.color_attributes.default_color_name == "Paint"


@pytest.mark.parametrize(
    ("place", "volume", "pieces"),
    # Apart; overlapping, where each box's end wall crosses the other's cavity.
    [(1, 2 * (1 - 0.9**3), 2), (0.3, 1.6 - 0.9**2 * (1.5 - 2 * 0.05), 1)],
)
def test_a_hollow_part_stays_hollow(place, volume, pieces):
    parent, box = add_object("Pendant", rotation_euler=(0.3, 0.2, 0.1)), primitive("cube", size=1)
    box.parent, box.location.x = parent, place
    hollow = box.modifiers.new("Hollow", "SOLIDIFY")
    hollow.thickness, hollow.use_even_offset = 0.05, True
    api.mirror_children(parent)
    [baked] = api.bake(parent, bisect=True)
    # Blender's even thickness is approximate at a corner.
    assert solid(baked)[0] == pytest.approx(volume, rel=0.01)
    report = report_on(baked)
    assert (report.is_closed, report.pieces) == (True, pieces)
    assert report.millimetres == pytest.approx((2000 * place + 1000, 1000, 1000), rel=1e-4)


def test_a_solid_with_split_seams_is_united():
    parent, box = add_object("Parent"), primitive("cube", size=1)
    box.modifiers.new("Seams", "EDGE_SPLIT")
    box.parent, box.location.x = parent, 0.3
    api.mirror_children(parent)
    assert solid(*api.bake(parent, bisect=True)) == (pytest.approx(1.6), 1)


@pytest.mark.parametrize(
    ("scale", "gap", "merge_distance", "is_closed"),
    [(1, 9e-4, None, True), (1, -9e-4, None, True), (1, 2e-3, None, False), (1, 2e-3, 3e-3, True),
     (0.005, 5e-5, None, True), (0.005, 5e-4, None, False), (1, 1e-4, 0, False)],
)  # fmt: skip
def test_a_rim_near_the_plane_is_closed(scale, gap, merge_distance, is_closed):
    parent, half = add_object("Parent", scale=(scale,) * 3), bpy.data.meshes.new("Half")
    rim = [(gap / scale, y, z) for y, z in ((1, 0), (0, 1), (-1, 0), (0, -1))]
    half.from_pydata([*rim, (1, 0, 0)], [], [(index, (index + 1) % 4, 4) for index in range(4)])
    add_object("Half", half, parent=parent)
    api.mirror_children(parent)
    [baked] = api.bake(parent, bisect=True, merge_distance=merge_distance)
    assert str(report_on(baked)).startswith(
        "closed, 1 piece" if is_closed else "not closed (8 open edges), 2"
    )
    assert not is_closed or solid(baked)[0] == pytest.approx(4 / 3)


def test_parts_that_render_with_layers_of_other_names_keep_their_colours_and_uvs():
    parent, parts = add_sketch(2)
    for index, (part, domain) in enumerate(zip(parts, ("POINT", "CORNER"), strict=True)):
        for number, name in enumerate(("A", "B")):
            part.data.color_attributes.new(name, "FLOAT_COLOR", domain)
            for item in part.data.color_attributes[name].data:
                item.color = (index, number, 0, 1)
            for item in part.data.uv_layers.new(name=f"UV {name}").uv:
                item.vector = (index, number)
        part.data.color_attributes.default_color_name = "AB"[index]
        part.data.uv_layers[f"UV {'AB'[index]}"].active_render = True
    api.mirror_children(parent)
    mesh = api.bake(parent, join=True)[0].data
    [uv] = (layer for layer in mesh.uv_layers if layer.active_render)
    colors = mesh.color_attributes[mesh.color_attributes.default_color_name]
    assert {item.vector[:] for item in uv.uv} == {item.color[:2] for item in colors.data} == {(0, 0), (1, 1)}
    assert {item.color[:2] for item in mesh.color_attributes["A"].data} == {(0, 0), (1, 0)}


def test_join_replaces_a_bent_object_in_its_place():
    sign = primitive("plane", location=(1, 2, 3), rotation=(1, 0, 0))
    sign.parent = post = add_object("Post", location=(0, 1, 0))
    api.bend(sign)
    before = evaluated(sign).points
    [joined] = api.bake(sign, replace=True, join=True)
    assert set(bpy.data.objects) == {post, joined} and joined.parent == post
    assert farthest(evaluated(joined).points, before) < 1e-5
