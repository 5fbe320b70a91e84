"""One render for the whole canvas."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of, set_output_format
from tests.support.blender import add_object
from tests.support.mirror import add_collection
from tests.support.stage import add_wall


@pytest.mark.parametrize(("method", "layout"), [("AUTO", "AUDIENCE"), ("VIEWS", "PACKED")])
def test_each_pixel_shows_what_the_eye_sees_through_it(method, layout, trees, tmp_path):
    """The sky's colour is its direction, so each pixel tells where its ray went."""
    scene, eye = bpy.context.scene, np.array([0.3, -2.5, 1.1])
    scene.world = bpy.data.worlds.new("Directions")
    tree = node_tree_of(scene.world)
    way, lifted = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeVectorMath")
    lifted.inputs[1].default_value = (1, 1, 1)
    tree.links.new(way.outputs["Generated"], lifted.inputs[0])
    tree.links.new(lifted.outputs[0], tree.nodes["Background"].inputs[0])
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    set_output_format(scene.render.image_settings, "OPEN_EXR")
    scene.render.image_settings.color_depth = "32"
    wall = add_wall("Wall", 6, 4, angle=40, pixels=6)
    wall.add_section("RIGHT", columns=1, gap=0.5)
    wall.object.scale.x = -1
    stage = api.add_stage([
        wall,
        add_wall("Floor", 4, 3, (0.8, -1.2, 0), (-np.pi / 2, 0, np.pi / 2), pixels=8),
        add_wall("Ceiling", 4, 2, (0, 0, 2), (np.pi / 2, 0, 0), pixels=8),
    ], layout)  # fmt: skip
    with pytest.raises(api.CurvedScreenError, match="no viewer"):
        stage.render_content(tmp_path / "content.exr")
    stage.add_viewer().location = eye
    stage.screens[0].viewer = add_object("Another")
    with pytest.raises(api.CurvedScreenError, match="another viewer"):
        stage.render_content(tmp_path / "content.exr")
    stage.screens[0].viewer = None
    bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, -1, 1))
    stage.leave_out = add_collection("Truss", bpy.context.object)
    image = stage.preview_content(stage.render_content(tmp_path / "content.exr", method=method))
    assert tuple(image.size) == stage.canvas
    rays = np.reshape(image.pixels, (*stage.canvas[::-1], 4))[::-1, :, :3] - 1
    for screen in stage.screens:
        x, y, width, height = stage.region(screen)
        ways = rays[y : y + height, x : x + width].reshape(-1, 3)
        # The canvas stays black in the wall's gap of 8 pixels.
        is_lit = (ways > -1).any(axis=1)
        assert (~is_lit).sum() == 8 * height * (screen == wall and layout == "AUDIENCE")
        # The pixel filter mixes the rays on both sides of it.
        is_lit &= np.roll(is_lit, 1) & np.roll(is_lit, -1)
        hits = screen.ray_cast(eye, ways[is_lit])
        found = (hits.picture_uv * (1, -1) + (0, 1)) * stage.canvas - (x, y)
        assert np.abs(found - np.indices((height, width)).reshape(2, -1).T[is_lit, ::-1] - 0.5).max() < 0.25
        assert screen.picture == image and screen.crop != (0, 0, 1, 1)
