"""The mirror across files, scenes and view layers, and under a user's hands in the Outliner."""

import bpy
import pytest

from curved_screen_addon import api
from tests.support.blender import ROOT, add_object, run_in_new_blender
from tests.support.mirror import add_collection, add_sketch, add_stroke, assert_right, is_helper, shown
from tests.support.scene import without_the_add_on


def mirrored_collection():
    parent, strokes = add_sketch()
    collection = add_collection("Art", parent, *strokes)
    api.mirror_children(parent)
    bpy.context.view_layer.update()
    return parent, strokes, collection


@pytest.fixture
def library(tmp_path):
    mirrored_collection()
    path = tmp_path / "library.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return path


def bring(operator, library, kind, names, **options):
    operator(directory=f"{library / kind}/", files=[{"name": name} for name in names], **options)


def reopen(folder):
    bpy.data.orphans_purge(do_recursive=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "again.blend"))


def test_saved_file_animates_renders_and_deletes_without_the_add_on(tmp_path):
    parent = add_object("Sketch")
    add_stroke(parent, (1, 0, 0))
    parent.keyframe_insert("location", frame=1)
    parent.location.x = -2
    parent.keyframe_insert("location", frame=5)
    api.mirror_children(parent)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plain.blend"))
    script = f"""
import sys
from pathlib import Path
sys.path.insert(0, {str(ROOT)!r})
from tests.support.blender import add_camera, render
bpy.ops.wm.open_mainfile(filepath=str(Path("plain.blend").resolve()))
assert not bpy.app.handlers.depsgraph_update_pre
bpy.data.orphans_purge(do_recursive=True)
add_camera((0, -5, 0.01), ortho_scale=8)
bpy.context.scene.render.film_transparent = True
def columns(frame):
    bpy.context.scene.frame_set(frame)
    return render(Path("frame.exr").resolve(), (8, 5), 1)[2, :, 3].nonzero()[0].tolist()
assert (columns(1), columns(5)) == ([2, 5], [0, 3])
bpy.data.objects["Stroke"].select_set(True)
bpy.ops.object.delete()
print("Left:", columns(5))
"""
    assert "Left: []" in run_in_new_blender(script, tmp_path)


@pytest.mark.parametrize("verb", ["append", "link"])
@pytest.mark.parametrize("what", ["collection", "objects", "every object"])
def test_append_and_link(library, verb, what, tmp_path):
    operator = getattr(bpy.ops.wm, verb)
    with bpy.data.libraries.load(str(library)) as (source, _):
        everything = list(source.objects)
    if what == "collection":
        bring(operator, library, "Collection", ["Art"], instance_collections=False)
    else:
        bring(
            operator,
            library,
            "Object",
            ["Sketch", "Stroke", "Stroke.001"] if what == "objects" else everything,
        )
    assert_right(total=4)
    reopen(tmp_path)
    assert_right(total=4)
    add_stroke(bpy.data.objects["Sketch"], name="Local")
    assert_right(total=6)


def test_appended_twice(library):
    for _ in range(2):
        bring(bpy.ops.wm.append, library, "Collection", ["Art"], instance_collections=False)
    bpy.data.objects["Sketch"].location.x += 3
    assert_right(total=8)


@pytest.mark.parametrize("verb", ["append", "link"])
def test_instance_of_a_mirrored_collection(library, verb, tmp_path):
    bring(getattr(bpy.ops.wm, verb), library, "Collection", ["Art"], instance_collections=True)
    reopen(tmp_path)
    assert [len(matrices) for matrices in shown().values()] == [2, 2]


def test_linked_sketch_is_refused_and_its_override_moves(library, tmp_path):
    bring(bpy.ops.wm.link, library, "Collection", ["Art"], instance_collections=False)
    with pytest.raises(api.CurvedScreenError, match="linked"):
        api.mirror_children(bpy.data.objects["Sketch"], axes="Y")
    scene, linked = bpy.context.scene, bpy.data.collections["Art"]
    linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if linked in scene.collection.children.values():
        scene.collection.children.unlink(linked)
    bpy.data.objects["Sketch", None].location.x += 2
    assert_right(total=4)
    reopen(tmp_path)
    assert_right(total=4)
    with pytest.raises(api.CurvedScreenError, match="linked"):
        api.Mirror(bpy.data.objects["Sketch", None]).remove()


def test_linked_sketch_made_local(library):
    bring(bpy.ops.wm.link, library, "Collection", ["Art"], instance_collections=False)
    bpy.ops.object.make_local(type="ALL")
    add_stroke(bpy.data.objects["Sketch"])
    assert_right(total=6)


@pytest.mark.parametrize("kind", ["LINK_COPY", "FULL_COPY"])
def test_second_scene(kind):
    inner, _, _ = mirrored_collection()
    inner.parent = add_sketch(name="Outer")[0]
    api.mirror_children(inner.parent)
    first = bpy.context.scene
    bpy.ops.scene.new(type=kind)
    [outer] = (obj for obj in bpy.context.scene.objects if api.is_mirrored(obj) and not obj.parent)
    outer.location.y += 1
    assert_right(total=12)
    add_stroke(outer)
    assert_right(total=14)
    second, bpy.context.window.scene = bpy.context.scene, first
    assert_right(total=12)
    bpy.data.scenes.remove(second)
    assert_right(total=12)


def test_each_view_layer_has_its_own_exclusions_and_eyes():
    parent, (stroke, _), _ = mirrored_collection()
    add_collection("Extra", add_stroke(parent))
    first, second = bpy.context.view_layer, bpy.context.scene.view_layers.new("Second")
    second.layer_collection.children["Extra"].exclude = True
    stroke.hide_set(True)
    for layer, total in ((first, 4), (second, 4), (first, 4)):
        bpy.context.window.view_layer = layer
        assert_right(total=total)


def test_deleting_the_collection_with_its_contents_leaves_nothing():
    _, _, collection = mirrored_collection()
    bpy.data.collections.remove(collection)
    bpy.context.view_layer.update()
    assert not bpy.context.scene.objects and not any(
        map(is_helper, (*bpy.data.objects, *bpy.data.collections))
    )


def test_blender_itself_refuses_the_cycle_that_would_crash_it():
    (inner, _), (outer, _) = add_sketch(), add_sketch(name="Outer")
    inner.parent = outer
    api.mirror_children(inner)
    api.mirror_children(outer)
    bpy.context.view_layer.update()
    with without_the_add_on():
        copies = bpy.data.objects["Outer Copy"], bpy.data.objects["Sketch Copy"]
        for collection in (
            *(copy.instance_collection for copy in copies),
            bpy.data.collections["Sketch Mirror Data"],
        ):
            with pytest.raises(RuntimeError):
                collection.objects.link(copies[0])
        assert_right(total=12)


def test_what_the_user_drops_into_our_collections_is_given_back():
    mirrored_collection()
    ours = bpy.data.objects["Sketch Copy"].instance_collection
    ours.objects.link(bpy.data.objects.new("Cup", None))
    ours.children.link(bpy.data.collections.new("Props"))
    assert_right(total=4)
    assert "Cup" in bpy.context.view_layer.objects and "Props" in bpy.context.scene.collection.children


@pytest.mark.parametrize(
    "damage",
    [
        lambda copy: setattr(copy.parent, "location", (1, 0, 0)),
        lambda copy: setattr(copy, "scale", (2, 2, 2)),
        lambda copy: copy.constraints.clear(),
        lambda copy: setattr(copy, "parent", None),
        lambda copy: setattr(copy, "instance_collection", None),
        lambda copy: setattr(copy, "hide_viewport", True),
    ],
)
def test_damaged_helpers_are_repaired(damage):
    parent, _, _ = mirrored_collection()
    damage(bpy.data.objects["Sketch Copy"])
    add_stroke(parent)
    assert_right(total=6)
