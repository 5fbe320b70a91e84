"""What is the user's stays theirs, and what a bend shows follows from the file."""

import random

import bpy
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.deform.bending.ui_cache import active_bend, measure_active
from tests.support.bend import panel, text
from tests.support.blender import add_object, evaluated
from tests.support.scene import census, reopen, select
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]


def add_noise(obj):
    tree = node_tree_of(material := bpy.data.materials.new("Noisy"))
    tree.links.new(tree.nodes.new("ShaderNodeTexNoise").outputs[0], tree.nodes["Material Output"].inputs[0])
    obj.data.materials.append(material)


def add_particles(obj):
    settings = obj.modifiers.new("Dust", "PARTICLE_SYSTEM").particle_system.settings
    settings.count = 1
    return settings


def add_pinned(obj):
    obj.modifiers.new("Weld", "WELD").use_pin_to_last = True


def add_stack(obj):
    first = obj.modifiers.new("Twice", "ARRAY")
    obj.modifiers.new("Thick", "SOLIDIFY")
    first.is_active = True


def add_sticker(obj):
    panel("Sticker", 0.1, 0.1, parent=obj).modifiers.new("Follow", "SURFACE_DEFORM").target = obj


def add_group(obj):
    obj.vertex_groups.new().add([0], 1, "REPLACE")


EDITS = (
    add_noise,
    add_particles,
    add_pinned,
    add_stack,
    add_sticker,
    add_group,
    lambda obj: setattr(obj, "add_rest_position_attribute", True),
    lambda obj: obj.keyframe_insert("location"),
    lambda obj: text("I", 0, parent=obj),
)


def add_rail():
    bpy.ops.curve.primitive_bezier_curve_add()
    rail = bpy.context.object
    rail.data.bevel_depth, rail.data.resolution_u = 0.02, 2
    add_object("Cart").constraints.new("FOLLOW_PATH").target = rail
    return rail


@pytest.mark.parametrize("seed", range(12))
def test_bend_and_remove_leave_everything_as_it_was(seed):
    chance = random.Random(seed)
    root = (panel, lambda: add_object("Root"), add_rail)[seed % 3]()
    sheets = [panel(parent=root, location=(x, 0, 0)) for x in range(chance.randint(1, 2))]
    for sheet in [root, *sheets] if root.type == "MESH" else sheets:
        for edit in chance.sample(EDITS, 3):
            edit(sheet)
    before = census("objects", "meshes", "actions")
    with user_data_kept():
        center = chance.choice(["ORIGIN", "MIDDLE"])
        if root.type == "MESH" and chance.random() < 0.5:
            api.bend(root, tolerance=0.1, children=False)
        first = api.bend(root, center=center, tolerance=0.1)
        second = api.bend(root, another=True)
        evaluated(sheets[0])
        second.remove()
        first.remove()
    assert census("objects", "meshes", "actions") == before
    assert not [key for obj in bpy.data.objects for key in obj.keys() if key.startswith("curved")]  # noqa: SIM118


@pytest.mark.parametrize("edit", [add_noise, add_particles, add_pinned, add_group])
def test_an_edit_of_a_bent_object_changes_nothing_else_of_the_users(edit):
    sheet = api.bend(panel(), tolerance=0.1).object
    edit(sheet)
    bpy.context.view_layer.update()
    assert not sheet.add_rest_position_attribute
    assert not any(settings.use_modifier_stack for settings in bpy.data.particles)
    assert len(sheet.modifiers) == 1 + (edit in (add_particles, add_pinned))


def test_shared_particle_settings_go_back_with_their_last_bend():
    first, second = panel(), panel()
    settings = add_particles(first)
    add_particles(second)
    second.particle_systems[0].settings = settings
    bends = [api.bend(first), api.bend(second)]
    for bend, is_needed in zip(bends, (True, False), strict=True):
        bend.remove()
        assert settings.use_modifier_stack == is_needed


def test_a_surface_deform_is_off_only_while_its_target_is_bent():
    add_sticker(sheet := panel())
    follow = bpy.data.objects["Sticker"].modifiers["Follow"]
    bend = api.bend(sheet)
    assert not follow.show_render
    follow.name = "Renamed"
    bend.remove()
    assert follow.show_render and follow.show_viewport


@pytest.mark.parametrize("is_chosen", [False, True])
def test_subdivide_is_the_same_after_duplicate_undo_and_reopening(is_chosen, tmp_path):
    bend = api.bend(sheet := panel("Sheet"))
    add_group(sheet)
    sheet.update_tag()
    if is_chosen:
        bend.subdivide = False
    select(sheet)
    bpy.ops.ed.undo_push()
    bpy.ops.object.duplicate()
    bpy.ops.ed.undo_push()
    for step in (bpy.ops.ed.undo, bpy.ops.ed.redo, lambda: reopen(tmp_path / "sheet.blend")):
        step()
        bpy.context.view_layer.update()
        assert {api.Bend(obj).subdivide for obj in bpy.data.objects} == {not is_chosen}
    assert len(bpy.data.objects) == 2


def test_the_panel_measures_again_after_an_edit_but_not_after_a_drag():
    select(sheet := api.bend(panel(), radius=2).object)
    measure_active()
    drawn = active_bend(bpy.context)
    drawn.radius = 4
    evaluated(sheet)
    assert drawn.angle == pytest.approx(0.5) and not bpy.app.timers.is_registered(measure_active)
    sheet.scale.x = 3
    evaluated(sheet)
    assert drawn.angle == pytest.approx(0.5) and bpy.app.timers.is_registered(measure_active)
    bpy.app.timers.unregister(measure_active)
    measure_active()
    assert drawn.angle == pytest.approx(1.5)
