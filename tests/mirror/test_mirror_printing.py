"""A bake with Bisect, as a slicer gets it."""

import bmesh
import bpy
import numpy as np
import pytest
from bpy_extras.mesh_utils import mesh_linked_triangles

from curved_screen_addon import api
from curved_screen_addon.core.symmetry import GROUPS, Symmetry
from tests.support.blender import add_object


def printed(parent, path):
    """Through STL. Every edge must lie between two faces that wind alike."""
    api.bake(parent, replace=True, join=True, bisect=True)
    bpy.ops.wm.stl_export(filepath=str(path))
    bpy.ops.wm.stl_import(filepath=str(path))
    edit = bmesh.new()
    edit.from_mesh(bpy.context.object.data)
    assert edit.edges and all(edge.is_contiguous for edge in edit.edges)
    return edit


@pytest.mark.parametrize("group", [each for each in GROUPS if len(Symmetry(each).planes())])
def test_a_box_across_a_plane_is_closed_and_has_the_volume_that_is_shown(group, tmp_path):
    parent, chance = add_object("Sketch", rotation_euler=(0.3, 0.2, 0.5)), np.random.default_rng(0)
    *normal, offset = Symmetry(group, order=3, repeat=(2, 1)).planes()[0]
    place = np.array([0.23, 0.41, 0.17])
    place += np.multiply(normal, offset + 0.02 - place @ normal)
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=place, rotation=(0.4, 0.9, 0.2))
    box = bpy.context.object
    box.parent = parent
    operations = api.mirror_children(parent, group=group, order=3, repeat=(2, 1)).operations
    boxes = operations @ np.array(box.matrix_basis)
    # Each point of a box counts for one over the number of boxes that it is in.
    points = boxes @ np.vstack([chance.uniform(-0.05, 0.05, (3, 1500)), np.ones(1500)])
    depth = sum((np.abs(np.linalg.inv(each) @ points)[:, :3] < 0.05).all(axis=1) for each in boxes)
    volume = (1 / depth).mean(axis=1).sum() * 0.1**3
    assert depth.max() > 1
    assert printed(parent, tmp_path / "box.stl").calc_volume(signed=True) == pytest.approx(volume, rel=0.03)


def test_a_tube_that_crosses_itself_and_its_images_is_one_solid(tmp_path):
    parent = api.add_sketch().parent
    curve = api.add_stroke(parent, radius=0.04).data
    curve.bevel_resolution = 1
    line = curve.splines.new("POLY")
    line.points.add(4)
    corners = [(-0.2, 0.1), (0.9, 0.7), (0.6, 1), (0.3, 0.7), (0.7, 0.2)]
    line.points.foreach_set("co", [value for corner in corners for value in (*corner, 0, 1)])
    edit = printed(parent, tmp_path / "loop.stl")
    # A hole in each of the two loops.
    assert len(edit.verts) - len(edit.edges) + len(edit.faces) == 2 - 2 * 2


@pytest.mark.parametrize("axes", ["X", "XY"])
def test_a_cube_that_touches_its_images_is_one_box_however_the_parent_is_turned(axes):
    for turn in np.random.default_rng(0).uniform(-3, 3, (8, 3)):
        parent = add_object("Sketch", rotation_euler=turn)
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0.5, 0.5 * ("Y" in axes), 0))
        bpy.context.object.parent = parent
        api.mirror_children(parent, axes=axes)
        [solid] = api.bake(parent, bisect=True)
        assert len(mesh_linked_triangles(solid.data)) == 1
        area = sum(face.area for face in solid.data.polygons)
        assert area == pytest.approx({"X": 10, "XY": 16}[axes], rel=1e-4)


def test_the_same_scene_gives_the_same_solid():
    results = set()
    for _ in range(4):
        parent = add_object("Sketch", rotation_euler=(0.3, 0.2, 0.1))
        bpy.ops.mesh.primitive_cube_add(size=1, location=(0.3, 0.2, 0), rotation=(0.4, 0.9, 0.2))
        bpy.context.object.parent = parent
        api.mirror_children(parent, axes="XY")
        [solid] = api.bake(parent, bisect=True)
        results.add(tuple(sorted(vertex.co[:] for vertex in solid.data.vertices)))
    assert len(results) == 1
