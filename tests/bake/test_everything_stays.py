"""Seeded scenes whose objects carry a mix of everything: baked, then compared frame by frame and field by field."""

import random

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.baked import results_of, show_sources
from curved_screen_addon.blender.versions import all_curves, players
from curved_screen_addon.deform.attachment.record import constraint_of
from tests.support.bend import farthest, panel
from tests.support.blender import add_object
from tests.support.scene import corners_by_object

pytestmark = pytest.mark.usefixtures("trees")
FRAMES = (1, 2, 4, 5)
# What a bake is there to change, and views of that.
CHANGED = {
    "name", "data", "parent", "parent_type", "location", "dimensions", "matrix_world", "matrix_local", "matrix_basis",
    "matrix_parent_inverse", "active_material", "texspace_location", "texspace_size", "texco_mesh", "texture_mesh",
    "uv_layer_clone", "uv_layer_stencil", "uv_layer_clone_index", "uv_layer_stencil_index",
}  # fmt: skip
# Settings that decide what is shown, or that aren't the user's.
NOT_SHUFFLED = CHANGED | {
    "hide_viewport", "hide_render", "instance_type", "rotation_mode", "show_only_shape_key", "tag",
    "is_runtime_data", "use_fake_user", "use_extra_user", "use_dynamic_topology_sculpting",
}  # fmt: skip


def writable(block):
    return [
        each
        for each in block.bl_rna.properties
        if not (each.is_readonly or each.is_runtime or each.type == "COLLECTION")
    ]


def fields(block):
    found = {each.identifier: getattr(block, each.identifier) for each in writable(block)}
    return {name: tuple(value) if hasattr(value, "__getitem__") and not isinstance(value, str | bpy.types.ID) else value
            for name, value in found.items() if name not in CHANGED}  # fmt: skip


def shuffle_fields(block, rng):
    for each in writable(block):
        name = each.identifier
        if name in NOT_SHUFFLED or getattr(each, "is_array", False) or block.is_property_readonly(name):
            continue
        if each.type == "BOOLEAN":
            setattr(block, name, rng.random() < 0.5)
        elif each.type == "ENUM" and each.enum_items and not each.is_enum_flag:
            setattr(block, name, rng.choice(each.enum_items.keys()))
        elif each.type in ("INT", "FLOAT") and not name.startswith("active_"):
            setattr(block, name, min(max(rng.randint(1, 9), each.hard_min), each.hard_max))


def key(owner, name, *values):
    for frame, value in zip((5, 1), values, strict=True):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def keyframes(obj):
    key(obj, "location", (obj.location.x + 0.2, obj.location.y, 0.3), obj.location[:])


def nla(obj):
    key(obj, "delta_rotation_euler", (0, 0.4, 0), (0, 0, 0))
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Clip", 1, animation.action)
    animation.action = None


def driver(obj):
    obj.driver_add("delta_location", 2).driver.expression = "frame / 20"


def constraint(obj):
    target = add_object("Target", location=(1, -3, 1))
    key(target, "location", (-1, -3, 0), (1, -3, 1))
    track = obj.constraints.new("DAMPED_TRACK")
    track.target, track.track_axis, track.influence = target, "TRACK_NEGATIVE_Y", 0.3


def shape_keys(obj):
    obj.shape_key_add(name="Basis")
    block = obj.shape_key_add(name="Flap")
    block.data[2].co.x += 0.1
    key(block, "value", 1, 0)


def vertex_data(obj):
    obj.vertex_groups.new(name="Group").add([0, 1], 1, "REPLACE")
    obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")


def properties(obj):
    obj["part"], obj.data["batch"] = "A-17", 3


def modifier(obj):
    obj.modifiers.new("Thick", "SOLIDIFY").thickness = 0.02


def moving_modifier(obj):
    key(obj.modifiers.new("Push", "DISPLACE"), "strength", 0.1, 0.02)


def growing(obj):
    obj.modifiers.new("Row", "ARRAY")
    key(obj.modifiers["Row"], "count", 3, 1)


def material(obj):
    obj.data.materials.append(None)
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = bpy.data.materials.new("Own")


def visibility(obj):
    key(obj, "hide_render", True, False)
    key(obj, "hide_viewport", True, False)


def light_link(obj):
    lamp = add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    lamp.light_linking.receiver_collection = receivers = bpy.data.collections.new("Receivers")
    receivers.objects.link(obj)
    receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"


def watched(obj):
    add_object("Watcher").constraints.new("TRACK_TO").target = obj


def child(obj):
    panel("Child", 0.1, 0.05, parent=obj, location=(0.1, -0.01, 0.2))


TRAITS = (nla, keyframes, driver, constraint, shape_keys, vertex_data, properties, modifier, moving_modifier,
          growing, material, visibility, light_link, watched, child)  # fmt: skip


def build(feature, rng):
    bpy.context.scene.frame_end = 5
    root = api.add_screen(segments=8).object if feature in ("BEND", "RIGID") else add_object("Root")
    parts = [panel(f"Part {n}", 0.3, 0.2, location=(0.3 + 0.2 * n, -0.02, 0.1 * n)) for n in range(3)]
    for obj in parts:
        shuffle_fields(obj, rng)
        shuffle_fields(obj.data, rng)
        for trait in (each for each in TRAITS if rng.random() < 0.35):
            trait(obj)
    bpy.context.scene.frame_set(1)
    if feature in ("BEND", "RIGID"):
        view = api.Screen(root)
        for obj in parts:
            view.attach(obj, feature)
    else:
        for obj in parts:
            obj.parent = root
        view = (
            api.bend(root, 4, "-Y")
            if feature == "FAMILY"
            else api.mirror_children(root, group="Cnv", order=3)
        )
    if feature != "MIRROR" and rng.random() < 0.6:
        for frame, view.amount in ((5, 0.2), (1, 1)):
            view.keyframe("amount", frame)
    root.scale.x = rng.choice((1, 1.5))
    key(root, "rotation_euler", (0, 0, rng.choice((0, 0.7))), (0, 0, 0))
    bpy.data.scenes.new("Other").collection.objects.link(parts[0])
    bpy.data.scenes["Other"].frame_end = 5
    return root, parts


def film():
    """On each frame: the corners in sight, and the place of each watcher."""
    frames = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        objects = bpy.data.objects
        seen = [rows[:, :3] for name, rows in corners_by_object().items() if not objects[name].hide_render]
        aims = [np.array(obj.matrix_world) for obj in objects if obj.name.startswith("Watcher")]
        frames.append((seen, aims))
    bpy.context.scene.frame_set(1)
    return frames


def area_points(meshes):
    return np.vstack([np.zeros((1, 3)), *meshes])


def assert_same_film(after, before, subdivided):
    for (new, new_aims), (old, old_aims) in zip(after, before, strict=True):
        # A bend under shape keys may be divided another way, so only the outline's reach is compared then.
        if subdivided:
            for end in (np.min, np.max):
                assert end(area_points(new), axis=0) == pytest.approx(
                    end(area_points(old), axis=0), abs=0.003
                )
        else:
            assert sum(map(len, new)) == sum(map(len, old))
            assert farthest(area_points(new), area_points(old)) < 0.0011
        assert np.allclose(new_aims, old_aims, atol=1e-4)


def carried(obj):
    keys, tracks = obj.data.shape_keys, obj.animation_data.nla_tracks if obj.animation_data else ()
    homes = [home for home in obj.users_collection if "curved_screen_helper" not in home]
    return {
        "object": fields(obj),
        "mesh": fields(obj.data),
        "curves": sorted(
            (each.data_path, each.array_index)
            for each in all_curves(obj)
            if not each.data_path.startswith(("modifiers", '["curved_screen'))
        ),
        "strips": [track.strips.keys() for track in tracks if "Clip" in track.strips],
        "constraints": [(each.type, each.target) for each in obj.constraints if each != constraint_of(obj)],
        "keys": [name for name in (keys.key_blocks.keys() if keys else ()) if name == "Flap"],
        "groups": obj.vertex_groups.keys(),
        "colours": obj.data.color_attributes.keys(),
        "properties": (obj.get("part"), obj.data.get("batch")),
        "materials": [slot.material for slot in obj.material_slots if slot.material],
        "homes": sorted(
            (home.name, home.collection_objects[home.objects.find(obj.name)].light_linking.link_state)
            for home in homes
        ),
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("feature", ["MIRROR", "FAMILY", "BEND", "RIGID"])
def test_a_bake_changes_nothing_else(feature, seed):
    replace = seed % 2
    root, parts = build(feature, random.Random(f"{feature} {seed}"))
    subdivided = feature in ("FAMILY", "BEND") and any(
        obj.data.shape_keys or obj.animation_data for obj in parts
    )
    before, had = film(), [carried(obj) for obj in parts]
    api.bake(root, replace=replace)
    assert_same_film(film(), before, subdivided)
    results = parts if replace else [results_of(obj)[0] for obj in parts]
    for result, old in zip(results, had, strict=True):
        new = carried(result)
        if feature == "RIGID":
            # It may get keyframes where the screen carried it.
            new["curves"] = [each for each in new["curves"] if each in old["curves"]]
            new["object"] |= {
                name: value for name, value in old["object"].items() if name.startswith(("rot", "scale"))
            }
        for name in ("rotation_euler", "scale"):
            assert new["object"].pop(name) == pytest.approx(old["object"].pop(name), abs=0.5)
        assert new.pop("object") == old.pop("object")
        assert new == old
    targets = {obj.constraints[0].target for obj in bpy.data.objects if obj.name.startswith("Watcher")}
    assert targets <= set(results)
    if not replace:
        for source, result in zip(parts, results, strict=True):
            assert result.data != source.data
            assert not {each.action for each in players(source)} & {each.action for each in players(result)}
        show_sources(root)
        assert_same_film(film(), before, False)
        assert all(result.hide_render and result.hide_viewport for result in results)
