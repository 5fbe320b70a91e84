"""Bends among other modifiers, under Blender's own commands, and in renders."""

from functools import partial

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of
from tests.support.bend import farthest, panel, primitive, surface_samples, text, unwrapped, wrapped
from tests.support.blender import add_camera, add_object, evaluated, render, values
from tests.support.scene import corners_by_object, reopen, select, without_the_add_on

pytestmark = pytest.mark.usefixtures("trees")


def depths(obj, radius):
    return unwrapped(evaluated(obj).points, radius)[:, 1]


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("cutter_of", ["root", "sibling", "loose"])
def test_a_cutter_cuts_its_hole_once(when, cutter_of, capfd):
    root = add_object("Root") if cutter_of == "sibling" else None
    slab, cutter = primitive("cube", scale=(1.5, 0.02, 0.5)), primitive("cube", size=0.3, location=(1, 0, 0))
    slab.parent, cutter.parent = root, None if cutter_of == "loose" else root or slab

    def cut():
        slab.modifiers.new("Hole", "BOOLEAN").object = cutter

    def bend():
        select(root or slab, cutter)
        bpy.ops.curved_screen.bend(radius=1.5)

    for step in (cut, bend) if when == "before" else (bend, cut):
        step()
    if when == "after":
        # The update that first sees a bent cutter has a cycle. A new object has Blender look for one again.
        bpy.context.view_layer.update()
        capfd.readouterr()
        add_object("Other")
    # Only a sibling can cut after the bend: any other cutter would wait for the slab that it is bent about.
    assert bool(cutter.modifiers) == (cutter_of == "sibling")
    shown = slab.evaluated_get(bpy.context.evaluated_depsgraph_get())
    hits = [
        shown.ray_cast((0, -1.5, 0), (np.sin(x / 1.5), np.cos(x / 1.5), 0))[0]
        for x in (0.82, 0.88, 1.12, 1.18)
    ]
    assert hits == [True, False, False, True]
    assert "cycle" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("kind", ["SHRINKWRAP", "SURFACE_DEFORM", "constraint", "vertex"])
@pytest.mark.parametrize("cuts", [1, 200])
def test_what_follows_the_surface_is_bent_once(kind, cuts):
    sign = primitive("grid", x_subdivisions=cuts, y_subdivisions=1, size=3)
    sticker = primitive("plane", size=0.01, location=(1, 0, 0.005))
    sticker.parent = sign
    if kind == "constraint":
        sticker.constraints.new("SHRINKWRAP").target = sign
    elif kind == "vertex":
        sticker.parent_type, sticker.parent_vertices[0], sticker.location = "VERTEX", cuts, (0, 0, 0)
    else:
        modifier = sticker.modifiers.new("Follow", kind)
        modifier.target = sign
        if kind == "SURFACE_DEFORM":
            select(sticker)
            bpy.ops.object.surfacedeform_bind(modifier="Follow")
    api.bend(sign, radius=1.5)
    x, y, _ = unwrapped(evaluated(sticker).points[:, [0, 2, 1]] * (1, -1, 1), 1.5).mean(axis=0)
    assert y == pytest.approx(0, abs=0.006)
    assert x == pytest.approx({"vertex": 1.5, "constraint": 0.89}.get(kind, 1), abs=0.02)


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("kind", ["HAIR", "EMITTER", "VERTS", "FACES"])
def test_particles_and_instances_stay_on_it_and_keep_their_number(kind, when):
    belt, stud = panel("Belt", 3 if kind != "FACES" else 0.3, 0.3), panel("Stud", 0.05, 0.05)
    if when == "after":
        api.bend(belt, radius=1.5)
    if kind in ("VERTS", "FACES"):
        stud.parent, belt.instance_type = belt, kind
    else:
        settings = belt.modifiers.new("Studs", "PARTICLE_SYSTEM").particle_system.settings
        settings.type, settings.count, settings.render_type, settings.instance_object = (
            kind,
            20,
            "OBJECT",
            stud,
        )
        settings.frame_end = 1
    if when == "before":
        api.bend(belt, radius=1.5)
    elif kind in ("HAIR", "EMITTER"):
        evaluated(belt)
        assert not settings.use_modifier_stack and "particles" in api.Bend(belt).warnings[0]
        bpy.ops.curved_screen.clear_obstacles()
    shown = bpy.context.evaluated_depsgraph_get().object_instances
    places = unwrapped([each.matrix_world.translation[:] for each in shown if each.is_instance], 1.5)
    assert len(places) == {"VERTS": 4, "FACES": 1}.get(kind, 20)
    assert places[:, 1] == pytest.approx(0, abs=0.01)
    assert kind == "FACES" or np.ptp(places[:, 0]) > 2


def test_a_later_modifier_goes_before_the_bend():
    obj = panel()
    api.bend(obj, radius=3)
    obj.modifiers.new("Twice", "ARRAY")
    assert depths(obj, 3) == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("radius", [0.03, -0.5, 20])
def test_layers_a_fifth_of_a_millimetre_apart_never_cross(radius):
    back = panel("Back", abs(radius) * 2, 0.1)
    front = text("Logo", 0, parent=back, location=(0, -0.0002, 0), rotation_euler=(np.pi / 2, 0, 0))
    front.scale = (abs(radius) / 2,) * 3
    api.bend(back, radius=radius, facing="-Y")
    assert (
        unwrapped(surface_samples(front), radius)[:, 1].max()
        < unwrapped(surface_samples(back), radius)[:, 1].min()
    )


def test_vertex_data_that_comes_later_is_carried():
    obj = panel(width=9)
    bend = api.bend(obj, radius=3, tolerance=0.01, max_angle=0.01, max_faces=5000)
    evaluated(obj)
    obj.data.attributes.new("heat", "FLOAT", "POINT").data.foreach_set("value", [2] * 4)
    obj.data.update()
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert values(shown.attributes["heat"].data, "value") == pytest.approx(2)
    bend.subdivide = False
    evaluated(obj)
    assert not bend.subdivide


def test_keyed_radius_and_limits_keep_one_topology():
    root = add_object("Root")
    obj, bend = panel(parent=root), api.bend(root)
    for frame, bend.radius, bend.limits in ((1, 5, (0.5, 2)), (5, 0.7, (-0.5, 2))):
        bend.keyframe("radius", frame)
        bend.keyframe("limits", frame)
    evaluated(obj)
    faces = set()
    for frame in range(1, 6):
        bpy.context.scene.frame_set(frame)
        faces.add(tuple(evaluated(obj).faces))
    assert len(faces) == 1


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_procedural_texture_stays_in_place_in_a_render(when, tmp_path):
    obj, material = panel(width=3), bpy.data.materials.new("Ramp")
    tree = node_tree_of(material)
    tree.links.new(
        tree.nodes.new("ShaderNodeTexGradient").outputs[0], tree.nodes["Material Output"].inputs[0]
    )
    if when == "after":
        api.bend(obj, radius=1)
    obj.data.materials.append(material)
    if when == "after":
        evaluated(obj)
        assert not obj.add_rest_position_attribute and "textures" in api.Bend(obj).warnings[0]
        bpy.ops.curved_screen.clear_obstacles()
    bend = api.Bend(obj) if when == "after" else api.bend(obj, radius=1)
    assert not bend.warnings
    add_camera((0, -5, 0), ortho_scale=1.8)
    row = render(tmp_path / "ramp.exr", (32, 4))[2, :, 0]
    assert row == pytest.approx(np.arcsin((np.arange(32) - 15.5) * 1.8 / 32) / 3 + 0.5, abs=0.003)
    select(obj)
    bpy.ops.object.modifier_apply(modifier=bend.inputs.modifier.name)
    assert depths(obj, 1) == pytest.approx(0, abs=1e-5)
    assert not obj.modifiers


def alone():
    return [api.bend(panel("Sign", scale=(1.5, 1, 1)), radius=1.5).object]


def group(kind, center):
    root = panel("Sign", scale=(1.5, 1, 1)) if kind == "mesh" else add_object("Sign", scale=(1.5, 1, 1))
    letter = panel("Letter", 0.4, 0.4, location=(1.2, -0.01, 0), parent=None if kind == "loose" else root)
    root, *others = [root, letter] if kind != "loose" else [letter, panel("Other", 0.3, 0.3)]
    select(root, *others)
    bpy.ops.curved_screen.bend(radius=1.5, center=center)
    return [root, *others]


def menu(mode):
    screen, button = api.add_screen(segments=8), panel("Button", 0.3, 0.2, location=(0.5, -0.02, 0.1))
    screen.object.scale.x, screen.picture = 1.5, None
    screen.attach(button, mode)
    return [button, screen.object]


ATTACHED = {f"attached as {mode}": partial(menu, mode) for mode in ("BEND", "RIGID")}
KINDS = {
    "alone": alone,
    "mesh": lambda: group("mesh", "MIDDLE"),
    "empty": lambda: group("empty", "MIDDLE"),
    "loose": lambda: group("loose", "MIDDLE"),
    "about the origin": lambda: group("empty", "ORIGIN"),
}


def in_sight():
    return np.vstack([rows[:, :3] for rows in corners_by_object().values()])


def apply_first_bend():
    obj = next(
        obj
        for obj in sorted(bpy.context.selected_objects, key=lambda obj: obj != bpy.context.object)
        if obj.modifiers
    )
    select(obj)
    bpy.ops.object.modifier_apply(modifier=obj.modifiers[0].name)


def make_instances_real():
    scene, collection = bpy.context.scene, bpy.data.collections.new("Asset")
    for obj in list(scene.objects):
        collection.objects.link(obj)
        scene.collection.objects.unlink(obj)
    select(add_object("Instance", instance_type="COLLECTION", instance_collection=collection))
    bpy.ops.object.duplicates_make_real()


def convert():
    bpy.context.view_layer.objects.active = next(obj for obj in bpy.context.selected_objects if obj.data)
    bpy.ops.object.convert(target="MESH")


COMMANDS = {
    "apply scale": lambda: bpy.ops.object.transform_apply(location=False, rotation=False),
    "apply modifier": apply_first_bend,
    "convert": convert,
    "full copy": lambda: bpy.ops.scene.new(type="FULL_COPY"),
    "make instances real": make_instances_real,
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("kind", KINDS | ATTACHED)
def test_blenders_commands_keep_what_is_shown(kind, command, tmp_path):
    select(*(KINDS | ATTACHED)[kind]())
    before = np.unique(in_sight(), axis=0)
    COMMANDS[command]()
    assert farthest(before, in_sight()) < 1e-5
    reopen(tmp_path / "after.blend")
    assert max(farthest(before, in_sight()), farthest(in_sight()[::7], before)) < 1e-5


@pytest.mark.parametrize("kind", KINDS)
def test_a_duplicate_is_independent_and_goes_without_a_trace(kind):
    objects = KINDS[kind]()
    count, before = len(bpy.data.objects), evaluated(objects[-1]).points
    select(*objects)
    bpy.ops.object.duplicate()
    copies = sorted(bpy.context.selected_objects, key=lambda obj: obj != bpy.context.object)
    for obj in copies:
        obj.location.z += 3 * (obj.parent is None)
    assert evaluated(copies[-1]).points == pytest.approx(np.add(before, (0, 0, 3)), abs=1e-5)
    api.Bend(copies[-1]).radius = -1
    assert evaluated(objects[-1]).points == pytest.approx(before)
    api.Bend(copies[0]).remove()
    assert len(bpy.data.objects) == count + len(copies)


def test_children_keep_the_animation_of_an_applied_bend():
    root = panel("Root")
    child = panel("Child", 0.4, 0.4, parent=root, location=(0.5, 0, 0))
    flat, bend = evaluated(child).points, api.bend(root, radius=1)
    for frame, bend.amount in ((1, 1), (9, 0.5)):
        bend.keyframe("amount", frame)
    select(root)
    with without_the_add_on():
        bpy.ops.object.modifier_apply(modifier=root.modifiers[0].name)
    bpy.context.scene.frame_set(9)
    assert not root.animation_data
    assert farthest(wrapped(flat, 2), evaluated(child).points) < 1e-5


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_child_of_a_vertex_stays_on_it(when):
    head = primitive("monkey")
    if when == "after":
        evaluated(api.bend(head, radius=2, facing="-Y", tolerance=0.01).object)
    child = add_object("Earring", parent=head, parent_type="VERTEX", parent_vertices=(5, 0, 0))
    if when == "before":
        api.bend(head, radius=2, facing="-Y", tolerance=0.01)
    assert len(evaluated(head).points) > len(head.data.vertices)
    assert child.matrix_world.translation[:] == pytest.approx(
        wrapped([head.data.vertices[5].co], 2)[0], abs=1e-5
    )


@pytest.mark.parametrize("command", ["delete", "join"])
@pytest.mark.parametrize("kind", ["mesh", "loose"])
def test_the_rest_stays_bent_when_the_leader_goes(kind, command, tmp_path):
    leader, other = KINDS[kind]()
    name, before = other.name, evaluated(other).points
    select(leader, active=other if command == "join" else leader)
    getattr(bpy.ops.object, command)()
    evaluated(other)
    reopen(tmp_path / "after.blend")
    other = bpy.data.objects[name]
    assert all(obj.users_collection for obj in bpy.data.objects)
    assert farthest(before[:4], evaluated(other).points) < 1e-5
    api.Bend(other).amount = 0
    assert np.abs(evaluated(other).points[:, 1]).max() < 0.011


def test_curves_that_are_paths_bend_as_one(capfd):
    rings = []
    for x in (0, 3, 6):
        bpy.ops.curve.primitive_bezier_circle_add(location=(x, 0, 0))
        rings.append(bpy.context.object)
        rings[-1].data.bevel_depth, rings[-1].data.bevel_resolution = 0.01, 0
    child = add_object("Child", parent=rings[0])
    select(*rings)
    place = child.matrix_world.translation[:]
    bpy.ops.curved_screen.bend(radius=5, center="MIDDLE", facing="Z", tolerance=0.01)
    assert rings[0].data.use_path
    for ring in rings:
        ring.location.x += 5
    place = (place[0] + 5, *place[1:])
    first, _, last = (evaluated(ring).points[:, 2] for ring in rings)
    assert (first.min(), first.max()) == pytest.approx((last.min(), last.max()), abs=1e-3)
    assert child.matrix_world.translation[:] == pytest.approx(place, abs=1e-5)
    assert "cycle" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("is_path", [True, False])
@pytest.mark.parametrize("command", ["Apply Scale", "Set Origin"])
def test_a_group_stays_when_its_curve_gets_another_space(command, is_path):
    bpy.ops.curve.primitive_bezier_circle_add()
    ring, sign = bpy.context.object, panel(location=(4, 0, 0), rotation_euler=(-np.pi / 2, 0, 0))
    ring.data.extrude, ring.data.use_path, ring.scale = 0.01, is_path, (2, 2, 2)
    select(sign, ring)
    bpy.context.view_layer.objects.active = ring
    bpy.ops.curved_screen.bend(facing="Z", tolerance=0.01)
    before = evaluated(sign).points
    select(ring)
    if command == "Apply Scale":
        bpy.ops.object.transform_apply(location=False, rotation=False)
    else:
        bpy.context.scene.cursor.location = (1, 0.5, 0)
        bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    bpy.context.view_layer.update()
    assert farthest(before, evaluated(sign).points) < 1e-4
