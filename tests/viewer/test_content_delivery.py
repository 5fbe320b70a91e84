"""The content is what F12 shows, for every kind of screen, and writing it harms nothing."""

import math

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.drivers import DriverSource, drive
from curved_screen_addon.blender.versions import compositor_slots, set_output_format
from curved_screen_addon.nodes.tracer import Graph
from curved_screen_addon.screen.ui import active_screen
from curved_screen_addon.viewer.render import CanvasPart, RenderCanvas, content_shots
from curved_screen_addon.viewer.shots import finish
from tests.support.bend import panel, primitive
from tests.support.blender import add_camera, add_object, read_image, render
from tests.support.mirror import add_strokes_of_every_kind
from tests.support.scene import full_disk, reopen, select
from tests.support.viewer import (
    SCREEN_TREES,
    add_markers,
    glowing,
    marker_error,
    seated,
    set_sky,
    smooth,
    snapshot,
    use_cycles,
)

from .test_viewer_content import both_methods, sky_of_directions

pytestmark = pytest.mark.usefixtures("trees")
TREES = SCREEN_TREES


def small():
    screen = smooth(6, 2, 0)
    screen.resolution, screen.viewer = (48, 16), add_camera((0, -6, 0))
    return screen


def compositor(scene):
    """Its tree, the render's node and the socket of the result."""
    if bpy.app.version < (5, 0):
        scene.use_nodes = True
        return (
            scene.node_tree,
            scene.node_tree.nodes["Render Layers"],
            scene.node_tree.nodes["Composite"].inputs[0],
        )
    tree = bpy.data.node_groups.new("Grade", "CompositorNodeTree")
    tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
    if bpy.app.version >= (5, 3):
        scene.compositor_effects.new("Grade")
    setattr(*compositor_slots(scene)[0], tree)
    return tree, tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("NodeGroupOutput").inputs[0]


def test_what_rays_cant_show_is_rendered_by_views(tmp_path):
    screen, scene = small(), use_cycles(1)
    bpy.context.view_layer.use_pass_z = True
    panel("Far", 30, 30, location=(0, 4, 0))
    tree, layers, result = compositor(scene)
    tree.links.new(layers.outputs["Depth"], result)
    assert read_image(screen.render_content(tmp_path / "a.exr"))[8, 24, 0] == pytest.approx(10, abs=0.05)
    with pytest.raises(api.CurvedScreenError, match="reads Depth"):
        screen.set_up_content_scene()
    tree.links.new(layers.outputs[0], result)
    assert not screen.set_up_content_scene().view_layers[0].use_pass_z
    scene.render.use_freestyle = True
    with pytest.raises(api.CurvedScreenError, match="Freestyle"):
        screen.set_up_content_scene()
    scene.render.use_freestyle = False
    add_strokes_of_every_kind(api.add_sketch().parent)
    with pytest.raises(api.CurvedScreenError, match="Grease Pencil"):
        screen.set_up_content_scene()


@both_methods
def test_a_simulation_that_was_never_played_runs(method, tmp_path):
    screen, scene = small(), use_cycles(1)
    box = primitive("cube", size=0.5)
    box.location, scene.frame_end, scene.frame_step = (0, 0.5, 0.6), 12, 11
    box.data.materials.append(glowing())
    select(box)
    bpy.ops.rigidbody.object_add()
    screen.render_content(tmp_path / "a.exr", animation=True, method=method)
    rows = [read_image(tmp_path / f"a{frame:04}.exr")[:, 24, 1] for frame in (1, 12)]
    assert [np.average(np.arange(16), weights=row) > 8 for row in rows] == [False, True]
    assert scene.frame_current == 1 and not scene.rigidbody_world.point_cache.is_baked


@pytest.mark.parametrize("is_baked", [False, True])
def test_update_brings_the_new_simulation_into_the_content_scene(is_baked, tmp_path):
    screen, scene = small(), use_cycles(1)
    scene.frame_end = 12
    screen.set_up_content_scene().cycles.samples = 2
    box = primitive("cube", size=0.5)
    box.data.materials.append(glowing())
    select(box)
    bpy.ops.rigidbody.object_add()
    for x in (-2, 2):
        bpy.ops.ptcache.free_bake_all()
        box.location = (x, 0.5, 0.6)
        if is_baked:
            bpy.ops.ptcache.bake_all()
        content = screen.set_up_content_scene()
    assert (content.cycles.samples, len(bpy.data.scenes)) == (2, 3)
    reopen(tmp_path / "farm.blend")
    content = bpy.data.scenes["CurvedScreen Content"]
    content.frame_start, content.render.filepath = 12, f"{tmp_path}/"
    bpy.ops.render.render(animation=True, scene=content.name)
    row, column = np.argwhere(read_image(tmp_path / "0012.png")[..., 1] > 0.5).mean(axis=0)
    assert row > 8 and column == pytest.approx(23.5 + 2 * 6 / 6.5 * 8, abs=1)


@both_methods
def test_the_compositor_saves_no_passes(method, tmp_path):
    screen, scene = small(), use_cycles(1)
    tree, layers, result = compositor(scene)
    saver = tree.nodes.new("CompositorNodeOutputFile")
    if bpy.app.version >= (5, 0):
        saver.file_output_items.new("RGBA", "Image")
    setattr(saver, "directory" if bpy.app.version >= (5, 0) else "base_path", f"{tmp_path}/passes/")
    for socket in (result, saver.inputs[0]):
        tree.links.new(layers.outputs[0], socket)
    assert [screen.render_content(tmp_path / "a.png", method=method)] == list(tmp_path.iterdir())
    assert not saver.mute


@both_methods
def test_a_write_that_fails_or_is_forbidden_keeps_the_old_file(method, tmp_path):
    screen, scene, path = small(), use_cycles(1), tmp_path / "a.bmp"
    screen.resolution = (96, 32)
    path.write_text("old")
    with full_disk(), pytest.raises(api.CurvedScreenError, match="too large"):
        screen.render_content(path, method=method)
    scene.render.use_overwrite = False
    with pytest.raises(api.CurvedScreenError, match="Overwrite is off"):
        screen.render_content(path, method=method)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@both_methods
def test_an_encoder_refuses_before_the_first_frame(method, tmp_path):
    screen, rendered = small(), []
    screen.resolution, scene = (48, 17), use_cycles(1)
    set_output_format(scene.render.image_settings, "FFMPEG")
    scene.frame_end, scene.render.ffmpeg.format, scene.render.ffmpeg.codec = 3, "AVI", "DV"
    bpy.app.handlers.render_post.append(lambda *_: rendered.append(1))
    with pytest.raises(api.CurvedScreenError, match="720 pixels"):
        screen.render_content(tmp_path / "a.avi", animation=True, method=method)
    assert not rendered and not list(tmp_path.iterdir())


@both_methods
def test_an_output_that_ends_in_mp4_gives_a_movie_of_even_size(method, tmp_path):
    screen, scene = small(), use_cycles(1)
    screen.resolution, scene.frame_end, scene.render.filepath = (47, 17), 2, f"{tmp_path}/wall.mp4"
    path = screen.render_content(animation=True, method=method)
    movie = bpy.data.movieclips.load(str(path))
    assert (path.suffix, movie.size[:], movie.frame_duration) == (".mp4", (48, 18), 2)
    assert screen.preview_content().filepath == str(path)
    assert screen.render_content(method=method).suffix == ".png"


@both_methods
def test_a_draft_is_smaller_and_lies_beside_the_content(method, tmp_path):
    screen = seated("concave")
    add_markers(screen)
    screen.resolution, use_cycles(8).render.filepath = (768, 256), f"{tmp_path}/"
    bpy.context.scene.view_settings.view_transform = "Raw"
    path = screen.render_content(method=method, percentage=25)
    assert path.name == "CurvedScreen_draft_0001.png" and marker_error(read_image(path)) < 0.25
    assert screen.preview_content().filepath == str(path)


@pytest.mark.parametrize("kind", ["PNG", "OPEN_EXR_MULTILAYER"])
def test_a_preview_looks_like_the_scene(kind, tmp_path):
    screen, scene = small(), use_cycles(1)
    set_sky((0.5, 0.3, 0.1))
    scene.view_settings.view_transform, scene.view_settings.exposure = "AgX", 1
    set_output_format(scene.render.image_settings, kind)
    scene.render.filepath = (
        f"{tmp_path}/{{scene_name}}/" if bpy.app.version >= (5, 0) else f"{tmp_path}/Scene/"
    )
    assert screen.render_content().parent == tmp_path / "Scene"
    screen.preview_content()
    shown = render(tmp_path / "shown.png", (32, 32), 1)
    assert shown[16, 16] == pytest.approx(shown[0, 0], abs=0.02)


def expected_sky(screen):
    width, height = screen.resolution
    y, x = np.indices((height, width)) + 0.5
    uv = np.stack([x.ravel() / width, 1 - y.ravel() / height], axis=1)
    rays = screen.point_at(uv) - screen.viewer.location
    colors = rays / np.linalg.norm(rays, axis=1, keepdims=True) / 2 + 0.5
    return colors.reshape(height, width, 3), screen.surface().covers(uv).reshape(height, width)


def of_kind(kind):
    if kind == "dome":
        return api.add_dome(4, math.radians(200), 0.3, resolution=96), (0.3, -0.4, 0.1)
    if kind == "mesh":
        sheet = primitive("grid", x_subdivisions=4, y_subdivisions=4)
        sheet.rotation_euler.x = math.pi / 2
        for vertex in sheet.data.vertices:
            vertex.co.z = vertex.co.x**2 / 3
        sheet.data.uv_layers[0].uv.foreach_set(
            "vector", [part * 0.8 for each in sheet.data.uv_layers[0].uv for part in each.vector]
        )
        return api.make_screen(sheet, resolution=(96, 64)), (0.2, -2, 0.1)
    if kind == "door":
        wall = api.add_led_wall(6, 4, cabinet_pixels=(16, 16), joint_angle=0.2)
        wall.remove_cabinets([(3, 3), (3, 4)])
        return wall, (0, -3, 1)
    screen = smooth(3, 1, 3)
    screen.corner_radius = 0.4
    return screen, (0, -3, 0)


def eroded(mask):
    padded = np.pad(mask, 2, mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (5, 5)).all(axis=(2, 3))


@both_methods
@pytest.mark.parametrize("kind", ["dome", "mesh", "door", "round"])
def test_every_kind_of_screen_gets_its_content(kind, method, tmp_path):
    screen, eye = of_kind(kind)
    screen.viewer = add_object("Eye", location=eye)
    sky_of_directions()
    use_cycles(4)
    picture = read_image(screen.render_content(tmp_path / "a.exr", method=method))[..., :3]
    colors, covered = expected_sky(screen)
    assert (
        abs(picture - colors)[eroded(covered)].max() < 0.012 and abs(picture - colors)[covered].mean() < 0.004
    )
    assert kind in ("door", "round") or not picture[eroded(~covered)].any()


@both_methods
def test_several_screens_go_on_one_canvas(method, tmp_path):
    wall, floor, eye = smooth(6, 2, 0), smooth(3, 2, 0), add_object("Eye", location=(0, -4, 0.5))
    floor.object.location, floor.object.rotation_euler.x, floor.resolution = (
        (0, -1, -1),
        -math.pi / 2,
        (96, 64),
    )
    wall.viewer = floor.viewer = eye
    sky_of_directions()
    use_cycles(4)
    assert wall.picture and floor.picture
    canvas, before = (
        RenderCanvas("Stage", (200, 130), [CanvasPart(wall, 0, 0), CanvasPart(floor, 48, 64)]),
        snapshot(),
    )
    picture = read_image(finish(content_shots(canvas, tmp_path / "a.exr", method=method)))
    assert snapshot() == before and picture.shape == (130, 200, 4)
    assert abs(picture[:64, :192, :3] - expected_sky(wall)[0]).max() < 0.01
    assert abs(picture[64:128, 48:144, :3] - expected_sky(floor)[0]).max() < 0.01
    assert (picture[64:, :48] == (0, 0, 0, 1)).all()


def test_an_override_keeps_its_viewer(tmp_path):
    api.add_screen(segments=2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["CurvedScreen"]
    bpy.context.scene.collection.objects.link(linked.objects[0])
    screen = api.Screen(linked.objects[0].override_create(remap_local_usages=True))
    screen.viewer = add_object("First")
    name = screen.add_viewer().name
    reopen(tmp_path / "shot.blend")
    screen = api.Screen(bpy.context.scene.objects["CurvedScreen"])
    assert screen.viewer.name == name
    assert not api.bake(screen.object)[0].override_library and screen.export(tmp_path / "a.glb").is_file()


def test_the_viewer_and_the_content_scene_lead_to_their_screen():
    screen = small()
    use_cycles(1)
    select(screen.viewer)
    assert active_screen(bpy.context) == screen.object
    source = bpy.context.scene
    bpy.ops.curved_screen.set_up_content_scene()
    screen.resolution = (64, 16)
    bpy.ops.curved_screen.set_up_content_scene()
    assert (bpy.context.scene.render.resolution_x, len(bpy.data.scenes)) == (
        64,
        2,
    ) and bpy.context.scene != source
    bpy.ops.curved_screen.leave_content_scene()
    assert bpy.context.scene == source


def test_a_viewer_inside_a_volume_gets_a_natural_lens():
    wall = api.add_led_wall(24, 2, cabinet_pixels=(8, 8))
    wall.arc_angle = math.radians(270)
    assert wall.add_viewer().data.lens == pytest.approx(18)


def test_a_domes_viewer_looks_up_with_the_picture_upright():
    camera = api.add_dome(resolution=64).add_viewer()
    assert np.array(camera.matrix_world)[:3, :3] == pytest.approx(np.diag([1, -1, -1]), abs=1e-3)


def test_a_refusal_names_the_screen_that_the_viewer_is_behind(tmp_path):
    screen = small()
    screen.object.name, screen.viewer.location.y = "Deck", 6
    with pytest.raises(api.CurvedScreenError, match='"Deck" is behind the display'):
        screen.render_content(tmp_path / "a.png")


def in_fog(cube, graph, output):
    cube.scale = (9, 9, 9)
    graph.tree.links.remove(output.inputs[0].links[0])
    graph.connect(
        output, {1: graph.add("ShaderNodeVolumeAbsorption", {"Color": (1, 0, 0, 1), "Density": 0.2})}
    )


def by_distance(cube, graph, output):
    graph.connect(output, {0: graph.node("ShaderNodeCameraData")["View Distance"] * 0.1})


def by_the_scene(cube, graph, output):
    drive(cube, "location", "frame_now - 1", 0, frame_now=DriverSource(bpy.context.scene, "frame_current"))


@pytest.mark.parametrize("change", [in_fog, by_distance, by_the_scene])
def test_automatic_shows_what_the_viewers_camera_does(change, tmp_path):
    screen, scene, cube = small(), use_cycles(8), primitive("cube", size=1.5)
    screen.viewer.data.lens, screen.object.hide_render, scene.frame_start, scene.frame_end = 36, True, 3, 3
    set_sky((0.2, 0.3, 0.4))
    cube.data.materials.append(paint := glowing())
    change(cube, Graph(paint.node_tree), paint.node_tree.get_output_node("ALL"))
    scene.frame_set(1)
    content = read_image(screen.render_content(tmp_path / "a.exr", animation=True))
    assert scene.frame_current == 1
    with pytest.raises(api.CurvedScreenError, match="use Render Content"):
        screen.set_up_content_scene()
    scene.frame_set(3)
    assert abs(content - render(tmp_path / "b.exr", (48, 16), 8))[..., :3].mean() < 0.015


@pytest.mark.parametrize("kind", ["dome", "corner", "joints"])
def test_markers_land_on_every_shape(kind, tmp_path):
    marks = np.array([(0.5, 0.5), (0.2, 0.5), (0.5, 0.15), (0.75, 0.75), (0.85, 0.4), (0.35, 0.8)])
    if kind == "dome":
        screen, eye = api.add_dome(12, tilt=0.4, resolution=96), (2, -3, -1)
    elif kind == "corner":
        screen, eye = api.add_corner(2, 1, height=2, pixels_down=64), (0.5, -8, -2)
    else:
        screen, eye = api.add_led_wall(4, 4, cabinet_pixels=(16, 16)), (0.4, -2, 0.3)
        screen.add_section("LEFT", columns=2, hinge=0.4)
        screen.joint_angles = [0.1, 0.3, 0, -0.2, 0.2]
    screen.viewer = add_object("Eye", location=eye)
    add_markers(screen, marks)
    use_cycles(16)
    assert marker_error(read_image(screen.render_content(tmp_path / "a.exr")), marks) < 0.25
