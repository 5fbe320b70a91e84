"""The viewer, its read-outs, the ST map, and what is refused."""

import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from curved_screen_addon import api
from curved_screen_addon.blender import handlers
from curved_screen_addon.blender.handlers import flush
from curved_screen_addon.blender.versions import set_output_format
from curved_screen_addon.picture.solid import DrawnMesh
from curved_screen_addon.viewer.render import RenderCanvas, content_shots
from tests.support.blender import add_camera, add_object, degrees_between, read_image
from tests.support.user_data import user_data_kept
from tests.support.viewer import SCREEN_TREES, SEATS, seated, smooth, snapshot, use_cycles

pytestmark = pytest.mark.usefixtures("trees")
TREES = SCREEN_TREES


def grid(columns, rows):
    return np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1).reshape(-1, 2)


@pytest.mark.parametrize("name", SEATS)
def test_read_outs_agree_with_dense_sampling(name):
    screen = seated(name)
    seen, eye = screen.sight, np.array(screen.viewer.location)
    # Just inside each cabinet and section, on both sides of every joint.
    uv = (grid(24 * 20 + 1, 61)[:, None] + [(-1e-6, 0), (1e-6, 0)]).reshape(-1, 2).clip(0, 1)
    rays = screen.point_at(uv) - eye
    distances = np.linalg.norm(rays, axis=1)
    assert (seen.nearest, seen.farthest) == pytest.approx((distances.min(), distances.max()), rel=3e-4)
    steepest = degrees_between(-rays, screen.normal_at(uv)).max()
    assert math.degrees(seen.steepest_angle) == pytest.approx(steepest, abs=0.02)

    def sharpness(uv):
        steps = np.diag(1e-6 / np.array(screen.resolution))
        here = screen.point_at(uv) - eye
        return 1e-6 / np.max(
            [degrees_between(here, screen.point_at(uv + step) - eye) for step in steps], axis=0
        )

    assert seen.worst_pixels_per_degree == pytest.approx(sharpness(uv).min(), rel=1e-3)
    assert seen.pixels_per_degree == pytest.approx(sharpness(np.array([(0.5 + 1e-6, 0.5)]))[0], rel=1e-3)
    local = (screen.point_at(grid(2001, 3)[2001:4002]) - eye) @ np.array(
        screen.object.rotation_euler.to_matrix()
    )
    level = local * (1, 1, 0)
    assert math.degrees(seen.field_of_view[0]) == pytest.approx(
        degrees_between(level[1:], level[:-1]).sum(), abs=0.02
    )
    column = screen.point_at(grid(3, 501)[1::3]) - eye
    swept = degrees_between(column[1:], column[:-1]).sum()
    assert math.degrees(seen.field_of_view[1]) == pytest.approx(swept, abs=0.2 if name == "dome" else 0.01)


@pytest.mark.parametrize("degrees", [30, 180, 270, 360])
def test_from_the_centre_of_curvature_the_field_of_view_is_the_arc(degrees):
    screen = smooth(math.radians(degrees) * 2, math.radians(degrees), 2, radius_vertical=2)
    screen.viewer = add_object("Eye", location=(0, -2, 0))
    assert np.degrees(screen.field_of_view) == pytest.approx((degrees, degrees / 2), abs=1e-3)
    assert screen.sight.pixels_per_degree == pytest.approx(128 / degrees, rel=1e-4)


def test_a_pillar_is_seen_as_far_as_its_outline():
    screen = smooth(5, 1, -1)
    screen.viewer = add_object("Eye", location=(0, -1, 0))
    assert math.degrees(screen.field_of_view[0]) == pytest.approx(60, abs=1e-3)
    assert screen.sight.steepest_angle > math.pi / 2


@pytest.mark.parametrize("name", [*SEATS, "flat"])
def test_add_viewer_sees_the_whole_front(name):
    screen = smooth(2, 3, 0) if name == "flat" else SEATS[name][0]()
    bpy.context.view_layer.objects.active = screen.object
    assert bpy.ops.curved_screen.add_viewer() == {"FINISHED"}
    assert screen.sight.steepest_angle < math.radians(70)
    if name == "concave":
        assert screen.viewer.location[:] == pytest.approx((0, -5, 0), abs=1e-4)
    if screen.field_of_view[0] < math.radians(150):
        points = map(Vector, screen.point_at(grid(9, 3)))
        framed = np.array(
            [world_to_camera_view(bpy.context.scene, screen.viewer, point)[:2] for point in points]
        )
        assert 0.4 < abs(framed - 0.5).max() < 0.5


def test_the_viewer_survives_renaming_hiding_and_saving_but_not_deleting(tmp_path):
    screen = seated("convex")
    nearest = screen.sight.nearest
    screen.viewer.name, screen.viewer.hide_viewport = "Passer-by", True
    screen.viewer.location.y -= 1
    assert screen.sight.nearest > nearest + 0.9
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    screen = api.Screen(bpy.data.objects["CurvedScreen"])
    assert screen.viewer.name == "Passer-by"
    with bpy.context.temp_override(selected_objects=[screen.viewer]):
        bpy.ops.object.delete()
    assert screen.viewer is None
    for bad in (screen.object, "Camera", bpy.data.objects.new("Loose", None)):
        with pytest.raises(api.CurvedScreenError):
            screen.viewer = bad


def test_the_st_map_holds_each_pixel_s_place_in_the_camera_s_frame(tmp_path):
    screen, scene = seated("volume"), bpy.context.scene
    screen.viewer = camera = add_camera((0.5, -4, 0.3), (1.5, 0.1, 0.3))
    camera.data.lens, camera.data.shift_x, camera.scale, scene.render.pixel_aspect_x = 14, 0.1, (2, 2, 2), 1.5
    path = screen.export_st_map(tmp_path / "map")
    assert path.name == "map.exr"
    st = read_image(path)[::-1]
    assert st.shape == (60, 192, 4)
    kinds = set()
    for row, column in np.ndindex(12, 48):
        point = screen.point_at(((column * 4 + 0.5) / 192, (row * 5 + 0.5) / 60))[0]
        x, y, depth = world_to_camera_view(scene, camera, Vector(point))
        is_inside = depth > 0 and 0 <= x <= 1 and 0 <= y <= 1
        kinds.add((depth > 0, is_inside))
        expected = (x, y, float(is_inside), float(is_inside)) if depth > 0 else (-1, -1, 0, 0)
        assert st[row * 5, column * 4] == pytest.approx(expected, abs=1e-5, rel=0 if is_inside else 1e-3)
    assert len(kinds) == 3


def walk_behind(screen):
    for frame, y in ((1, -7), (3, 3)):
        screen.viewer.location.y = y
        screen.viewer.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda screen: setattr(screen, "viewer", None), "has no viewer"),
        (lambda screen: setattr(screen.viewer, "location", (0, 2, 0)), "behind the display"),
        (lambda screen: setattr(screen.viewer, "location", screen.point_at((0.3, 0.6))[0]), "on the display"),
        (lambda screen: setattr(screen, "resolution", (40_000, 100)), "32,768"),
        (lambda screen: setattr(screen, "resolution", (20_000, 20_000)), "268,435,456"),
        (lambda screen: setattr(screen, "resolution", (100, 3)), "100 × 3"),
        (lambda screen: setattr(screen.object, "scale", (1, 1, 0)), "scaled to nothing"),
        (lambda screen: setattr(screen.object.modifiers[0], "show_render", False), "Turn the modifier"),
        (walk_behind, "behind the display on frame 3"),
    ],
)
def test_refusals_come_before_any_rendering(spoil, message, tmp_path):
    screen = seated("convex")
    use_cycles(1).frame_end = 3
    spoil(screen)
    bpy.context.view_layer.update()
    before = snapshot()
    for action in (
        lambda: screen.render_content(tmp_path / "a", animation=True),
        screen.set_up_content_scene,
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            action()
    assert snapshot() == before
    assert not list(tmp_path.iterdir())


def test_a_path_chooses_the_format_or_is_refused(tmp_path):
    screen, scene = seated("convex"), use_cycles(1)
    screen.resolution, screen.object.name = (8, 4), "../壁 #1"
    set_output_format(scene.render.image_settings, "FFMPEG")
    for given, name, start in (
        ("new/a#{x}.JPEG", "new/a#{x}.JPEG", b"\xff\xd8"),
        ("v1.2", "v1.2.png", b"\x89PNG"),
        ("new", "new/___壁__1_0001.png", b"\x89PNG"),
    ):
        assert screen.render_content(f"{tmp_path}/{given}") == tmp_path / name
        assert (tmp_path / name).read_bytes().startswith(start)
    before = snapshot()
    for bad in (tmp_path / "v1.2.png" / "a.png", tmp_path / "a.mp4", "//a.png", "", 3):
        with pytest.raises(api.CurvedScreenError):
            screen.render_content(bad)
    scene.render.filepath = f"{tmp_path}/empty/"
    with pytest.raises(api.CurvedScreenError, match="Render the content first"):
        screen.preview_content()
    with pytest.raises(api.CurvedScreenError, match="perspective camera"):
        screen.export_st_map(tmp_path / "map.exr")
    assert snapshot()[0] == before[0]


@pytest.mark.parametrize("method", ["AUTO", "VIEWS"])
def test_a_cancelled_render_leaves_the_scene_and_the_old_file(method, tmp_path):
    screen, path = seated("concave"), tmp_path / "a.png"
    use_cycles(1)
    path.write_text("old")
    assert screen.picture
    before = snapshot()
    shots = content_shots(RenderCanvas.of(screen), path, method=method)
    next(shots).render()
    with pytest.raises(api.CurvedScreenError, match="A render is running"):
        screen.render_content(path)
    shots.close()
    assert snapshot() == before
    assert path.read_text() == "old"


def start_render(folder):
    """Returns a render that waits between two shots, as it does in a window, and the data-blocks before it."""
    screen = seated("concave")
    use_cycles(1)
    flush()
    before = snapshot()[0]
    bpy.ops.ed.undo_push()
    shots = content_shots(RenderCanvas.of(screen), folder / "a.png")
    next(shots)
    assert len(bpy.data.scenes) == 2
    return shots, before


def test_a_file_saved_during_a_render_opens_clean(tmp_path):
    shots, _ = start_render(tmp_path)
    api.add_screen().object.name = "Meanwhile"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "busy.blend"))
    assert len(bpy.data.scenes) == 2
    shots.close()
    assert api.Screen(bpy.data.objects["Meanwhile"]).picture
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "busy.blend"))
    assert sorted(bpy.data.objects.keys()) == ["CurvedScreen", "Eye", "Meanwhile"]
    assert (len(bpy.data.scenes), len(bpy.data.collections), len(bpy.data.cameras)) == (1, 0, 0)


def test_an_undo_during_or_after_a_render_strands_nothing(tmp_path):
    shots, before = start_render(tmp_path)
    for _ in range(3):
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    shots.close()
    assert snapshot()[0] == before
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert snapshot()[0] == before


def test_a_render_flushes_once_and_leaves_the_users_data_alone(tmp_path, monkeypatch):
    screen, scene, events = seated("concave"), use_cycles(1), []
    screen.resolution, scene.frame_end = (16, 8), 2
    monkeypatch.setitem(handlers._state.reconciles, "export", lambda changes: events.append(changes.event))
    with user_data_kept("Render Result"):
        screen.render_content(tmp_path / "a.png", animation=True)
    assert len(list(tmp_path.iterdir())) == 2 and events.count(handlers.Event.FLUSH) == 1


def test_see_through_puts_back_display_as_also_after_reopening(tmp_path):
    obj = seated("concave").object
    obj.display_type = "SOLID"
    with user_data_kept():
        obj.curved_screen_see_through = True
        assert obj.display_type == "BOUNDS"
        obj.curved_screen_see_through = False
    obj.curved_screen_see_through = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wire.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "wire.blend"))
    obj = bpy.data.objects["CurvedScreen"]
    assert obj.curved_screen_see_through
    obj.curved_screen_see_through = False
    assert obj.display_type == "SOLID"
    obj.curved_screen_see_through, obj.display_type = True, "TEXTURED"
    obj.curved_screen_see_through = False
    assert obj.display_type == "TEXTURED"


@pytest.mark.parametrize(("name", "length"), [("concave", 2 * (10.5 + 3.5)), ("volume", 2 * (24 + 6))])
def test_the_outline_of_a_see_through_screen_is_its_rim(name, length):
    ends = DrawnMesh(seated(name).object, bpy.context.evaluated_depsgraph_get()).outline.reshape(-1, 2, 3)
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(length, rel=0.005)
