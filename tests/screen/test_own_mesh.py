"""The UV maps of a screen that is made of a user's mesh."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.blender import add_camera, add_object, values
from tests.support.content import noise, save_picture, seen
from tests.support.scene import reopen

pytestmark = pytest.mark.usefixtures("trees")


def strip(path, levels=(0, 1.5), *, is_ring=False):
    """A wall along a path of (x, y), with its faces in a random order, each from a random corner."""
    count, rows, random = len(path), len(levels), np.random.default_rng(0)
    faces = [
        np.roll(
            [i * rows + j, (k := (i + 1) % count) * rows + j, k * rows + j + 1, i * rows + j + 1],
            random.integers(4),
        )
        for i in range(count - (not is_ring))
        for j in range(rows - 1)
    ]
    mesh = bpy.data.meshes.new("Strip")
    mesh.from_pydata([(x, y, z) for x, y in path for z in levels], [], random.permutation(faces).tolist())
    return add_object("Strip", mesh)


@pytest.mark.parametrize("levels", [(0, 1.5), (0, 0.5, 2), (0, 30)])
def test_a_ribbon_without_uvs_is_unwrapped_by_length_and_upright(levels):
    path = np.array([(x**1.5, np.sin(x)) for x in range(7)])
    screen = api.make_screen(strip(path, levels))
    along = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    for z in levels:
        uv = np.c_[along / along[-1], np.full(7, z / levels[-1])]
        assert screen.point_at(uv) == pytest.approx(np.c_[path, np.full(7, z)], abs=1e-5)
    assert screen.warnings == []


def test_a_ring_is_cut_once_and_a_flat_strip_is_read_along_its_length():
    turns = np.arange(12) * np.pi / 6
    ring = api.make_screen(strip(np.c_[np.cos(turns), np.sin(turns)], (0, 1, 2), is_ring=True))
    assert ring.size == pytest.approx((24 * np.sin(np.pi / 12), 2)) and ring.warnings == []
    lying = strip([(0, 0), (1, 0)], (0, 2, 5))
    lying.rotation_euler.x = -np.pi / 2
    assert api.make_screen(lying).size == pytest.approx((5, 1))


def test_a_refusal_leaves_no_uv_map_and_a_sliver_is_named():
    obj = strip([(0, 0), (1, 0), (2, 0)])
    with pytest.raises(api.CurvedScreenError):
        api.make_screen(obj, (0, 0))
    assert not obj.data.uv_layers
    screen = api.make_screen(obj)
    for corner in obj.data.uv_layers[0].uv:
        corner.vector.y *= 0.06
    obj.data.update()
    assert ["only 6%" in text for text in screen.warnings] == [True]


def test_the_picture_keeps_its_uv_map_and_writes_over_no_other(tmp_path):
    obj = strip([(-1, 0), (1, 0)], (-0.5, 0.5))
    maps, own = obj.data.uv_layers, np.full((4, 2), 0.25)
    maps.new(name="UVMap").uv.foreach_set("vector", own.ravel())
    maps.active = maps.new(name="LED")
    corners = np.array([obj.data.vertices[loop.vertex_index].co.xz for loop in obj.data.loops])
    maps["LED"].uv.foreach_set("vector", (corners / (2, 1) + 0.5).ravel())
    screen, pixels = api.make_screen(obj), noise(16, 8)
    screen.picture = save_picture(tmp_path / "a.png", pixels)
    add_camera((0, -3, 0), ortho_scale=2)
    bpy.context.scene.view_settings.view_transform = "Standard"
    maps.active_index = 0
    maps["LED"].name = "Wall"
    assert screen.point_at([(0.75, 1)])[0] == pytest.approx((0.5, 0, 0.5))
    maps["Wall"].name = "Video"
    reopen(tmp_path / "a.blend")
    assert np.abs(seen(tmp_path) - pixels).max() <= 2
    [baked] = api.bake(bpy.data.objects["Strip"], replace=True)
    assert values(baked.data.uv_layers["UVMap"].uv, "vector", 2) == pytest.approx(own)
    assert np.abs(seen(tmp_path) - pixels).max() <= 2
