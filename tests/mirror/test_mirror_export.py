"""Exports a sketch, imports it into an empty file, and compares the corners."""

from operator import attrgetter

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import gltf_needs_topmost_parent
from tests.support.blender import add_object
from tests.support.mirror import (
    add_collection,
    add_sketch,
    add_stroke,
    add_strokes_of_every_kind,
    assert_same_rows,
)
from tests.support.scene import corners

FORMATS = {
    "glb": ("export_scene.gltf", "import_scene.gltf"),
    "fbx": ("export_scene.fbx", "import_scene.fbx"),
    "obj": ("wm.obj_export", "wm.obj_import"),
    "usdc": ("wm.usd_export", "wm.usd_import"),
}


def plain(parent):
    add_collection("Collection", parent, *parent.children)
    api.mirror_children(parent)


def kaleidoscope(parent):
    api.mirror_children(parent, group="Cnv", order=3)


def stretched(parent):
    parent.scale = (-2, 1, 0.5)
    add_stroke(parent).rotation_euler = (0.4, 0.5, 0.6)
    api.mirror_children(parent, group="Cnv", order=3)


def under_a_parent(parent):
    parent.parent = add_object("Root", location=(0, 1, 0))
    api.mirror_children(parent)


def nested(parent):
    inner, [stroke] = add_sketch(1, "Inner")
    stroke.location.y = 0.5
    inner.parent = parent
    api.mirror_children(inner, axes="Z")
    api.mirror_children(parent)


def left_out(parent):
    api.mirror_children(parent).leave_out(parent.children[0])


def with_geometry(parent):
    body = add_stroke(None, name="Body")
    for child in parent.children:
        child.parent = body
    api.mirror_children(body)


def two_collections(parent):
    add_collection("Extra", add_stroke(parent))
    api.mirror_children(parent)


SKETCHES = [plain, kaleidoscope, stretched, under_a_parent, nested, left_out, with_geometry, two_collections]
# Without the enabled add-on.
NEEDS_A_BAKE = {
    "glb": SKETCHES if gltf_needs_topmost_parent() else [stretched, nested],
    "fbx": [stretched],
    "usdc": [stretched],
}


def round_trip(suffix, folder, **options):
    if suffix == "usdc" and not bpy.app.build_options.usd:
        pytest.skip("This Blender was built without USD")
    path = str(folder / f"sketch.{suffix}")
    write, read = (attrgetter(name)(bpy.ops) for name in FORMATS[suffix])
    write(filepath=path, **options)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    read(filepath=path)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("sketch", SKETCHES)
def test_baked(sketch, suffix, tmp_path):
    parent, _ = add_sketch()
    sketch(parent)
    live = corners()
    api.bake(bpy.data.objects.get("Body", parent), replace=True)
    round_trip(suffix, tmp_path)
    assert_same_rows(corners(), live, 1e-3)


@pytest.mark.parametrize(
    ("sketch", "suffix"),
    [
        (sketch, suffix)
        for sketch in SKETCHES
        for suffix in FORMATS
        if sketch not in NEEDS_A_BAKE.get(suffix, ())
    ],
)
def test_live(sketch, suffix, tmp_path):
    sketch(add_sketch()[0])
    live = corners()
    round_trip(suffix, tmp_path)
    assert_same_rows(corners(), live, 1e-3)


@pytest.mark.parametrize(
    ("suffix", "is_baked"),
    [(suffix, True) for suffix in FORMATS] + [(suffix, False) for suffix in ("glb", "fbx", "obj")],
)
def test_drawn_tube(suffix, is_baked, gltf_hooks, tmp_path):
    parent = api.add_sketch().parent
    bpy.data.batch_remove(add_strokes_of_every_kind(parent)[1:])
    live = corners()[:, :3]
    if is_baked:
        api.bake(parent, replace=True)
    round_trip(suffix, tmp_path)
    assert_same_rows(*(np.unique(points.round(3), axis=0) for points in (corners()[:, :3], live)), 1e-2)


@pytest.mark.parametrize("option", ["export_yup", "use_selection", "export_hierarchy_full_collections"])
@pytest.mark.parametrize("sketch", SKETCHES)
def test_live_in_gltf_with_the_add_on(sketch, option, gltf_hooks, tmp_path):
    parent, _ = add_sketch()
    sketch(parent)
    bpy.ops.object.select_all(action="SELECT")
    live = corners()
    round_trip("glb", tmp_path, **{option: True})
    assert_same_rows(corners(), live, 1e-3)


def test_a_mirrored_screen_is_curved_in_gltf_with_full_collection_hierarchy(gltf_hooks, trees, tmp_path):
    parent, strokes = add_sketch()
    screen = api.add_screen(radius=1).object
    screen.parent, screen.location = parent, (3, 0, 0)
    add_collection("Art", parent, screen, *strokes)
    api.mirror_children(parent)
    live = corners()[:, :3]
    round_trip("glb", tmp_path, export_hierarchy_full_collections=True)
    exported = corners()[:, :3]
    for first, second in ((live, exported), (exported, live)):
        assert max(np.abs(first - point).max(axis=1).min() for point in second[::10]) < 1e-3


def test_animated_limbs_move_on_both_sides_in_gltf(gltf_hooks, tmp_path):
    parent, (arm, hand) = add_sketch()
    hand.parent = arm
    under_a_parent(parent)
    for frame in (1, 9):
        arm.rotation_euler.x = frame / 9
        arm.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(9)
    live = corners()
    bpy.context.scene.frame_set(1)
    round_trip("glb", tmp_path, export_animation_mode="ACTIVE_ACTIONS")
    bpy.context.scene.frame_set(9)
    assert_same_rows(corners(), live, 1e-3)
