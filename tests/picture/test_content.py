import bpy
import numpy as np
import pytest

import curved_screen_addon
from curved_screen_addon import api
from curved_screen_addon.picture.display import find_display
from curved_screen_addon.picture.operators import color_changer
from tests.support.blender import add_object, read_image, render, run_in_new_blender
from tests.support.content import facing_camera, noise, save_picture, seen

pytestmark = pytest.mark.usefixtures("trees")

SQUARE = noise(8, 8)
BAR = np.zeros((8, 4, 3))


def close(first, second, within=2):
    return first.shape == second.shape and np.abs(first - second).max() <= within


@pytest.fixture
def screen(tmp_path):
    screen = facing_camera()
    screen.picture = save_picture(tmp_path / "square.png", SQUARE)
    return screen


def test_one_click_brings_back_the_pictures_own_values(screen, tmp_path):
    scene, pixels = bpy.context.scene, noise(16, 8)
    screen.picture = save_picture(tmp_path / "noise.png", pixels)
    scene.view_settings.view_transform, scene.view_settings.exposure = "AgX", 0.5
    assert color_changer(scene) == "AgX"
    assert not close(seen(tmp_path), pixels, 20)
    bpy.ops.curved_screen.use_true_colors()
    assert color_changer(scene) is None
    assert close(seen(tmp_path), pixels)
    scene.view_settings.gamma = 2
    assert color_changer(scene) == "Gamma"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, np.hstack([BAR, SQUARE, BAR])),
        ({"fit": "fill"}, SQUARE[2:6]),
        ({"fit": "STRETCH"}, SQUARE),
        ({"crop": (0.25, 0.375, 0.75, 0.875)}, np.pad(SQUARE[1:5, 2:6], ((0, 0), (2, 2), (0, 0)))),
        ({"crop": (0, 0, 1, 0.25)}, np.pad(SQUARE[6:], ((1, 1), (0, 0), (0, 0)))),
        ({"tiling": (2, 1)}, np.hstack([SQUARE, SQUARE])),
        ({"fit": "STRETCH", "offset": (0.25, 0.125)}, np.roll(SQUARE, (1, -2), (0, 1))),
        ({"fit": "STRETCH", "tiling": (-1, 1)}, SQUARE[:, ::-1]),
    ],
)
def test_the_render_and_ray_casts_show_the_fitted_picture(screen, tmp_path, settings, expected):
    for name, value in settings.items():
        setattr(screen, name, value)
    height, width = expected.shape[:2]
    bpy.context.scene.render.pixel_aspect_x = 2 * height / width
    assert close(seen(tmp_path, (width, height)), expected)
    z, x = np.meshgrid(
        0.5 - (np.arange(height) + 0.5) / height, (2 * np.arange(width) + 1) / width - 1, indexing="ij"
    )
    uv = screen.ray_cast(np.stack([x, np.full_like(x, -1), z], axis=-1).reshape(-1, 3), (0, 1, 0)).picture_uv
    assert np.array_equal(np.isnan(uv).all(axis=1), ~expected.any(axis=-1).ravel())
    column, row = (uv[~np.isnan(uv[:, 0])] * 8).astype(int).T
    assert np.array_equal(SQUARE[7 - row, column], expected[expected.any(axis=-1)])


def test_a_miss_stays_a_miss_and_the_far_edge_does_not_wrap(screen):
    screen.fit, screen.tiling = "STRETCH", (2, 2)
    placed = screen.picture_uv([(np.nan, np.nan), (1, 1), (0, 0)])
    assert np.isnan(placed[0]).all()
    assert placed[1:] == pytest.approx(np.array([(1, 1), (0, 0)]))


def test_nothing_beyond_the_crop_bleeds_in(screen, tmp_path):
    pixels = np.full((4, 4, 3), (255, 0, 0))
    pixels[1:3, 1:3] = (0, 255, 0)
    screen.picture = save_picture(tmp_path / "framed.png", pixels)
    screen.fit, screen.crop = "STRETCH", (0.25, 0.25, 0.75, 0.75)
    assert close(seen(tmp_path), np.full((8, 16, 3), (0, 255, 0)))


def test_real_pixels_are_the_screens_own_and_keep_its_light(screen, tmp_path):
    screen.fit, screen.resolution, screen.show_pixels, screen.pixel_gap = "STRETCH", (8, 8), True, 0
    assert close(seen(tmp_path, (64, 32)), SQUARE.repeat(4, axis=0).repeat(8, axis=1))
    screen.picture, screen.resolution, screen.pixel_gap = None, (2, 1), 0.5
    light = render(tmp_path / "dots.exr", (16, 8), 1)[..., 0]
    assert np.array_equal(light > 0, np.tile(np.pad(np.ones((4, 4), bool), 2), 2))
    assert light.mean() == pytest.approx(1, abs=1e-3)


def test_color_tints_and_transparency_is_black(screen, tmp_path):
    screen.picture = save_picture(tmp_path / "half.png", [[(255, 255, 255, 255), (255, 255, 255, 0)]])
    screen.color, screen.brightness = (0.5, 0.25, 1), 2
    left, right = render(tmp_path / "tint.exr", (8, 4), 1)[0, ::7, :3]
    assert [*left, *right] == pytest.approx([1, 0.5, 2, 0, 0, 0], abs=0.02)


def test_standard_needs_light_and_keeps_the_picture(screen, tmp_path):
    image = screen.picture
    screen.shading, screen.fit, screen.roughness = "standard", "STRETCH", 1
    assert (screen.picture, screen.shading) == (image, "STANDARD")
    assert not seen(tmp_path).any()
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"), rotation_euler=(np.pi / 2, 0, 0)).data.energy = np.pi
    bpy.context.scene.render.pixel_aspect_x = 2
    assert np.corrcoef(seen(tmp_path, (8, 8), 4).ravel(), SQUARE.ravel())[0, 1] > 0.95


@pytest.mark.parametrize("thickness", [0, 0.05])
def test_the_picture_is_on_the_front_alone(screen, tmp_path, thickness):
    screen.thickness, screen.fit = thickness, "FILL"
    screen.object.scale.x = -1
    assert close(seen(tmp_path, (8, 4)), SQUARE[2:6, ::-1])
    screen.object.rotation_euler.z = np.pi
    assert not seen(tmp_path).any()


def test_a_saved_file_keeps_its_test_picture_and_fits_without_the_add_on(screen, tmp_path):
    api.add_screen().object.location.x = 10
    seen(tmp_path)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    code = f"""
bpy.ops.wm.open_mainfile(filepath={bpy.data.filepath!r})
node = bpy.data.objects["CurvedScreen.001"].material_slots[0].material.node_tree.nodes.active
print("Solid view shows", tuple(node.image.size), max(node.image.pixels[:400]))
bpy.data.objects["CurvedScreen"].scale.x = 0.5
bpy.ops.render.render(write_still=True)
"""
    assert "Solid view shows (1920, 1080) 1.0" in run_in_new_blender(code, tmp_path)
    assert close(read_image(tmp_path / "seen.png")[..., :3] * 255, np.hstack([BAR, SQUARE, BAR]))


@pytest.mark.parametrize("how", ["new", "duplicate", "linked", "copy"])
def test_two_screens_share_no_settings(screen, how):
    obj, material = screen.object, screen.object.material_slots[0].material
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    if how in ("duplicate", "linked"):
        bpy.ops.object.duplicate(linked=how == "linked")
        bpy.context.view_layer.update()
        other = api.Screen(bpy.context.object)
        assert other.object.material_slots[0].material != material
        assert other.picture == screen.picture
    else:
        other = api.add_screen() if how == "new" else api.Screen(obj.copy())
    other.color, other.picture, other.tiling = (1, 0, 0), None, (3, 3)
    assert (screen.color, screen.tiling, screen.picture.name) == ((1, 1, 1), (1, 1), "square.png")
    assert obj.material_slots[0].material == material


def test_a_material_shared_on_purpose_stays_shared(screen):
    other = api.add_screen()
    other.object.material_slots[0].material = screen.object.material_slots[0].material
    add_object("Anything")
    bpy.context.view_layer.update()
    other.fit = "FILL"
    assert screen.fit == "FILL"


def test_the_users_own_material_is_left_alone(screen, tmp_path):
    mine = screen.object.material_slots[0].material = bpy.data.materials.new("Mine")
    with pytest.raises(api.CurvedScreenError, match='your own material "Mine"'):
        screen.picture = tmp_path / "square.png"
    copy = screen.object.copy()
    bpy.context.scene.collection.objects.link(copy)
    assert screen.ray_cast((0.5, -1, 0), (0, 1, 0)).picture_uv[0] == pytest.approx((0.75, 0.5))
    assert copy.material_slots[0].material == mine
    screen.use_screen_material()
    assert screen.picture.name.startswith("Test Picture")
    assert copy.material_slots[0].material == mine


@pytest.mark.parametrize("damage", ["slots", "nodes", "group"])
def test_a_damaged_material_can_be_replaced(screen, tmp_path, damage):
    display = find_display(screen.object)
    {
        "slots": screen.object.data.materials.clear,
        "nodes": display.material.node_tree.nodes.clear,
        "group": lambda: bpy.data.node_groups.remove(display.fit.node_tree),
    }[damage]()
    screen.use_screen_material()
    screen.picture, screen.fit = tmp_path / "square.png", "FILL"
    assert close(seen(tmp_path, (8, 4)), SQUARE[2:6])


def test_an_image_chosen_in_the_node_editor_is_fitted_too(screen, tmp_path):
    screen.picture = None
    display = find_display(screen.object)
    for block in (display.material, display.fit, display.fit.node_tree, display.texture):
        block.name = "Renamed"
    bpy.context.view_layer.update()
    display.texture.image = bpy.data.images.load(str(tmp_path / "square.png"))
    bpy.context.view_layer.update()
    assert close(seen(tmp_path), np.hstack([BAR, SQUARE, BAR]))


def test_match_aspect(screen):
    screen.object.scale, screen.crop = (2, 1, 0.5), (0, 0, 1, 0.25)
    screen.match_aspect()
    assert (*screen.size, *screen.resolution) == pytest.approx((4, 1, 1920, 480))
    wall = api.add_led_wall(columns=8, rows=1, cabinet_pixels=(8, 8))
    with pytest.raises(api.CurvedScreenError, match="no picture to match"):
        wall.match_aspect()
    wall.picture = screen.picture
    wall.match_aspect()
    assert wall.rows == 8


def test_settings_take_keyframes_that_a_duplicate_does_not_share(screen):
    def key(view, frame, offset):
        view.offset = offset
        view.keyframe("offset", frame)

    key(screen, 1, (0, 0))
    key(screen, 3, (1, 0.5))
    other = api.Screen(screen.object.copy())
    bpy.context.scene.collection.objects.link(other.object)
    key(other, 2, (7, 7))
    bpy.context.scene.frame_set(2)
    assert (*screen.offset, *other.offset) == pytest.approx((0.5, 0.25, 7, 7))


def test_bad_values_change_nothing(screen):
    bad = {
        "shading": "Glossy", "fit": 3, "color": (1, 0), "metallic": 2, "roughness": np.nan, "tiling": (2, np.inf),
        "offset": "12", "crop": (0.5, 0, 0.5, 1), "show_pixels": "yes", "video_start": 1.5, "picture": 7,
    }  # fmt: skip
    before = {name: getattr(screen, name) for name in bad}
    for name, value in bad.items():
        with pytest.raises(api.CurvedScreenError):
            setattr(screen, name, value)
    assert {name: getattr(screen, name) for name in bad} == before


def test_nothing_is_left_over(screen):
    screen.show_test_picture()
    assert [image.name for image in bpy.data.images] == ["Test Picture 1920x1080"]
    bpy.data.objects.remove(screen.object)
    bpy.data.orphans_purge(do_recursive=True)
    assert not [*bpy.data.images, *bpy.data.materials]


def test_settings_work_with_the_add_on_disabled(screen):
    curved_screen_addon.unregister()
    try:
        api.Screen(screen.object.copy()).fit = "FILL"
        assert screen.fit == "FIT"
    finally:
        curved_screen_addon.register()
