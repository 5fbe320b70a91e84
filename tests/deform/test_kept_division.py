"""A division is kept during playback and drags, and that never changes what is shown or saved."""

import random
from functools import partial

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from tests.support.bend import panel, primitive, text
from tests.support.blender import add_object, evaluated, values

pytestmark = pytest.mark.usefixtures("trees")
TREES = ["Curved Screen Bend"]
# Blender 4 leaves anonymous attributes on an evaluated mesh.
UNSTEADY = (".corner_edge", ".a_")


def helpers():
    return [block for block in (*bpy.data.objects, *bpy.data.meshes) if block.is_runtime_data]


def kept(obj):
    """The mesh that its bend reads, as a number."""
    helper = api.Bend(obj)._own["Kept Division"]
    return helper and helper.data.session_uid


def shown(obj):
    """All that can be read of the evaluated mesh."""
    result = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = result.to_mesh()
    found = {
        "normals": values(mesh.corner_normals, "vector", 3).round(4).tolist(),
        "materials": [slot.material and slot.material.name for slot in result.material_slots],
        "own materials": [material and material.name for material in mesh.materials],
        "uv maps": [(layer.name, layer.active_render) for layer in mesh.uv_layers],
        "weights": [[group.weight for group in vertex.groups] for vertex in mesh.vertices],
        "warnings": [warning.message for warning in obj.modifiers[-1].node_warnings],
    }
    # Blender's Boolean lists the edges in another order each time.
    for each in (
        each for each in mesh.attributes if each.domain != "EDGE" and not each.name.startswith(UNSTEADY)
    ):
        name = next(
            (name for name in ("vector", "color") if each.data and hasattr(each.data[0], name)), "value"
        )
        found[each.name] = np.array([getattr(item, name) for item in each.data]).tobytes()
    result.to_mesh_clear()
    return found


def assert_as_without_a_cache(*objects):
    with_cache = list(map(shown, objects))
    handlers.flush()
    assert not helpers()
    for obj, before in zip(objects, with_cache, strict=True):
        after = shown(obj)
        assert sorted(before) == sorted(after)
        assert [name for name in after if before[name] != after[name]] == []


def keyed_bend(obj, **settings):
    bend = api.bend(obj, 3, tolerance=0.1, max_angle=1, **settings)
    for frame, amount in ((1, 0.1), (200, 1)):
        bend.amount = amount
        bend.keyframe("amount", frame)
    bpy.context.view_layer.update()
    return bend


def play(frames=3):
    scene = bpy.context.scene
    for _ in range(frames):
        scene.frame_set(scene.frame_current + 1)


def drag(bend, steps=3, name="radius"):
    for _ in range(steps):
        setattr(bend, name, getattr(bend, name) * 1.001)
        bpy.context.view_layer.update()


def material():
    return bpy.data.materials.new("Paint")


def paint(obj, value):
    colors = obj.data.color_attributes
    (colors.get("Color") or colors.new("Color", "FLOAT_COLOR", "CORNER")).data[0].color = (value, 0, 0, 1)


def weigh(obj, value):
    (obj.vertex_groups or [obj.vertex_groups.new()])[0].add([0], value, "REPLACE")


def shape(obj, value):
    if not obj.data.shape_keys:
        obj.shape_key_add()
        obj.shape_key_add().data[0].co.z -= 0.3
    obj.data.shape_keys.key_blocks[1].value = value


def link_material(obj, _):
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = material()


def tilt_normals(obj, value):
    obj.data.normals_split_custom_set([(value, -1, 0)] * len(obj.data.loops))


def swap_mesh(obj, value):
    obj.data = obj.data.copy()
    paint(obj, value)


EDITS = {
    "vertex": lambda obj, value: setattr(obj.data.vertices[0].co, "x", -4 - value),
    "uv": lambda obj, value: setattr(obj.data.uv_layers[0].data[0].uv, "x", value),
    "uv map": lambda obj, _: setattr(obj.data.uv_layers.new(), "active_render", True),
    "color": paint,
    "weight": weigh,
    "shape key": shape,
    "material": lambda obj, _: obj.data.materials.__setitem__(0, material()),
    "object's material": link_material,
    "slot": lambda obj, _: setattr(obj.data.polygons[0], "material_index", 1),
    "smooth": lambda obj, _: obj.data.shade_smooth(),
    "normals": tilt_normals,
    "flip": lambda obj, _: obj.data.flip_normals(),
    "mesh": swap_mesh,
    "thickness": lambda obj, value: setattr(obj.modifiers["Solid"], "thickness", value),
    "modifier's material": lambda obj, _: setattr(obj.modifiers["Solid"], "material_offset", 1),
    "new modifier": lambda obj, value: setattr(obj.modifiers.new("Warp", "UV_WARP"), "rotation", value),
    "scale": lambda obj, value: setattr(obj.scale, "x", 1 + value),
    "radius": lambda obj, value: setattr(api.Bend(obj), "radius", 1 + value / 3),
    "max faces": lambda obj, _: setattr(api.Bend(obj), "max_faces", 8),
}


def strip():
    obj = panel(width=8)
    obj.modifiers.new("Solid", "SOLIDIFY")
    obj.data.materials.append(material())
    obj.data.materials.append(material())
    return obj


@pytest.mark.parametrize("seed", range(3))
def test_any_edit_shows_at_once(seed):
    """Each edit comes alone, with a frame or with a step of a drag, in turn, and on top of another edit."""
    chance = random.Random(seed)
    for place, name in enumerate(EDITS):
        obj = strip()
        bend = keyed_bend(obj, facing="-Y")
        EDITS[chance.choice(["color", "weight", "shape key", "smooth", "max faces"])](obj, chance.random())
        chance.choice([play, lambda: drag(bend)])()  # noqa: B023
        assert kept(obj), name
        EDITS[name](obj, chance.random())
        obj.data.update()
        (lambda: None, lambda: play(1), lambda: drag(bend, 1))[(place + seed) % 3]()  # noqa: B023
        assert_as_without_a_cache(obj)
        bpy.data.objects.remove(obj)


@pytest.mark.parametrize("make", [strip, lambda: text("Ab"), lambda: primitive("grid", size=0.1)])
def test_it_is_divided_once_for_playback_and_for_a_drag(make):
    obj = make()
    bend = keyed_bend(obj)
    for work in (play, partial(drag, bend), partial(drag, bend, name="angle")):
        work(2)
        first = kept(obj)
        work(3)
        assert first
        assert kept(obj) == first
        assert_as_without_a_cache(obj)


def test_the_nodes_read_the_helper_but_not_in_a_render():
    obj = strip()
    keyed_bend(obj)
    play()
    with handlers.paused():
        mesh = api.Bend(obj)._own["Kept Division"].data
        mesh.uv_layers[0].name = "Read"
        mesh.update()
        assert shown(obj)["uv maps"] == [("Read", True)]
        seen = []

        class Probe(bpy.types.RenderEngine):
            bl_idname = bl_label = "PROBE"

            def render(self, depsgraph):
                seen.extend(obj.evaluated_get(depsgraph).data.uv_layers.keys())

        bpy.utils.register_class(Probe)
        scene = bpy.context.scene
        scene.camera, scene.render.engine = add_object("Camera", bpy.data.cameras.new("Camera")), "PROBE"
        scene.render.resolution_percentage = 1
        bpy.ops.render.render()
        bpy.utils.unregister_class(Probe)
    assert seen == ["UVMap"]


@pytest.mark.parametrize("edit", ["body", "letter", "material"])
def test_edits_of_a_text_show(edit):
    obj = text("Ab")
    for _ in range(2):
        obj.data.materials.append(material())
    bend = keyed_bend(obj)
    drag(bend)
    assert kept(obj)
    if edit == "body":
        obj.data.body = "bA"
    elif edit == "letter":
        obj.data.body_format[1].material_index = 1
    else:
        obj.data.materials[0] = material()
    drag(bend, 1)
    assert_as_without_a_cache(obj)


@pytest.mark.parametrize("mover", ["shape key", "hook", "modifier"])
def test_what_starts_to_move_during_playback_is_never_stale(mover):
    obj = strip()
    if mover == "shape key":
        shape(obj, 0)
        owner, name = obj.data.shape_keys.key_blocks[1], "value"
    elif mover == "hook":
        hook = obj.modifiers.new("Hook", "HOOK")
        hook.object = add_object("Hook")
        hook.vertex_indices_set([0])
        owner, name = hook.object, "empty_display_size"
        hook.object.driver_add("location", 2).driver.expression = "max(frame - 4, 0) / 10"
    else:
        owner, name = obj.modifiers["Solid"], "material_offset"
    for frame, value in ((4, 0), (5, 1)):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)
    keyed_bend(obj, facing="-Y")
    play()
    assert kept(obj)
    play(2)
    assert_as_without_a_cache(obj)


def test_a_group_an_attachment_and_a_duplicate():
    root, screen = add_object("Menu"), api.add_screen()
    members = [panel(parent=root, location=(x, 0, 0)) for x in (-1, 1)]
    bend, banner = keyed_bend(root), panel(width=0.3, height=0.1)
    screen.attach(banner, "BEND")
    bpy.context.view_layer.update()
    for _ in range(3):
        screen.amount *= 0.99
        drag(bend, 1)
    assert sum(isinstance(each, bpy.types.Object) for each in helpers()) == 3
    copy = members[0].copy()
    copy.data = copy.data.copy()
    paint(copy, 0.5)
    bpy.context.scene.collection.objects.link(copy)
    members[1].location.x = 2
    assert_as_without_a_cache(*members, copy, banner)


def test_nothing_reaches_a_file_or_outlasts_an_undo(tmp_path):
    obj = strip()
    keyed_bend(obj)
    bpy.ops.ed.undo_push()
    play()
    bpy.ops.ed.undo_push()
    before, path = shown(obj), str(tmp_path / "autosave.blend")
    # An autosave runs no handler.
    with handlers.paused():
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    assert helpers()
    with bpy.data.libraries.load(path) as (saved, _):
        assert (saved.objects, saved.meshes) == (["Panel"], ["Panel"])
    paint(obj, 0.5)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert not helpers()
    assert shown(bpy.data.objects["Panel"]) == before
    bpy.ops.wm.open_mainfile(filepath=path)
    assert shown(bpy.data.objects["Panel"]) == before


def test_applying_the_modifier_during_playback_takes_nothing_of_the_cache():
    obj = strip()
    keyed_bend(obj)
    play()
    with bpy.context.temp_override(object=obj):
        bpy.ops.object.modifier_apply(modifier=obj.modifiers[-1].name)
    assert not [name for name in obj.data.attributes.keys() if "kept" in name]  # noqa: SIM118
    assert np.ptp(evaluated(obj).points[:, 1]) > 0.1


def test_a_file_with_a_simulation_is_left_alone():
    panel("Flag").modifiers.new("Cloth", "CLOTH")
    keyed_bend(strip())
    play()
    assert not helpers()


def test_dragging_a_screen_keeps_the_division_of_its_attachments():
    screen, banner = api.add_screen(width=8, radius=3), panel(width=6)
    screen.attach(banner)
    bpy.context.view_layer.update()
    drag(screen)
    meshes = {block.session_uid for block in helpers()}
    drag(screen, 5)
    assert meshes
    assert {block.session_uid for block in helpers()} == meshes
    assert_as_without_a_cache(banner)


def test_a_slow_redraw_between_two_steps_is_no_rest():
    obj = strip()
    bend = api.bend(obj, 3, tolerance=0.1)
    bpy.context.view_layer.update()
    for _ in range(4):
        drag(bend, 1)
        # After a slow redraw, the timer is due before each next step.
        handlers._rest()
    assert kept(obj)
    while handlers._rest() is not None:
        pass
    assert not helpers()
