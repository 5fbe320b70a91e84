"""Screens under what users do to them, and features in pairs."""

import bpy
import numpy as np
import pytest

import curved_screen_addon
from curved_screen_addon import api
from tests.screen.test_screen import assert_follows_formula
from tests.support.blender import add_camera, add_object, evaluated, read_image, render, run_in_new_blender
from tests.support.scene import census, reopen, triangle

pytestmark = pytest.mark.usefixtures("trees")


def add_triangle(name="Stroke", **properties):
    return add_object(name, triangle(name), **properties)


def test_500_screens():
    screens = [api.add_screen(radius=1 + number / 100, segments=8) for number in range(500)]
    for number in (0, 250, 499):
        assert_follows_formula(screens[number], 1.92, 1.08, 1 + number / 100)
    assert len({screen.object.material_slots[0].material for screen in screens}) == 500
    assert len(bpy.data.images) == 1


def test_a_thousand_cycles_leave_nothing():
    """What we remove goes at once. What the user deletes goes with Purge, as with any object."""

    def add_and_delete(add):
        bpy.data.objects.remove(add().object)
        bpy.data.orphans_purge(do_recursive=True)

    def attach_and_detach(mode):
        screen.attach(button, mode)
        screen.detach(button)

    for tree in bpy.data.node_groups:
        tree.use_fake_user = True
    screen, button, stroke = (
        api.add_screen(segments=2),
        add_triangle("Button"),
        add_triangle(parent=add_object("Parent")),
    )
    cycles = [
        lambda: add_and_delete(lambda: api.add_screen(segments=2)),
        lambda: api.bend(button).remove(),
        lambda: api.mirror_children(stroke.parent).remove(),
        lambda: attach_and_detach("BEND"),
        lambda: attach_and_detach("RIGID"),
    ]
    before = census()
    for number in range(1000):
        cycles[number % len(cycles)]()
        if number < len(cycles):
            assert census() == before
    add_and_delete(lambda: api.add_led_wall(2, 2))
    assert census() == before


def test_everything_renamed_and_reordered(tmp_path):
    obj = api.add_screen().object
    for block in (*bpy.data.node_groups, *bpy.data.materials, obj.data, obj.modifiers[0]):
        block.name = f'My "{block.name}"'
    for item in obj.modifiers[0].node_group.interface.items_tree:
        item.name += " of mine"
    obj.modifiers.new("First", "UV_WARP").show_viewport = False
    obj.modifiers.move(1, 0)
    reopen(tmp_path / "renamed.blend")
    screen, count = api.Screen(bpy.data.objects[0]), len(bpy.data.node_groups)
    screen.radius, screen.segments, screen.shading = 3, 20, "STANDARD"
    screen.keyframe("radius")
    assert_follows_formula(screen, 1.92, 1.08, 3)
    assert api.add_screen().inputs.modifier.node_group == screen.inputs.modifier.node_group
    assert len(bpy.data.node_groups) == count


@pytest.mark.parametrize("part", ["inner group", "input", "material", "UV map"])
def test_a_deleted_part_comes_back_or_is_not_missed(part, tmp_path):
    screen = api.add_screen(width=3, radius_vertical=4)
    tree, mesh = screen.inputs.modifier.node_group, screen.object.data
    if part == "inner group":
        bpy.data.node_groups.remove(bpy.data.node_groups[".Curved Screen Plan"])
    elif part == "input":
        tree.interface.remove(tree.interface.items_tree["Amount"])
        assert screen.amount == 1
    elif part == "material":
        bpy.data.materials.remove(mesh.materials[0])
        screen.use_screen_material()
    else:
        mesh.uv_layers.remove(mesh.uv_layers[0])
    reopen(tmp_path / "damaged.blend")
    assert_follows_formula(api.Screen(bpy.data.objects[0]), 3, 1.08, 2, 4)


@pytest.mark.parametrize("part", ["modifier", "node group"])
def test_without_its_modifier_a_screen_is_a_plain_mesh(part):
    screen = api.add_screen()
    if part == "modifier":
        screen.object.modifiers.clear()
    else:
        bpy.data.node_groups.remove(screen.inputs.modifier.node_group)
    with pytest.raises(api.CurvedScreenError, match="has no Curved Screen modifier"):
        screen.radius = 1
    assert np.ptp(evaluated(screen.object).points[:, 0]) == pytest.approx(1.92)
    assert_follows_formula(api.add_screen(), 1.92, 1.08, 2)


def test_a_linked_screen_and_its_override(tmp_path):
    api.add_screen(width=3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, target):
        target.objects = ["CurvedScreen"]
    [linked] = target.objects
    bpy.context.scene.collection.objects.link(linked)
    with pytest.raises(api.CurvedScreenError, match="linked from another file"):
        api.Screen(linked).radius = 1
    assert_follows_formula(api.Screen(linked), 3, 1.08, 2)
    screen = api.Screen(linked.override_create(remap_local_usages=True))
    screen.radius, screen.object.scale.x = -4, 2
    for frame, height in ((1, 1), (3, 2)):
        screen.height = height
        screen.keyframe("height", frame)
    reopen(tmp_path / "shot.blend")
    bpy.context.scene.frame_set(3)
    assert_follows_formula(api.Screen(bpy.context.scene.objects[0]), 6, 2, -4)


def test_a_screen_outlives_the_add_on_being_disabled():
    screen = api.add_screen()
    curved_screen_addon.unregister()
    try:
        screen.object.scale.x = 2
        assert_follows_formula(screen, 3.84, 1.08, 2)
    finally:
        curved_screen_addon.register()
    screen.radius = 3
    assert_follows_formula(screen, 3.84, 1.08, 3)


def test_a_saved_file_animates_and_renders_without_the_add_on(tmp_path):
    screen, parent = api.add_screen(radius=0.8), add_object("Sketch")
    screen.object.parent, screen.object.location.x = parent, 1.2
    screen.attach(add_triangle(location=(1.2, -0.05, 0.6)))
    api.mirror_children(parent)
    for frame, amount in ((1, 0), (5, 1)):
        screen.amount, parent.location.z = amount, amount / 2
        screen.keyframe("amount", frame)
        parent.keyframe_insert("location", frame=frame)
    add_camera((0, -9, 0), ortho_scale=5)
    bpy.context.scene.render.film_transparent = True
    bpy.context.scene.frame_set(5)
    expected = render(tmp_path / "expected.png", samples=1)
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "both.blend"))
    code = (
        "bpy.ops.wm.open_mainfile(filepath='both.blend', use_scripts=False)\nscene = bpy.context.scene\n"
        "scene.frame_set(5)\nscene.render.filepath = '//farm.png'\nbpy.ops.render.render(write_still=True)"
    )
    run_in_new_blender(code, tmp_path)
    farm = read_image(tmp_path / "farm.png")
    assert np.abs(farm - expected).max() < 0.01
    # Two chords of 1.49 m, at 12.8 pixels a metre, with the picture on them.
    assert farm[25, :, 3].sum() == pytest.approx(2 * 1.49 * 12.8, abs=2)
    assert farm[25, :, :3].std() > 0.05


@pytest.mark.parametrize(
    ("setting", "within", "beyond"),
    [
        ("width", 1e6, 1.01e6), ("height", 1e-4, 0.99e-4), ("radius", -1e9, -1.01e9), ("segments", 4096, 4097),
        ("resolution", (65_536, 65_536), (65_537, 1)), ("amount", 1, 1.01), ("thickness", 0, -1e-9),
    ],
)  # fmt: skip
def test_limits(setting, within, beyond):
    screen = api.add_screen(radius=0)
    setattr(screen, setting, within)
    with pytest.raises(api.CurvedScreenError, match=r"must be at (most|least)"):
        setattr(screen, setting, beyond)
    assert getattr(screen, setting) == pytest.approx(within)
    size = np.ptp(evaluated(screen.object).points, axis=0)
    assert size[::2] == pytest.approx((screen.width, screen.height), rel=1e-5)


@pytest.mark.parametrize(
    ("within", "beyond", "message"),
    [
        (lambda: api.add_led_wall(4000, 1, cabinet_pixels=(1, 1)), lambda: api.add_led_wall(4001, 1), "4,000"),
        (lambda: api.add_led_wall(1, 1000, cabinet_pixels=(1, 1)), lambda: api.add_led_wall(1, 1001), "1,000"),
        (lambda: api.add_led_wall(400, 250, cabinet_pixels=(1, 1)), lambda: api.add_led_wall(401, 250), "100,000"),
        (lambda: api.add_dome(aperture=2 * np.pi), lambda: api.add_dome(aperture=6.3), "at most 360°"),
        (lambda: sectioned(100), lambda: sectioned(101), "at most 100 sections"),
    ],
    ids=["columns", "rows", "cabinets", "aperture", "sections"],
)  # fmt: skip
def test_limits_of_shapes(within, beyond, message):
    screen = within()
    shown = evaluated(screen.object)
    front = shown.material_index == 0
    assert np.ptp(shown.uv[front], axis=0) == pytest.approx((1, 1), abs=1e-5)
    with pytest.raises(api.CurvedScreenError, match=message):
        beyond()


def sectioned(count):
    screen = api.add_screen(segments=1, resolution=(16, 16))
    for _ in range(count - 1):
        screen.add_section(width=0.1)
    return screen
