"""The rendered content: where things land in it, and its colours."""

import math

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.versions import compositor_slots, node_tree_of, set_output_format, strips
from curved_screen_addon.core.camera_split import plan_views
from tests.support.blender import add_camera, add_object, read_image, render, run_in_new_blender
from tests.support.viewer import (
    SCREEN_TREES,
    SEATS,
    add_markers,
    glowing,
    marker_error,
    seated,
    set_sky,
    smooth,
    snapshot,
    use_cycles,
)

pytestmark = pytest.mark.usefixtures("trees")
TREES = SCREEN_TREES
both_methods = pytest.mark.parametrize("method", ["AUTO", "VIEWS"])


@pytest.mark.parametrize("name", SEATS)
def test_markers_land_on_their_pixels_and_the_scene_is_unchanged(name, tmp_path):
    screen = seated(name)
    add_markers(screen)
    use_cycles(8)
    assert screen.picture
    before = snapshot()
    for method in ("AUTO", "VIEWS"):
        picture = read_image(screen.render_content(tmp_path / "content.exr", method=method))
        assert picture.shape[1::-1] == screen.resolution
        assert marker_error(picture) < 0.15
        assert snapshot() == before


@pytest.mark.parametrize(("degrees", "count"), [(40, 1), (110, 1), (170, 2), (270, 3), (360, 4)])
def test_views_are_as_few_as_the_angle_needs(degrees, count):
    screen = smooth(math.radians(degrees) * 4, 2, 4)
    assert len(plan_views(screen.surface(), np.array([0, -4, 0]))) == count


def sky_of_directions():
    """Its colour is the direction, moved into 0..1."""
    tree = node_tree_of(set_sky((0, 0, 0)))
    bpy.context.scene.world.cycles.sampling_method = "NONE"
    mapping = tree.nodes.new("ShaderNodeMapping")
    mapping.inputs["Location"].default_value = mapping.inputs["Scale"].default_value = (0.5, 0.5, 0.5)
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], tree.nodes["Background"].inputs[0])


@both_methods
@pytest.mark.parametrize("name", ["sphere", "close", "triple"])
def test_every_pixel_looks_the_right_way_up_to_the_rim_and_across_seams(name, method, tmp_path):
    if name == "triple":
        screen = seated(name)
    else:
        screen = smooth(6.2, 3, 1, radius_vertical=1) if name == "sphere" else smooth(6, 2, 0)
        screen.viewer = add_object("Eye", location=(0.1, -0.9, 0.1) if name == "sphere" else (1, -0.5, 0))
    sky_of_directions()
    use_cycles(4)
    picture = read_image(screen.render_content(tmp_path / "sky.exr", method=method))[::-1]
    y, x = np.indices(picture.shape[:2]) + 0.5
    rays = screen.point_at(np.stack([x.ravel() / 192, y.ravel() / 64], axis=1)) - screen.viewer.location
    expected = (rays / np.linalg.norm(rays, axis=1, keepdims=True)).reshape(64, 192, 3) / 2 + 0.5
    assert abs(picture[..., :3] - expected).max() < 0.025
    assert abs(picture[..., :3] - expected).mean() < 0.002
    assert abs(picture[..., 3] - 1).max() < 1e-5


def test_views_keep_stripes_of_two_pixels(tmp_path):
    screen = seated("concave")
    eye, mesh = np.array(screen.viewer.location), bpy.data.meshes.new("Stripes")
    uv = [((x + dx) / 192, v) for x in range(0, 192, 4) for dx, v in ((0, 0), (2, 0), (2, 1), (0, 1))]
    mesh.from_pydata((2 * screen.point_at(uv) - eye).tolist(), [], np.arange(192).reshape(-1, 4).tolist())
    mesh.materials.append(glowing())
    add_object("Stripes", mesh)
    use_cycles(8)
    row = read_image(screen.render_content(tmp_path / "a.exr", method="VIEWS"))[16:48, :, 1].mean(axis=0)
    assert (row.reshape(-1, 4) @ (0.5, 0.5, -0.5, -0.5)).min() > 0.6


@both_methods
@pytest.mark.parametrize("suffix", [".png", ".exr"])
def test_colour_and_alpha_are_those_of_a_normal_render(method, suffix, tmp_path):
    screen = smooth(6, 2, 0)
    screen.viewer = camera = add_camera((0, -6, 0))
    camera.data.lens = 36
    bpy.ops.mesh.primitive_plane_add(size=3, location=(0, 2, 0), rotation=(math.pi / 2, 0, 0))
    material = glowing((0.2, 3, 0.01))
    tree = material.node_tree
    mix = tree.nodes.new("ShaderNodeMixShader")
    tree.links.new(tree.nodes["Emission"].outputs[0], mix.inputs[1])
    tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    bpy.context.object.data.materials.append(material)
    scene = use_cycles(1)
    scene.render.film_transparent, scene.view_settings.exposure, scene.cycles.transparent_max_bounces = (
        True,
        -1,
        2,
    )
    content = read_image(screen.render_content(tmp_path / f"content{suffix}", method=method))
    screen.object.hide_render = True
    plain = render(tmp_path / f"plain{suffix}", (192, 64), 1)
    assert plain[32, 96, 3] == pytest.approx(0.5, abs=0.01)
    for column in (5, 96):
        np.testing.assert_allclose(content[32, column], plain[32, column], atol=0.005)


@both_methods
def test_the_viewer_sees_the_same_on_the_screen_as_in_the_scene(method, tmp_path):
    screen = seated("corner")
    screen.resolution = (384, 128)
    camera = screen.add_viewer()
    bpy.context.scene.camera = camera
    sky_of_directions()
    middle, balls = screen.point_at([(0.3, 0.5), (0.66, 0.4), (0.85, 0.6)]), []
    for point, depth, color in zip(middle, (1.3, 0.8, 1.1), np.identity(3), strict=True):
        place = camera.location[:] + (point - camera.location) * depth
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.35, location=place)
        balls.append(bpy.context.object)
        balls[-1].data.materials.append(glowing(color))
    scene = use_cycles(4)
    scene.render.filepath, scene.view_settings.view_transform = f"{tmp_path}/", "Standard"
    screen.fit, screen.offset = "FIT", (0.2, 0)
    screen.render_content(method=method)
    screen.preview_content()
    screen.object.hide_render = True
    direct = render(tmp_path / "direct.exr", (128, 72), 16)
    screen.object.hide_render, scene.render.film_transparent = False, True
    for ball in balls:
        ball.hide_render = True
    played = render(tmp_path / "played.exr", (128, 72), 16)
    shown = played[..., 3] > 0.999
    assert shown.sum() > 2000
    assert all((abs(direct[shown][:, :3] - color).max(axis=1) < 0.01).sum() > 50 for color in np.identity(3))
    errors = abs(played - direct)[shown]
    assert errors.mean() < 0.006
    assert (errors.max(axis=1) > 0.1).mean() < 0.04


@both_methods
def test_only_the_virtual_scene_is_in_the_content(method, tmp_path):
    screen, scene = seated("convex"), use_cycles(4)
    add_markers(screen)
    eye = screen.viewer.location.copy()

    def cube(*collections, location=(0, -2, 0)):
        bpy.ops.mesh.primitive_cube_add(location=location)
        obj = bpy.context.object
        obj.data.materials.append(glowing())
        for collection in collections:
            collection.objects.link(obj)
            scene.collection.objects.unlink(obj)
        return obj

    stage, street, excluded = (bpy.data.collections.new(name) for name in ("Stage", "Street", "Excluded"))
    scene.collection.children.link(stage)
    stage.children.link(street)
    stage.children.link(excluded)
    cube(street), cube(excluded)
    bpy.context.view_layer.layer_collection.children["Stage"].children["Excluded"].exclude = True
    screen.leave_out, screen.viewer = street, cube(stage, location=eye)
    screen.attach(cube(), mode="RIGID")
    twin = smooth(6, 2, 0)
    twin.object.location.y, twin.viewer = -3, screen.viewer
    screen.viewer.hide_viewport = screen.object.hide_viewport = True
    scene.timeline_markers.new("Cut", frame=1).camera = add_camera((0, 50, 0))
    scene.render.use_border, scene.render.border_max_x, scene.render.resolution_percentage = True, 0.5, 25
    picture = read_image(screen.render_content(tmp_path / "a.exr", method=method))
    assert marker_error(picture) < 0.25
    assert picture[..., 1].sum() == pytest.approx(7 * 16, rel=0.05)


@both_methods
def test_the_compositor_works_on_the_content(method, tmp_path):
    screen, scene = seated("convex"), use_cycles(1)
    set_sky((0.1, 0.2, 0.3))
    add_camera((0, -1, 0))
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        tree, end = scene.node_tree, scene.node_tree.nodes["Composite"]
    else:
        tree = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        end = tree.nodes.new("NodeGroupOutput")
        if bpy.app.version >= (5, 3):
            scene.compositor_effects.new("Grade")
        setattr(*compositor_slots(scene)[0], tree)
    invert = tree.nodes.new("CompositorNodeInvert")
    tree.links.new(tree.nodes.new("CompositorNodeRLayers").outputs[0], invert.inputs["Color"])
    tree.links.new(invert.outputs[0], end.inputs[0])
    before = snapshot()
    picture = read_image(screen.render_content(tmp_path / "a.exr", method=method))
    assert abs(picture - (0.9, 0.8, 0.7, 1)).max() < 0.002
    assert snapshot() == before


def test_a_material_override_is_rendered(tmp_path):
    screen = seated("convex")
    add_markers(screen)
    use_cycles(4)
    bpy.context.view_layer.material_override = glowing((0, 1, 0))
    picture = read_image(screen.render_content(tmp_path / "a.exr"))
    assert marker_error(picture) < 0.25
    assert picture[..., 0].max() < 1e-4
    with pytest.raises(api.CurvedScreenError, match="material override"):
        screen.set_up_content_scene()


def animated():
    """On frame 2 the eye and the curve are where the markers are right. The scene stands on frame 1."""
    screen, scene = seated("concave"), use_cycles(8)
    add_markers(screen)
    for frame, shift, radius in ((2, 0, 5), (1, -2, 9)):
        screen.viewer.location.x += shift
        screen.viewer.keyframe_insert("location", frame=frame)
        screen.radius = radius
        screen.keyframe("radius", frame)
    scene.frame_end = 2
    set_output_format(scene.render.image_settings, "OPEN_EXR")
    return screen, scene


@both_methods
def test_an_animation_follows_the_eye_and_the_curve_and_resumes(method, tmp_path):
    screen, scene = animated()
    scene.render.filepath, scene.render.use_overwrite = f"{tmp_path}/shot_##", False
    scene.render.use_placeholder = True
    assert screen.picture
    before = snapshot()
    first = screen.render_content(animation=True, method=method)
    assert snapshot() == before
    assert first == tmp_path / "CurvedScreen_shot_01.exr"
    second = first.with_name("CurvedScreen_shot_02.exr")
    assert abs(read_image(first) - read_image(second)).max() > 0.9
    stamp = first.stat().st_mtime_ns
    second.unlink()
    screen.render_content(animation=True, method=method)
    assert first.stat().st_mtime_ns == stamp
    assert marker_error(read_image(second)) < 0.25
    assert (screen.preview_content().source, screen.video_length) == ("SEQUENCE", 2)


@both_methods
def test_an_animation_can_be_a_movie(method, tmp_path):
    screen, scene = animated()
    scene.cycles.samples = 1
    color = set_sky((0, 0, 0)).node_tree.nodes["Background"].inputs[0]
    for frame in (1, 2):
        color.default_value = (0.2 * (frame - 1),) * 3 + (1,)
        color.keyframe_insert("default_value", frame=frame)
    scene.view_settings.view_transform = "Standard"
    movie = screen.render_content(tmp_path / "wall.mp4", animation=True, method=method)
    assert list(tmp_path.iterdir()) == [movie] == [tmp_path / "wall.mp4"]
    assert bpy.data.movieclips.load(str(movie)).frame_duration == 2
    strips(scene).new_movie("Movie", str(movie), 1, 1)
    for frame in (1, 2):
        scene.frame_current = frame
        shown = render(tmp_path / "frame.exr", screen.resolution)
        assert np.median(shown[..., 1]) == pytest.approx(0.2 * (frame - 1), abs=0.04)


def test_the_content_scene_renders_without_the_add_on(tmp_path):
    screen, source = animated()
    source.render.filepath = "//frames/"
    scene = screen.set_up_content_scene()
    scene.cycles.samples, extra = 9, bpy.data.objects.new("Only here", None)
    scene.collection.objects.link(extra)
    counts = [
        len(blocks)
        for blocks in (bpy.data.objects, bpy.data.collections, bpy.data.materials, bpy.data.meshes)
    ]
    assert screen.set_up_content_scene() == scene
    assert counts == [
        len(each) for each in (bpy.data.objects, bpy.data.collections, bpy.data.materials, bpy.data.meshes)
    ]
    assert (scene.cycles.samples, extra.name in scene.objects, bpy.context.scene) == (9, True, source)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "farm.blend"))
    code = f"bpy.ops.wm.open_mainfile(filepath={bpy.data.filepath!r})\n"
    run_in_new_blender(f"{code}bpy.ops.render.render(animation=True, scene={scene.name!r})", tmp_path)
    assert marker_error(read_image(tmp_path / "frames" / "CurvedScreen_0002.exr")) < 0.25


def test_a_script_can_render_the_content_scene_at_once(tmp_path):
    screen = seated("corner")
    add_markers(screen)
    set_output_format(use_cycles(8).render.image_settings, "OPEN_EXR")
    scene = screen.set_up_content_scene()
    scene.render.filepath = str(tmp_path / "a.exr")
    bpy.ops.render.render(write_still=True, scene=scene.name)
    assert marker_error(read_image(tmp_path / "a.exr")) < 0.25


def test_a_script_can_render_the_content_scene_after_the_test_picture_is_outdated(tmp_path):
    wall = api.add_led_wall(columns=2, rows=2, cabinet_pixels=(8, 8))
    wall.add_viewer()
    use_cycles(samples=1)
    set_sky((0, 1, 0))
    content = wall.set_up_content_scene()
    content.view_settings.view_transform, content.render.filepath = "Standard", str(tmp_path / "still.png")
    wall.columns = 3
    bpy.ops.render.render(scene=content.name, write_still=True)
    assert np.allclose(read_image(tmp_path / "still.png")[..., :3], (0, 1, 0), atol=0.01)
