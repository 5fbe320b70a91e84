"""What only some sources have: drawings that appear, paths, repeats, simulations, and meshes to print."""

from collections import Counter

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.baked import results_of
from curved_screen_addon.blender.drivers import DriverSource, drive
from curved_screen_addon.blender.versions import node_tree_of
from curved_screen_addon.nodes.tracer import Graph
from tests.support import tilt
from tests.support.bend import farthest, panel, primitive
from tests.support.blender import add_camera, add_object, evaluated, render
from tests.support.content import noise, save_picture
from tests.support.mirror import add_sketch, add_stroke, add_strokes_of_every_kind, assert_same_rows
from tests.support.scene import corners, corners_by_object, reopen, select
from tests.support.viewer import glowing, set_sky

pytestmark = pytest.mark.usefixtures("trees")


def at_frames(read, *frames):
    return [(bpy.context.scene.frame_set(frame), read())[1] for frame in frames]


def tube(parent, *points, radius=0.05):
    stroke = api.add_stroke(parent, radius=radius)
    stroke.data.bevel_resolution = 1
    line = stroke.data.splines.new("POLY")
    line.points.add(len(points) - 1)
    line.points.foreach_set("co", [value for point in points for value in (*point, 1)])
    return stroke


@pytest.mark.parametrize("replace", [False, True])
def test_a_sketch_goes_on_drawing_itself(tmp_path, replace):
    sketch = api.Sketch(api.import_tilt(tilt.write(tmp_path, tilt.scribbles(3))))
    sketch.shape, bpy.context.scene.frame_end = "RIBBON", 9
    for frame, sketch.reveal in ((9, 1), (1, 0)):
        sketch.keyframe("reveal", frame)

    def count():
        return sum(map(len, corners_by_object().values()))

    before = at_frames(count, 9, 5, 1)
    baked = api.bake(sketch.object, replace)
    assert before[0] > before[1] > before[2] == 0 and {obj.type for obj in baked} == {"MESH"}
    assert at_frames(count, 9, 5, 1) == before


def test_a_tube_that_grows_is_baked_frame_by_frame(tmp_path):
    parent = api.add_sketch().parent
    curve = tube(parent, *((1 + n / 4, 0, n * n / 9) for n in range(6))).data
    bpy.context.scene.frame_end = 4
    for frame, curve.bevel_factor_end in ((1, 0.2), (4, 1)):
        curve.keyframe_insert("bevel_factor_end", frame=frame)
    before = at_frames(corners, 1, 2, 4)
    api.bake(parent, replace=True)
    reopen(tmp_path / "baked.blend")
    for new, old in zip(at_frames(corners, 1, 2, 4), before, strict=True):
        assert_same_rows(new[:, :3], old[:, :3])


def test_a_keyed_radius_becomes_shape_keys():
    bend = api.bend(panel(), 4)
    bpy.context.scene.frame_end = 5
    for frame, bend.radius in ((5, 1), (1, 4)):
        bend.keyframe("radius", frame)
    [baked] = api.bake(bend.object, replace=True)
    assert not baked.modifiers
    for points, radius in zip(at_frames(lambda: evaluated(baked).points, 1, 5), (4, 1), strict=True):
        assert np.hypot(points[:, 0], points[:, 1] + radius) == pytest.approx(radius, abs=0.001)


def test_without_shape_keys_it_is_this_frame():
    screen = api.add_screen(segments=8)
    for frame, screen.amount in ((1, 0), (9, 1)):
        screen.keyframe("amount", frame)
    bpy.context.scene.frame_set(5)
    before = evaluated(screen.object).points
    [baked] = api.bake(screen.object, shape_keys=False)
    assert (
        not baked.data.shape_keys
        and farthest(at_frames(lambda: evaluated(baked).points, 9)[0], before) < 1e-6
    )


def test_a_lamp_that_amount_drives_goes_on_fading():
    screen, lamp = api.add_screen(segments=4), bpy.data.lights.new("Lamp", "POINT")
    add_object("Lamp", lamp)
    bpy.context.scene.frame_end = 5
    for frame, screen.amount in ((1, 0), (5, 1)):
        screen.keyframe("amount", frame)
    drive(lamp, "energy", amount=DriverSource(screen.object, screen.data_path("amount")))
    before = at_frames(lambda: lamp.energy, 1, 2, 5)
    api.bake(screen.object, replace=True)
    assert (
        at_frames(lambda: lamp.energy, 1, 2, 5) == pytest.approx(before) and before[0] < before[1] < before[2]
    )


def test_a_bent_drawing_follows_a_keyed_amount():
    pencil = add_strokes_of_every_kind(api.add_sketch().parent)[2]
    pencil.parent, bpy.context.scene.frame_end = None, 3
    bend = api.bend(pencil, 2, "-Y")
    for frame, bend.amount in ((1, 0), (3, 1)):
        bend.keyframe("amount", frame)

    def depth():
        drawing = (
            pencil.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.layers[0].current_frame().drawing
        )
        return drawing.strokes[0].points[-1].position.y

    before = at_frames(depth, 1, 2, 3)
    api.bake(pencil, replace=True)
    assert (
        not pencil.modifiers
        and at_frames(depth, 1, 2, 3) == pytest.approx(before, abs=1e-5)
        and before[2] < -0.5
    )


def test_a_tube_that_is_a_path_survives_replace():
    parent = api.add_sketch().parent
    path, other = tube(parent, (1, 0, 0), (2, 0, 1)), tube(parent, (1, 1, 0), (2, 1, 1))
    follow = add_object("Rider").constraints.new("FOLLOW_PATH")
    follow.target = path
    assert len(api.bake(parent, replace=True)) == 4
    assert (follow.target, path.type, path.hide_render, other.type) == (path, "CURVE", True, "MESH")


def test_particles_and_rigid_bodies_stay():
    parent, (hairy, heavy) = add_sketch()
    hairy.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    select(heavy)
    bpy.ops.rigidbody.object_add()
    bpy.context.scene.frame_end = 6
    api.mirror_children(parent)
    before = at_frames(corners, *range(1, 7))[-1]
    bpy.context.scene.frame_set(1)
    api.bake(parent)
    assert_same_rows(at_frames(corners, *range(1, 7))[-1], before, 1e-3)
    assert results_of(heavy)[0].rigid_body and not any(heavy.rigid_body.collision_collections)
    assert all(
        obj.particle_systems[0].settings != hairy.particle_systems[0].settings for obj in results_of(hairy)
    )


def test_a_bent_button_has_its_origin_on_it():
    screen, button = api.add_screen(radius=1), panel("Button", 0.1, 0.1, location=(0.8, -0.01, 0))
    screen.attach(button)
    before = evaluated(button).points
    api.bake(screen.object, replace=True)
    assert evaluated(button).points == pytest.approx(before, abs=1e-6)
    assert button.matrix_world.translation[:] == pytest.approx(
        (0.99 * np.sin(0.8), 0.99 * np.cos(0.8) - 1, 0), abs=1e-4
    )


def test_what_lands_on_itself_is_baked_once():
    parent = add_object("Star")
    ray, hub = (
        panel("Ray", 0.2, 0.2, parent=parent, location=(0, 2, 0)),
        panel("Leaving", 0.2, 0.2, parent=parent, location=(0, 3, 0)),
    )
    add_stroke(ray, name="Flag")
    for frame, hub.location.x in ((9, 1), (1, 0)):
        hub.keyframe_insert("location", frame=frame)
    api.mirror_children(parent, group="Cnv", order=3)
    before = corners()[:, :3]
    names = Counter(obj.name.split()[0] for obj in api.bake(parent))
    assert names == {"Ray": 3, "Leaving": 6, "Flag": 6} and farthest(corners()[:, :3], before) < 1e-5


def test_a_deleted_bake_leaves_the_file(tmp_path):
    select(*api.bake(api.add_screen().object))
    bpy.ops.object.delete()
    reopen(tmp_path / "again.blend")
    assert len(bpy.data.objects) == 1


def test_the_button_selects_the_whole_and_leads_back():
    parent, (wing, body) = add_sketch()
    api.mirror_children(parent).leave_out(body)
    select(wing)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.curved_screen.bake()
    made = results_of(wing)
    assert set(bpy.context.selected_objects) == {parent, body, *made} and len(made) == 2
    bpy.ops.curved_screen.show_source()
    assert wing.visible_get() and not any(obj.visible_get() for obj in made)
    bpy.ops.curved_screen.bake()
    assert len(corners()) == 9


@pytest.mark.parametrize("join", [False, True])
def test_hues_and_lamps_are_baked(join):
    mirror = api.add_sketch()
    tube(mirror.parent, (1, 0, 0), (2, 0, 0)).active_material.node_tree.nodes["Stroke Color"].outputs[
        0
    ].default_value = (1, 0, 0, 1)
    add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=mirror.parent, location=(1, 1, 1))
    mirror.group, mirror.order, mirror.hue_shift, mirror.lights = "Cn", 3, 1, not join
    baked = api.bake(mirror.parent, replace=True, join=join)
    colors = [slot.material.diffuse_color[:3] for obj in baked for slot in obj.material_slots]
    assert {(1, 0, 0), (0, 1, 0), (0, 0, 1)} <= {tuple(each) for each in np.round(colors, 3).tolist()}
    assert len({obj.matrix_world.translation.to_tuple(3) for obj in lamps()}) == (1 if join else 3)


def lamps():
    bpy.context.view_layer.update()
    return [obj for obj in bpy.context.visible_objects if obj.type == "LIGHT"]


@pytest.mark.parametrize("feature", ["bend", "mirror"])
def test_a_procedural_texture_stays_where_it_was(feature, tmp_path):
    root, paint = add_object("Root"), bpy.data.materials.new("Checks")
    graph = Graph(node_tree_of(paint))
    checks = graph.add("ShaderNodeTexChecker", {"Scale": 2.7, "Color1": (1, 1, 1, 1), "Color2": (0, 0, 0, 1)})
    graph.connect(paint.node_tree.get_output_node("ALL"), {0: checks})
    card = panel("Card", 1.4, 1, parent=root, location=(0.8, 0, 0))
    card.data.materials.append(paint)
    if feature == "mirror":
        card.modifiers.new("Twist", "SIMPLE_DEFORM").deform_axis = "Z"
        card.modifiers.new("Row", "ARRAY").relative_offset_displace = (0, 0, 1)
    api.bend(root, 1, "-Y") if feature == "bend" else api.mirror_children(root)
    add_camera((0, -4, 0), ortho_scale=3.2)
    before = render(tmp_path / "before.exr", (48, 48), 1)
    api.bake(root, replace=True)
    assert (
        before[..., 0].max() > 0.9
        and np.abs(render(tmp_path / "after.exr", (48, 48), 1) - before).mean() < 0.001
    )


def keyed(view, name, first, last):
    bpy.context.scene.frame_end = 3
    for frame, value in ((3, last), (1, first)):
        setattr(view, name, value)
        view.keyframe(name, frame)
    return view.object


def curled(name, first, last):
    card = panel("Card", 3, 1)
    card.data.materials.append(glowing())
    return keyed(api.bend(card, 0.6, "-Y", limits=(0.2, 1), direction=0.4, cone=0.1), name, first, last)


def doorway():
    wall = api.add_led_wall(3, 3, cabinet_pixels=(16, 16))
    wall.add_section("RIGHT", columns=2, hinge=0.4)
    wall.joint_angles = [0.1, 0.3, 0.2, -0.1]
    wall.remove_cabinets([(2, 3)])
    return keyed(wall, "amount", 0, 1)


def card_of(folder):
    screen = api.add_screen(3, 2, segments=4)
    screen.picture = save_picture(folder / "noise.png", noise(4, 4))
    screen.corner_radius, screen.picture_turn, screen.opacity = 0.4, 90, 0.7
    return screen


@pytest.mark.parametrize(
    "make",
    [
        lambda _: curled("limits", (0.8, 1.4), (-0.2, 0.6)),
        lambda _: curled("direction", 0, 1),
        lambda _: curled("cone", 0, 0.5),
        lambda _: doorway(),
        lambda _: api.add_corner(1, 2, height=2, pixels_down=32).object,
        lambda _: api.add_dome(3, tilt=-1.2, resolution=32).object,
        lambda _: api.make_screen(primitive("cylinder"), (32, 32)).object,
        lambda folder: keyed(card_of(folder), "brightness", 0.3, 1),
        lambda folder: keyed(card_of(folder), "width", 1, 4),
    ],
    ids=["limits", "direction", "cone", "doorway", "corner", "dome", "mesh", "brightness", "width"],
)
def test_every_shape_renders_the_same(make, tmp_path):
    obj = make(tmp_path)
    add_camera((0.1, -5, 0.1), ortho_scale=4)
    set_sky((0.1, 0.1, 0.2))
    before = np.array(at_frames(lambda: render(tmp_path / "a.exr", (32, 32), 1), 2, 3))
    api.bake(obj)
    after = np.array(at_frames(lambda: render(tmp_path / "a.exr", (32, 32), 1), 2, 3))
    assert before[..., :3].std() > 0.05 and (abs(after - before).max(axis=-1) > 0.02).sum() <= 2


def test_a_window_is_baked_opaque():
    screen = api.add_screen(segments=2)
    screen.object.curved_screen_see_through = True
    assert (screen.object.display_type, api.bake(screen.object)[0].display_type) == ("BOUNDS", "TEXTURED")


def test_the_button_bakes_the_screen_of_a_selected_viewer():
    screen = api.add_screen(segments=2)
    select(screen.add_viewer())
    bpy.ops.curved_screen.bake()
    assert bpy.context.selected_objects == results_of(screen.object) != []


def simplified(card):
    card.modifiers.new("Round", "SUBSURF")
    bpy.context.scene.render.use_simplify, bpy.context.scene.render.simplify_subdivision = True, 0


def switched_on(card):
    row = card.modifiers.new("Row", "ARRAY")
    for frame, row.show_render in ((3, True), (1, False)):
        row.keyframe_insert("show_render", frame=frame)


def moved_in_the_viewport(card):
    tree = bpy.data.node_groups.new("Proxy", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    graph = Graph(tree)
    inputs = {0: graph.add("NodeGroupInput"), 1: graph.add("GeometryNodeIsViewport"), "Offset": (0, 0, 1)}
    graph.node("NodeGroupOutput", {0: graph.add("GeometryNodeSetPosition", inputs)})
    card.modifiers.new("Proxy", "NODES").node_group = tree


def on_a_path(card):
    card.parent = tube(card.parent, (0.2, 0, 0), (0.8, 0, 1))
    card.parent.data.use_path = True
    for frame, card.parent.data.eval_time in ((3, 100), (1, 0)):
        card.parent.data.keyframe_insert("eval_time", frame=frame)


def left_out_on_a_path(card):
    on_a_path(card)
    api.Mirror(card.parent.parent).leave_out(card)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    "change", [simplified, switched_on, moved_in_the_viewport, on_a_path, left_out_on_a_path]
)
def test_a_stroke_is_baked_as_it_renders(change, replace, tmp_path):
    parent, bpy.context.scene.frame_end = api.add_sketch().parent, 3
    change(panel("Card", 0.6, 0.6, parent=parent, location=(0.6, 0, 0)))
    add_camera((0.1, -5, 0.1), ortho_scale=4)
    set_sky((1, 1, 1))
    bpy.context.scene.cycles.max_bounces = 0
    before = np.array(at_frames(lambda: render(tmp_path / "a.exr", (32, 32), 1), 3, 1))
    api.bake(parent, replace)
    after = np.array(at_frames(lambda: render(tmp_path / "a.exr", (32, 32), 1), 3, 1))
    assert before[..., :3].std() > 0.02 and (abs(after - before).max(axis=-1) > 0.1).sum() <= 2
