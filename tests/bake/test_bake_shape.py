"""Baked screens, bends and attachments are plain objects that look the same, also after export."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import CAN_SET_NORMALS, grease_pencils
from curved_screen_addon.core.morph import fit_morph
from tests.support.bend import farthest, panel, primitive, text, unwrapped
from tests.support.blender import add_camera, add_object, degrees_between, evaluated, render, unit, values
from tests.support.scene import census

pytestmark = pytest.mark.usefixtures("trees")


def screen():
    obj = api.add_screen(segments=16).object
    obj.scale, obj.location = (1.5, 1, 1), (1, 2, 3)
    return obj


def bent_text():
    obj = text(location=(0, 1, 0))
    obj.data.materials.append(bpy.data.materials.new("Ink"))
    return api.bend(obj).object


def bent_sphere():
    obj = primitive("uv_sphere", segments=12, ring_count=6)
    obj.data.shade_smooth()
    obj.data.materials.append(bpy.data.materials.new("Shared"))
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = bpy.data.materials.new("Own")
    return api.bend(obj, tolerance=0.05).object


def menu(scale=(1, 1, 1)):
    """A screen, a bent button with a label, and a rigid knob with a cap."""
    view = api.add_screen(segments=16)
    view.object.scale = scale
    button = panel("Button", 0.8, 0.3, location=(0.4, -0.02, 0), rotation_euler=(0, 0.4, 0))
    text(
        "Ok", 0.01, parent=button, location=(0, -0.02, 0), rotation_euler=(np.pi / 2, 0, 0), scale=(0.2,) * 3
    )
    knob = panel("Knob", 0.1, 0.1, location=(-0.7, -0.05, 0.2))
    panel("Cap", 0.05, 0.05, parent=knob, location=(0, -0.01, 0))
    view.attach(button)
    view.attach(knob, "RIGID")
    return view


def piece():
    root = add_object("Root", location=(1, 0, 0))
    panel("Button", parent=add_object("Group", parent=root, location=(0.5, 0, 0)))
    return api.bend(root).object


def with_slots(obj):
    shown = evaluated(obj)
    slots = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).material_slots
    shown.materials = [slot.material and slot.material.original for slot in slots]
    return shown


def shown_shapes():
    bpy.context.view_layer.update()
    return {
        obj.name: with_slots(obj)
        for obj in bpy.context.scene.objects
        if obj.type in ("MESH", "FONT") and not obj.get("curved_screen_helper") and obj.visible_get()
    }


def round_trip(kind, path, **options):
    export, load = {
        "glb": (bpy.ops.export_scene.gltf, bpy.ops.import_scene.gltf),
        "fbx": (bpy.ops.export_scene.fbx, bpy.ops.import_scene.fbx),
        "obj": (bpy.ops.wm.obj_export, bpy.ops.wm.obj_import),
    }[kind]
    export(filepath=str(path / f"baked.{kind}"), **options)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    load(filepath=str(path / f"baked.{kind}"))


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    "make",
    [
        screen,
        lambda: api.add_led_wall(4, 2).object,
        bent_text,
        bent_sphere,
        piece,
        lambda: menu((2, 1, 1)).object,
    ],
    ids=["screen", "wall", "text", "sphere", "piece", "menu"],
)
def test_baked_objects_are_plain_and_look_the_same(make, replace):
    obj = make()
    before, count = shown_shapes(), len(bpy.data.objects)
    baked = api.bake(obj, replace=replace)
    after = shown_shapes()
    assert set(after) == {name if replace else f"{name} Baked" for name in before}
    for name, old in before.items():
        new = after[name if replace else f"{name} Baked"]
        assert new.faces == old.faces
        assert new.points == pytest.approx(old.points, abs=2e-6)
        # Blender 4.3 rounds the normals of a mesh that takes over its object's shear.
        limit = 0.01 if CAN_SET_NORMALS or name not in ("Button", "Text") else 0.5
        assert degrees_between(new.normals, old.normals).max() < limit
        assert np.array_equal(new.uv, old.uv) and np.array_equal(new.material_index, old.material_index)
        # A display gets a material of its own.
        assert [each and each.name.removesuffix(" Baked") for each in new.materials] == [
            each and each.name for each in old.materials
        ]
    for part in baked:
        assert not part.modifiers and not part.hide_render and not list(part.keys())
        assert not (part.data and any("curved_screen" in layer.name for layer in part.data.attributes))
    if replace:
        assert set(bpy.data.objects) == set(baked)
        assert all(data.users for data in (*bpy.data.meshes, *bpy.data.curves))
    else:
        assert obj.hide_render and len(bpy.data.objects) == count + len(baked)
        assert not api.bake(obj)[0].hide_render


def test_baked_screen_renders_the_same(tmp_path):
    obj = api.add_screen(radius=1).object
    add_camera((0, -3, 0))
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(1.2, 0, 0))
    before = render(tmp_path / "before.exr", (32, 32))
    api.bake(obj, replace=True)
    assert before[..., :3].max() > 0.1
    assert render(tmp_path / "after.exr", (32, 32)) == pytest.approx(before, abs=0.01)


@pytest.mark.parametrize("kind", ["glb", "fbx", "obj"])
def test_stays_curved_through_export_with_default_settings(kind, tmp_path):
    obj = menu((2, 1, 1)).object
    before = shown_shapes()
    api.bake(obj, replace=True)
    round_trip(kind, tmp_path)
    after = shown_shapes()
    assert set(after) == set(before)
    for name, old in before.items():
        assert farthest(after[name].points, old.points) < 1e-5
    old, new = before["CurvedScreen"], after["CurvedScreen"]
    assert np.ptp(new.points[:, 1]) > 0.8
    rows = [np.c_[each.corners, unit(each.normals), each.uv] for each in (new, old)]
    assert np.linalg.norm(rows[0][:, None] - rows[1], axis=2).min(axis=1).max() < 0.002


@pytest.mark.parametrize("scale", [(1, 1, 1), (1.5, 1, 1)])
def test_animated_amount_plays_in_gltf_within_a_millimetre(scale, tmp_path):
    view, scene = menu(scale), bpy.context.scene
    scene.frame_end = 20
    for frame, view.amount in ((1, 0), (16, 1)):
        view.keyframe("amount", frame)

    def play():
        return [(bpy.context.scene.frame_set(frame), shown_shapes())[1] for frame in (1, 4, 7, 11, 14, 20)]

    before = play()
    baked = api.bake(view.object, replace=True, shape_keys=True)
    assert 3 <= len(baked[0].data.shape_keys.key_blocks) <= 4
    if CAN_SET_NORMALS:
        for old, new in zip(before, play(), strict=True):
            assert degrees_between(new["CurvedScreen"].normals, old["CurvedScreen"].normals).max() < 2.5
    round_trip("glb", tmp_path)
    for old, new in zip(before, play(), strict=True):
        for name in old:
            assert farthest(new[name].points, old[name].points) < 0.001, name


@pytest.mark.parametrize("now", [0, 20, 49])
@pytest.mark.parametrize(("degrees", "most"), [(90, 2), (180, 3)])
def test_few_targets_bend_a_screen_within_a_millimetre(degrees, most, now):
    x, k = np.linspace(-1, 1, 33), np.linspace(1e-9, np.radians(degrees) / 2, 50)[:, None]
    offsets = np.stack([np.sin(k * x) / k - x, (np.cos(k * x) - 1) / k, 0 * k * x], axis=2)
    offsets = offsets - offsets[now]
    base, targets, weights = fit_morph(offsets, 0.001)
    assert np.linalg.norm(np.einsum("fk,kij->fij", weights, targets) + base - offsets, axis=2).max() <= 0.001
    assert len(targets) <= most and 0 <= weights.min() <= weights.max() <= 1


def test_a_motion_in_circles_gets_weights_from_0_to_1():
    turn = np.linspace(0, 2 * np.pi, 40)[:, None] * (1, 2)
    offsets = np.stack([np.sin(turn), np.cos(turn), 0 * turn], axis=2)
    base, targets, weights = fit_morph(offsets, 0.001)
    assert np.einsum("fk,kij->fij", weights, targets) + base == pytest.approx(offsets, abs=0.001)
    assert 0 <= weights.min() <= weights.max() <= 1


def test_refused_bakes_change_nothing(monkeypatch):
    growing, plain = api.bend(panel("Growing")), panel("Plain")
    bpy.context.scene.frame_end = 5
    for frame, growing.amount in ((1, 0), (5, 1)):
        growing.keyframe("amount", frame)
    bpy.context.scene.frame_set(3)
    monkeypatch.setattr("curved_screen_addon.bake.shapes.MOST_POINTS", 10)
    before = census()
    for obj, message in ((growing.object, "shorten the frame range"), (plain, "nothing to bake")):
        with pytest.raises(api.CurvedScreenError, match=message):
            api.bake(obj, replace=True)
    with pytest.raises(api.CurvedScreenError, match="Join must be"):
        api.bake(growing.object, join="yes")
    assert (census(), bpy.context.scene.frame_current) == (before, 3)


def test_replace_hands_over_children_constraints_and_motion():
    obj, bpy.context.scene.frame_end = bent_text(), 11
    for frame, obj.location.x in ((1, 0), (11, 4)):
        obj.keyframe_insert("location", frame=frame)
    camera = add_camera((0, -3, 0))
    camera.parent = obj
    camera.constraints.new("TRACK_TO").target = obj
    [baked] = api.bake(obj, replace=True)
    bpy.context.scene.frame_set(6)
    assert camera.parent == camera.constraints[0].target == baked
    assert camera.matrix_world.translation[:] == pytest.approx((2, -2, 0))


def test_a_disabled_source_is_baked_bent():
    obj = api.bend(panel()).object
    before = evaluated(obj).points
    obj.hide_viewport = True
    assert np.array_equal(evaluated(api.bake(obj)[0]).points, before)


def test_grease_pencil_is_baked_as_strokes():
    data = grease_pencils().new("Strokes")
    layer = data.layers.new("Layer")
    drawing = layer.frames.new(1).drawing
    drawing.add_strokes([2])
    drawing.attributes["position"].data.foreach_set("vector", (-2, 0, 0, 2, 0, 1))
    layer.frames.new(10)
    obj = api.bend(add_object("Strokes", data)).object
    [baked] = api.bake(obj, replace=True)
    assert not baked.modifiers and {1, 10} <= {frame.frame_number for frame in baked.data.layers[0].frames}
    points = values(baked.data.layers[0].frames[0].drawing.attributes["position"].data, "vector", 3)
    assert len(points) > 30
    assert unwrapped(points, 2)[:, 1] == pytest.approx(0, abs=1e-5)


def test_a_mesh_that_nodes_make_on_curves_is_baked():
    tree = bpy.data.node_groups.new("Cube", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree.links.new(
        tree.nodes.new("GeometryNodeMeshCube").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]
    )
    obj = add_object("Curves", bpy.data.hair_curves.new("Curves"))
    obj.modifiers.new("Cube", "NODES").node_group = tree
    assert api.bend(obj, facing="-Y").subdivide
    [baked] = api.bake(obj)
    assert np.abs(unwrapped(evaluated(baked).points, 2)).max(axis=1) == pytest.approx(0.5, abs=1e-5)
