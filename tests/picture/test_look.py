"""Turns, alpha and what files say of their pictures, as rendered."""

import json
import struct
from functools import cache

import bpy
import numpy as np
import pytest
from mathutils import Vector

from curved_screen_addon import api
from curved_screen_addon.blender.versions import set_output_format, strips
from tests.support.blender import add_camera, render
from tests.support.content import facing_camera, grey_of, noise, save_picture, save_video, seen
from tests.support.scene import reopen, select
from tests.support.viewer import set_sky

pytestmark = pytest.mark.usefixtures("trees")


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_picture_is_fitted_and_rays_follow(turn, tmp_path):
    screen, pixels = facing_camera(), noise(8, 16) if turn % 180 else noise(16, 8)
    screen.picture, screen.picture_turn = save_picture(tmp_path / "a.png", pixels), turn
    shown = np.rot90(pixels, -turn // 90)
    assert np.abs(seen(tmp_path) - shown).max() <= 2
    [(u, v)] = screen.ray_cast((-0.7, -1, 0.3), (0, 1, 0)).picture_uv
    assert pixels[int((1 - v) * len(pixels)), int(u * pixels.shape[1])].tolist() == shown[1, 2].tolist()


# How a viewer gets the upright picture from the stored one, for each EXIF orientation.
UPRIGHT = {1: np.array, 2: np.fliplr, 3: lambda a: a[::-1, ::-1], 4: np.flipud, 5: lambda a: a.swapaxes(0, 1),
           6: lambda a: np.rot90(a, -1), 7: lambda a: a[::-1, ::-1].swapaxes(0, 1), 8: np.rot90}  # fmt: skip


@pytest.mark.parametrize("orientation", UPRIGHT)
def test_a_photo_is_upright(orientation, tmp_path):
    blocks = np.repeat(np.arange(8) * 30, 3).reshape((4, 2, 3) if orientation > 4 else (2, 4, 3))
    path = save_picture(tmp_path / "a.jpg", blocks.repeat(16, 0).repeat(16, 1))
    exif = b"Exif\0\0II" + struct.pack("<HIHHHIHHI", 42, 8, 1, 0x0112, 3, 1, orientation, 0, 0)
    path.write_bytes(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + path.read_bytes()[2:])
    facing_camera().picture = path
    assert np.abs(seen(tmp_path, (8, 4))[::2, ::2] - UPRIGHT[orientation](blocks)).max() <= 4


@pytest.mark.parametrize(
    ("opacity", "use_alpha", "expected"),
    [(1, False, (0.4, 0)), (0.5, False, (0.2, 0.5)), (0.5, True, (0.2, 0.8))],
)
def test_the_scene_shows_through_display_and_body(opacity, use_alpha, expected, tmp_path):
    screen = facing_camera()
    set_sky((0, 1, 0))
    screen.picture = save_picture(tmp_path / "a.png", np.tile((255, 0, 0, 102), (8, 16, 1)))
    screen.opacity, screen.use_alpha = opacity, use_alpha
    select(screen.object)
    bpy.ops.object.duplicate()
    bpy.data.objects.remove(screen.object)
    bpy.data.orphans_purge(do_recursive=True)
    assert render(tmp_path / "a.exr", (16, 8), 32)[..., :2].mean(axis=(0, 1)) == pytest.approx(
        expected, abs=0.02
    )


def test_an_animated_wall_keeps_one_number_on_each_cabinet(tmp_path):
    facing_camera().object.hide_render = True
    wall = api.add_led_wall(2, 1, (1, 1), (32, 32), 0)
    for frame, wall.columns in ((3, 4), (1, 2)):
        wall.keyframe("columns", frame)
    whole = np.reshape(wall.picture.pixels, (32, 128, 4))[::-1, :, :3] * 255
    assert np.abs(seen(tmp_path, (64, 32)) - whole[:, :64]).mean() < 1


def test_an_edit_after_a_full_copy_stays_in_its_scene():
    first = api.add_screen(segments=2)
    bpy.context.view_layer.update()
    bpy.ops.scene.new(type="FULL_COPY")
    [copy] = bpy.context.scene.objects
    copy.material_slots[0].material.node_tree.nodes["Shading"].inputs["Roughness"].default_value = 1
    bpy.context.view_layer.update()
    assert (first.roughness, api.Screen(copy).roughness) == pytest.approx((0.4, 1))
    assert first.picture == api.Screen(copy).picture


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="Blender can't write ProRes")
def test_a_deep_anamorphic_video_with_alpha(tmp_path):
    scene = bpy.data.scenes.new("Video")
    strips(scene).new_image(
        "Veil", str(save_picture(tmp_path / "a.png", np.tile((200, 120, 60, 128), (16, 24, 1)))), 1, 1
    )
    scene.frame_end, scene.view_settings.view_transform, output = 1, "Standard", scene.render
    output.resolution_x, output.resolution_y, output.pixel_aspect_x, output.pixel_aspect_y = 24, 16, 4, 3
    set_output_format(output.image_settings, "FFMPEG")
    output.ffmpeg.format, output.ffmpeg.codec, output.ffmpeg.ffmpeg_prores_profile = (
        "QUICKTIME",
        "PRORES",
        "4444",
    )
    output.image_settings.color_mode, output.filepath = "RGBA", str(tmp_path / "a.mov")
    bpy.ops.render.render(animation=True, scene=scene.name)
    screen = facing_camera()
    screen.picture, screen.fit = tmp_path / "a.png", "STRETCH"
    expected = seen(tmp_path)
    screen.picture, screen.fit = tmp_path / "a.mov", "FIT"
    assert np.abs(seen(tmp_path) - expected).max() <= 6


def test_a_full_copy_outlives_the_test_picture_that_saving_replaces(tmp_path):
    api.add_screen().object.scale.x = 1.5
    bpy.context.view_layer.update()
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.evaluated_depsgraph_get()
    reopen(tmp_path / "copied.blend")
    bpy.context.view_layer.update()
    screens = [api.Screen(obj) for obj in bpy.data.objects]
    assert [screen.picture.size[0] / screen.picture.size[1] for screen in screens] == pytest.approx(
        [8 / 3] * 2, 0.01
    )


@pytest.mark.parametrize(("container", "suffix"), [("MKV", "mkv"), ("MPEG4", "mp4")])
@pytest.mark.parametrize("pixel", [(4, 3), (1, 1), (1, 2)])
def test_a_video_has_its_true_aspect(container, suffix, pixel, tmp_path):
    scene = bpy.data.scenes.new("Video")
    strips(scene).new_image("Noise", str(save_picture(tmp_path / "a.png", np.full((16, 24, 3), 99))), 1, 1)
    scene.frame_end, output = 1, scene.render
    output.resolution_x, output.resolution_y, (output.pixel_aspect_x, output.pixel_aspect_y) = 288, 16, pixel
    set_output_format(output.image_settings, "FFMPEG")
    output.ffmpeg.format, output.ffmpeg.codec, output.filepath = (
        container,
        "H264",
        str(tmp_path / f"a.{suffix}"),
    )
    bpy.ops.render.render(animation=True, scene=scene.name)
    screen = api.add_screen(segments=1)
    screen.picture = output.filepath
    screen.match_aspect()
    assert screen.width / screen.height == pytest.approx(18 * pixel[0] / pixel[1], rel=1e-4)
    if suffix == "mp4":
        data = bytearray((tmp_path / "a.mp4").read_bytes())
        struct.pack_into(">5i", data, data.index(b"tkhd") + 44, 0, 65536, 0, -65536, 0)
        (tmp_path / "turned.mp4").write_bytes(data)
        screen.picture = tmp_path / "turned.mp4"
        screen.match_aspect()
        assert screen.height / screen.width == pytest.approx(18 * pixel[0] / pixel[1], rel=1e-4)


def test_glass_glows_as_unlit_does_under_a_reflection(tmp_path):
    screen = facing_camera()
    screen.picture = save_picture(tmp_path / "a.png", noise(16, 8))
    screen.update({"brightness": 0.5, "color": (1, 0.5, 1), "picture_turn": 180, "roughness": 0})
    set_sky((0, 2, 0))
    unlit = render(tmp_path / "a.exr", (16, 8), 1)
    screen.shading = "GLASS"
    # Seen straight on, glass reflects ((1.5 - 1) / (1.5 + 1))² of the light.
    assert np.abs(render(tmp_path / "a.exr", (16, 8), 1) - unlit - (0, 0.08, 0, 0)).max() < 0.005


def test_a_rigs_picture_can_run_on_behind_its_gaps(tmp_path):
    screen, pixels = facing_camera(thickness=0), noise(16, 8)
    screen.width = 0.5
    for side, width, gap in (("LEFT", 0.5, 0.25), ("RIGHT", 0.625, 0.125)):
        screen.add_section(side, width, gap=gap)
    screen.picture, screen.behind_bezels = save_picture(tmp_path / "a.png", pixels), True
    pixels[:, [4, 5, 10]] = 0
    assert np.abs(seen(tmp_path) - pixels).max() <= 2
    hits = screen.ray_cast([(-0.7, -1, 0), (0.1, -1, 0), (0.9, -1, 0.25)], (0, 1, 0))
    assert hits.picture_uv == pytest.approx(np.array([(0.15, 0.5), (0.55, 0.5), (0.95, 0.75)]))
    screen.match_aspect()
    assert screen.height == pytest.approx(1)


def test_a_dome_plays_a_panorama_and_shows_it_from_outside(tmp_path):
    dome = api.add_dome(4, np.radians(270), resolution=64)
    u, v = np.meshgrid((np.arange(64) + 0.5) / 64, 1 - (np.arange(32) + 0.5) / 32)
    dome.picture = save_picture(tmp_path / "a.png", np.dstack([u, v, u * 0]) * 255)
    dome.picture.colorspace_settings.name = "Non-Color"
    dome.match_projection()
    assert dome.projection == "EQUIRECTANGULAR"
    places = {(0, 1, 0): (0.5, 0.5), (1, 0, 0): (0.75, 0.5), (-1, 1, 2**0.5): (0.375, 0.75)}
    assert dome.ray_cast((0, 0, 0), list(places)).picture_uv == pytest.approx(np.array(list(places.values())))
    for start, (way, place) in zip((0, -3, 0), places.items(), strict=True):
        looking = Vector(way) * (-1 if start else 1)
        add_camera(looking * start, looking.to_track_quat("-Z", "Y").to_euler(), 0.01)
        assert render(tmp_path / "a.exr", (4, 4), 1)[0, 0, :2] == pytest.approx(place, abs=0.006)
    with pytest.raises(api.CurvedScreenError, match="not a dome"):
        api.add_screen(segments=1).projection = "EQUIRECTANGULAR"


def test_glass_and_a_bezel_go_out_as_gltf(tmp_path):
    screen = api.add_screen(1, 0.5, 0, segments=1, shading="GLASS", resolution=(16, 8))
    screen.update({"bezel": 0.01, "roughness": 0.125})
    screen.picture = save_picture(tmp_path / "a.png", noise(16, 8))
    data = screen.export(tmp_path / "a.glb").read_bytes()
    gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    [glass] = [each for each in gltf["materials"] if "emissiveTexture" in each]
    expected = {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.125}
    assert glass["pbrMetallicRoughness"] == expected and "extensions" not in glass
    parts = [gltf["accessors"][each["attributes"]["POSITION"]] for each in gltf["meshes"][0]["primitives"]]
    assert [each["max"][0] for each in parts] == pytest.approx([0.5, 0.51])


def test_a_video_plays_on_a_rolled_sheet(tmp_path):
    facing_camera().object.hide_render = True
    bpy.ops.mesh.primitive_plane_add(rotation=(np.pi / 2, 0, 0))
    bpy.ops.object.transform_apply()
    api.bend(bpy.context.object, radius=-0.1, limits=(0.3, np.inf), roll_gap=0.008)
    screen = api.make_screen(bpy.context.object)
    screen.picture, screen.fit = save_video(tmp_path / "a.mp4", 3), "STRETCH"
    bpy.context.scene.frame_set(3)
    # The roll begins at x = 0.3, and the sheet ends at 0.4.
    assert seen(tmp_path, (32, 8))[4, [2, 21, 24], 0] == pytest.approx([grey_of(3), grey_of(3), 0], abs=2)


def test_the_fit_has_few_paths_for_blenders_gltf_exporter_to_walk():
    """It takes about a second for a thousand."""

    @cache
    def visits(node):
        return 1 + sum(visits(link.from_node) for socket in node.inputs for link in socket.links)

    fit = api.add_screen(segments=1).object.active_material.node_tree.nodes["Fit"].node_tree
    assert visits(next(node for node in fit.nodes if node.type == "GROUP_OUTPUT")) < 1600
