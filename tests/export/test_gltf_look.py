"""A screen or a sketch in glTF looks and moves as it does in Blender."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.baked import show_sources
from curved_screen_addon.blender.versions import set_output_format, strips
from tests.export.test_export import glb, state
from tests.support import tilt
from tests.support.bend import farthest, panel
from tests.support.blender import read_image
from tests.support.content import noise, save_picture
from tests.support.scene import corners, select

pytestmark = pytest.mark.usefixtures("trees")


def rgba(path):
    glb(path)
    return np.rint(read_image(path.with_suffix(".png")) * 255)


@pytest.mark.parametrize("way", ["ours", "baked", "live"])
def test_gltf_has_the_curve_the_alpha_the_attachments_and_the_motion(tmp_path, way, gltf_hooks):
    screen, scene = api.add_screen(width=2, height=1, radius=1, segments=8), bpy.context.scene
    image = bpy.data.images.new("Soft", 4, 4, alpha=True)
    image.pixels = [0.8, 0.4, 0.2, 0.6] * 16
    image.save(filepath=str(tmp_path / "soft.png"))
    screen.picture, screen.use_alpha, screen.opacity, screen.corner_radius = (
        tmp_path / "soft.png",
        True,
        0.5,
        0.1,
    )
    screen.attach(panel("Badge", 0.2, 0.1, location=(0.5, -0.02, 0)))
    screen.attach(panel("Knob", 0.1, 0.1, location=(-0.8, -0.02, 0)), "RIGID")
    scene.frame_end = 5
    for frame, screen.amount in ((1, 0), (5, 1)):
        screen.keyframe("amount", frame)
    scene.frame_set(5)
    wanted, before, path = corners()[:, :3], state(), tmp_path / "a.glb"
    if way == "baked":
        api.bake(screen.object, replace=True)
    screen.export(path) if way == "ours" else bpy.ops.export_scene.gltf(filepath=str(path))
    assert way == "baked" or state() == before
    description = glb(path)[0]
    display = next(each for each in description["materials"] if "Display" in each["name"])
    assert {each["name"] for each in description["nodes"]} == {"Badge", "CurvedScreen", "Knob"}
    assert (display["alphaMode"], display["pbrMetallicRoughness"]["baseColorFactor"][3]) == ("BLEND", 0.5)
    assert "KHR_materials_unlit" in display["extensions"]
    assert rgba(path)[1, 4] == pytest.approx((204, 102, 51, 153), abs=2) and rgba(path)[1, 0, 3] == 0
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    bpy.context.scene.frame_set(5)
    assert farthest(corners()[:, :3], wanted) < 0.002
    bpy.context.scene.frame_set(1)
    assert np.ptp(corners()[:, 1]) < 0.1


def test_a_converted_screen_keeps_its_fitted_picture(tmp_path, gltf_hooks):
    screen, pixels = api.add_screen(width=2, height=1, segments=2), noise(8, 8)
    screen.picture, screen.fit = save_picture(tmp_path / "p.png", pixels), "FILL"
    select(screen.object)
    bpy.ops.object.convert(target="MESH")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    assert np.array_equal(glb(tmp_path / "a.glb")[1], pixels[2:6])


def test_a_bright_display_glows(tmp_path):
    screen = api.add_screen(segments=2)
    screen.picture, screen.color, screen.brightness = None, (1, 0.5, 0), 3
    material = glb(screen.export(tmp_path / "a.glb"))[0]["materials"][0]
    assert material["emissiveFactor"] == pytest.approx([1, 0.5, 0])
    assert material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] == pytest.approx(3)


def test_glass_glows_under_its_reflections(tmp_path):
    screen = api.add_screen(segments=2, resolution=(16, 8))
    screen.shading, screen.roughness = "GLASS", 0.25
    material = glb(screen.export(tmp_path / "a.glb"))[0]["materials"][0]
    surface = material["pbrMetallicRoughness"]
    assert "emissiveTexture" in material and material["emissiveFactor"] == [1, 1, 1]
    assert surface == {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0.25}


def test_a_baked_glow_has_its_soft_edge(tmp_path):
    sketch = api.import_tilt(tilt.write(tmp_path, [tilt.Stroke(brush=tilt.LIGHT)]))
    api.bake(sketch, replace=True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    description = glb(tmp_path / "a.glb")[0]
    [part] = description["meshes"][0]["primitives"]
    assert "COLOR_0" in part["attributes"] and description["materials"][0]["alphaMode"] == "BLEND"
    assert rgba(tmp_path / "a.glb")[0, [0, 32, 63], 3].tolist() == [0, 255, 0]


def test_a_turned_see_through_picture_arrives(tmp_path):
    screen, pixels = api.add_screen(width=1, height=2, segments=2), noise(8, 4)
    screen.picture, screen.picture_turn, screen.opacity = save_picture(tmp_path / "p.png", pixels), 90, 0.5
    description, picture = glb(screen.export(tmp_path / "a.glb"))
    assert np.array_equal(picture, np.rot90(pixels, -1))
    assert description["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.5


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="Blender writes ProRes from 4.5")
def test_a_deep_video_keeps_its_colours_under_alpha(tmp_path):
    scene, frame = bpy.data.scenes.new("Video"), np.full((16, 32, 4), (204, 102, 51, 100))
    strips(scene).new_image("Frame", str(save_picture(tmp_path / "frame.png", frame)), 1, 1)
    scene.frame_end, scene.view_settings.view_transform, output = 1, "Standard", scene.render
    output.resolution_x, output.resolution_y, output.filepath = 32, 16, str(tmp_path / "clip.mov")
    set_output_format(output.image_settings, "FFMPEG")
    output.ffmpeg.format, output.ffmpeg.codec, output.ffmpeg.ffmpeg_prores_profile = (
        "QUICKTIME",
        "PRORES",
        "4444",
    )
    output.image_settings.color_mode = "RGBA"
    bpy.ops.render.render(animation=True, scene=scene.name)
    screen = api.add_screen(width=2, height=1, segments=2)
    screen.picture, screen.use_alpha = tmp_path / "clip.mov", True
    assert rgba(screen.export(tmp_path / "a.glb")) == pytest.approx(frame, abs=4)


def test_blenders_exporter_takes_either_the_source_or_its_bake(tmp_path, gltf_hooks):
    screen = api.add_screen(segments=2)

    def names():
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
        return [node["name"] for node in glb(tmp_path / "a.glb")[0]["nodes"]]

    screen.picture = None
    api.bake(screen.object)
    assert names() == ["CurvedScreen Baked"]
    show_sources(screen.object)
    assert names() == ["CurvedScreen"]


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have slots from 4.4")
def test_a_screen_that_moves_and_unrolls_is_one_clip(tmp_path):
    screen, bpy.context.scene.frame_end = api.add_screen(segments=2), 3
    for frame, screen.amount, screen.object.location.x in ((1, 0, 0), (3, 1, 1)):
        screen.keyframe("amount", frame)
        screen.object.keyframe_insert("location", frame=frame)
    screen.picture = None
    api.bake(screen.object, replace=True)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    [clip] = glb(tmp_path / "a.glb")[0]["animations"]
    assert {each["target"]["path"] for each in clip["channels"]} >= {"translation", "weights"}
