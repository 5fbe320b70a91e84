"""Plays random sequences of everyday edits, and compares what is shown with P·M·P⁻¹ after each."""

import os
from contextlib import suppress
from pathlib import Path

import bpy
import pytest
from mathutils import Vector
from mathutils.kdtree import KDTree

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from tests.mirror.artist import BY_HAND, Artist, NothingToPickError, hierarchy
from tests.support.mirror import (
    add_collection,
    add_cube,
    add_sketch,
    add_stroke,
    assert_right,
    is_helper,
    operations_of,
)
from tests.support.scene import census, without_the_add_on
from tests.support.user_data import differences, user_data, user_data_kept

SEEDS = range(int(os.environ.get("MIRROR_SEQUENCES", "8")))
STEPS = 40


class Edit(bpy.types.Operator):
    """As in the window, the undo step is stored before the mirror has seen the edit."""

    bl_idname, bl_label, bl_options = "test.edit", "Edit", {"UNDO"}
    work = None

    def execute(self, context):
        Edit.result = Edit.work()
        return {"FINISHED"}


@pytest.fixture
def as_one_step():
    def run(work):
        Edit.work = work
        bpy.ops.test.edit("EXEC_DEFAULT", True)
        return Edit.result

    bpy.utils.register_class(Edit)
    yield run
    bpy.utils.unregister_class(Edit)


def assert_settled():
    """A further sync changes nothing, and nothing of ours outlives its mirror."""

    def state():
        return {each.session_uid: {obj.session_uid for obj in each.objects} for each in bpy.data.collections}

    before = state()
    handlers.flush()
    assert state() == before
    if not any(map(api.is_mirrored, bpy.context.scene.objects)):
        assert not any(map(is_helper, (*bpy.data.objects, *bpy.data.collections)))


def places(heeds_eyes=True):
    """Where each showing of each mesh has its corners. Exporters take no notice of a collection's eye."""
    return [
        each.matrix_world @ vertex.co
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH"
        and ((each.parent or each.object).original.visible_get() or not heeds_eyes)
        for vertex in each.object.data.vertices
    ]


def assert_same_places(first, second):
    for ours, theirs in ((first, second), (second, first)):
        tree = KDTree(len(theirs))
        for index, point in enumerate(theirs):
            tree.insert(point, index)
        tree.balance()
        assert all(tree.find(point)[2] < 1e-3 * max(1, point.length) for point in ours)


def bake_and_undo(artist):
    """What was shown is still shown."""
    before, sketch = (
        places(),
        artist.pick(lambda obj: api.is_mirrored(obj) and obj.visible_get() and obj.children),
    )
    with suppress(api.CurvedScreenError):
        api.bake(sketch, replace=artist.random.random() < 0.5)
    assert_same_places(before, places())
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def export(artist):
    before, path = census(), Path(artist.path).with_suffix(".obj")
    # Without objects, the exporter writes nothing.
    path.write_text("")
    bpy.ops.wm.obj_export(filepath=str(path), forward_axis="Y", up_axis="Z")
    written = [
        Vector(map(float, line.split()[1:4])) for line in path.read_text().splitlines() if line[:2] == "v "
    ]
    assert census() == before
    assert_same_places(places(heeds_eyes=False), written)


def link_the_scene(artist):
    before, name = places(), bpy.context.scene.name
    bpy.ops.wm.save_as_mainfile(filepath=artist.path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(artist.path, link=True) as (_, target):
        target.scenes = [name]
    with bpy.context.temp_override(scene=target.scenes[0], view_layer=target.scenes[0].view_layers[0]):
        assert_same_places(before, places())
    bpy.ops.wm.open_mainfile(filepath=artist.path)
    bpy.ops.ed.undo_push()


DELIVERIES = {each.__name__: each for each in (bake_and_undo, export, link_the_scene)}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_sequence(seed, tmp_path, as_one_step):
    artist = Artist(seed, tmp_path)
    for name in ("Left", "Right"):
        parent, strokes = add_sketch(3, name)
        add_collection(name, parent, *strokes)
        api.mirror_children(parent)
    bpy.ops.ed.undo_push()
    can_undo = can_redo = 0
    for _ in range(STEPS):
        step = artist.random.choice(
            [*Artist.EDITS, *["undo", "redo"] * 4, "reopen", "edit_elsewhere", *DELIVERIES]
        )
        print(step)
        must_remain = set()
        if step == "undo" and can_undo:
            bpy.ops.ed.undo()
            can_undo, can_redo = can_undo - 1, can_redo + 1
        elif step == "redo" and can_redo:
            bpy.ops.ed.redo()
            can_undo, can_redo = can_undo + 1, can_redo - 1
        elif step in ("reopen", "edit_elsewhere"):
            with without_the_add_on():
                for name in artist.random.sample(BY_HAND, 3 * (step == "edit_elsewhere")):
                    print(" ", name)
                    artist.edit(name)
                bpy.ops.wm.save_as_mainfile(filepath=artist.path)
            bpy.ops.wm.open_mainfile(filepath=artist.path)
            bpy.ops.ed.undo_push()
            can_undo = can_redo = 0
        elif step in DELIVERIES:
            with suppress(NothingToPickError):
                DELIVERIES[step](artist)
            can_undo = can_redo = 0
        elif step in Artist.EDITS:
            must_remain = as_one_step(lambda step=step: artist.edit(step))
            can_undo, can_redo = min(can_undo + 1, 20), 0
        assert_right(operations_of)
        assert must_remain <= {obj.session_uid for obj in bpy.context.scene.objects}
        assert_settled()
    for sketch in list(filter(api.is_mirrored, bpy.data.objects)):
        api.Mirror(sketch).remove()
    assert not any(map(is_helper, (*bpy.data.objects, *bpy.data.collections)))


@pytest.mark.parametrize("seed", SEEDS[::8])
def test_the_users_data_stays_theirs(seed, tmp_path):
    """After each edit, the handlers change none of it, and nor does a mirror that is removed again."""
    artist = Artist(seed, tmp_path)
    for name in ("Left", "Right"):
        parent, strokes = add_sketch(3, name)
        add_collection(name, parent, *strokes)
        api.mirror_children(parent, hue_shift=1)
    add_cube(parent).data.materials.append(bpy.data.materials.new("Own"))
    edits = [name for name in Artist.EDITS if name != "remove_the_mirror"]
    for number, name in enumerate(artist.random.sample(edits, len(edits))):
        print(name)
        with handlers.paused():
            artist.edit(name)
            bpy.context.view_layer.update()
            before = user_data()
        handlers.flush()
        # These two lists have an entry for each of our helpers too.
        ignored = [".collection_objects", ".collection_children"]
        if name == "move_to_collection":
            # What is moved into one of our collections is handed back to one of the user's.
            ignored += [".objects", "eye of"]
        assert not differences(before, user_data(), ignored)
        if number % 8 == 0:
            plain = add_stroke(None)
            add_cube(plain), add_stroke(plain)
            with user_data_kept():
                mirror = api.mirror_children(plain, group="Cnv", order=2, hue_shift=1, lights=True)
                bpy.context.view_layer.update()
                mirror.remove()
            # Before Blender 5, reading an object's Cycles settings stores a group for them.
            assert {key for obj in hierarchy(plain) for key in obj.keys()} <= {"cycles"}  # noqa: SIM118


def test_undo_past_a_link_that_no_step_has_stored(as_one_step):
    """The stroke is freed while the collection that the mirror put it in is kept."""
    api.mirror_children(add_sketch()[0])
    for _ in range(3):
        bpy.ops.ed.undo_push()
    as_one_step(lambda: add_stroke(bpy.data.objects["Sketch"]))
    for step, total in ((bpy.ops.ed.undo, 4), (bpy.ops.ed.redo, 6), (bpy.ops.ed.undo, 4)):
        step()
        assert_right(total=total)
