"""Exports a sketch, imports it into an empty file, and compares the corners."""

from operator import attrgetter

import bpy
import pytest

from curved_screen_addon import api, compat
from curved_screen_addon.sketch.bake import bake_mirror
from tests.support import add_object
from tests.test_mirror_support import add_collection, add_sketch, add_stroke, assert_same_rows, corners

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
    inner, _ = add_sketch(1, "Inner")
    inner.parent = parent
    api.mirror_children(inner, axes="Y")
    api.mirror_children(parent)


def left_out(parent):
    api.mirror_children(parent).leave_out(parent.children[0])


def two_collections(parent):
    add_collection("Extra", add_stroke(parent))
    api.mirror_children(parent)


SKETCHES = [plain, kaleidoscope, stretched, under_a_parent, nested, left_out, two_collections]
# The table in docs/mirror.md.
NEEDS_A_BAKE = {
    "glb": [stretched, nested, *[under_a_parent, left_out] * compat.gltf_needs_topmost_parent()],
    "fbx": [stretched],
    "usdc": [stretched],
}


def round_trip(suffix, folder):
    if suffix == "usdc" and not bpy.app.build_options.usd:
        pytest.skip("This Blender was built without USD")
    path = str(folder / f"sketch.{suffix}")
    write, read = (attrgetter(name)(bpy.ops) for name in FORMATS[suffix])
    write(filepath=path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    read(filepath=path)
    return corners()


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("sketch", SKETCHES)
def test_baked(sketch, suffix, tmp_path):
    parent, _ = add_sketch()
    sketch(parent)
    live = corners()
    bake_mirror(parent, replace=True)
    assert_same_rows(round_trip(suffix, tmp_path), live, 1e-3)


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
    assert_same_rows(round_trip(suffix, tmp_path), live, 1e-3)
