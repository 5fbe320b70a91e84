import csv
import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curved_screen_addon import api
from curved_screen_addon.picture.cards import Card, PixelMap
from curved_screen_addon.picture.raster import Raster
from tests.support.blender import add_camera, evaluated, read_image
from tests.support.content import noise, seen


def test_blender_reads_our_png_exactly(tmp_path):
    pixels = noise(37, 150).astype(np.uint8)
    (tmp_path / "a.png").write_bytes(Raster(pixels).png())
    assert np.array_equal(np.rint(read_image(tmp_path / "a.png")[..., :3] * 255), pixels)


@given(*[st.integers(1, 7)] * 2, *[st.integers(1, 90)] * 2)
def test_any_size_can_be_drawn(columns, rows, across, down):
    size = (rows * down, columns * across, 3)
    assert PixelMap(columns, rows, across, down).draw().pixels.shape == size
    assert Card(size[1], size[0], (1, 1)).draw().pixels.shape == size


def test_a_ring_is_round_and_whole():
    canvas = Raster(np.zeros((300, 301, 3), np.uint8))
    canvas.ring(150.5, 140, 155, 3)
    y, x = np.indices((300, 301)) + 0.5
    expected = np.clip(2 - abs(np.hypot(x - 150.5, y - 140) - 155), 0, 1) * 255
    assert abs(canvas.pixels[..., 0] - expected).max() < 1


def test_cabinets_have_their_own_edges_and_numbers():
    pixels = PixelMap(5, 3, 100, 80).draw().pixels.astype(int)
    light = np.median(pixels.sum(axis=-1)[82:158], axis=0)
    edges = [
        x for x in range(1, 499) if light[x] > min(light[x - 1], light[x + 1]) + 150 and x % 100 in (0, 99)
    ]
    assert edges == [99, 100, 199, 200, 299, 300, 399, 400]
    cabinets = pixels.reshape(3, 80, 5, 100, 3).swapaxes(1, 2).reshape(15, 80, 100, 3)
    numbers = (cabinets[:, 20:50, 5:-5] == 255).all(axis=-1)
    assert numbers.any(axis=(1, 2)).all()
    assert len({number.tobytes() for number in numbers}) == 15


def test_the_wall_shows_its_pixel_map_also_after_a_change(trees, tmp_path):
    wall = api.add_led_wall(columns=2, rows=1, cabinet_pixels=(24, 24), joint_angle=0)
    wall.columns, wall.rows = 4, 2
    add_camera((0, -3, 0), ortho_scale=2)
    bpy.context.scene.view_settings.view_transform = "Standard"
    shown = seen(tmp_path, (96, 48))
    assert abs(read_image(wall.export(tmp_path / "map.png"))[..., :3] * 255 - shown).max() <= 4
    wall.left_wing.columns = 1
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "wall.blend"))
    assert [tuple(image.size) for image in bpy.data.images if image.packed_file] == [(120, 48)]
    wall.rows = 3
    assert tuple(wall.picture.size) == (120, 72)


def test_a_test_picture_that_was_painted_on_is_kept(trees):
    wall = api.add_led_wall(columns=2, rows=1, cabinet_pixels=(24, 24))
    painted = wall.picture
    painted.pixels[0] = 0.5
    painted.pack()
    wall.columns = 3
    assert wall.picture == painted


def test_a_smooth_screens_map_has_its_resolution(trees, tmp_path):
    path = api.add_screen(resolution=(640, 200)).export(tmp_path / "map", "pixel_map")
    assert read_image(path).shape[:2] == (200, 640)


def test_a_map_past_the_limit_is_refused(trees, tmp_path):
    screen = api.add_screen(resolution=(65_536, 65_536))
    with pytest.raises(api.CurvedScreenError, match="at most 131,072 pixels a side and 400,000,000 in all"):
        screen.export(tmp_path / "map.png")
    assert not list(tmp_path.iterdir())
    assert PixelMap(128, 16, 256, 256).as_texture() == (128, 16, 128, 128, ())


def cabinets(wall, folder):
    with wall.export(folder / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_cabinet_list_agrees_with_the_mesh(trees, tmp_path):
    wall = api.add_led_wall(5, 2, (50, 100), (16, 32), math.radians(10), thickness=0)
    wall.right_wing.columns, wall.right_wing.hinge = 1, 1.0
    wall.object.location, wall.object.rotation_euler.z = (100, 200, 300), math.radians(30)
    bpy.context.scene.unit_settings.scale_length = 0.01
    rows, shown = cabinets(wall, tmp_path), evaluated(wall.object)
    assert [row["number"] for row in rows] == [str(number) for number in range(1, 13)]
    assert (rows[7]["name"], rows[7]["column"], rows[7]["row"]) == ("LEDWall C2 R2", "2", "2")
    assert [float(row["heading_degrees"]) for row in rows[:5]] == pytest.approx(
        [50, 40, 30, 20, 10], abs=1e-3
    )
    by_pixel = {(int(row["pixel_x"]), int(row["pixel_y"])): row for row in rows}
    for corners, uv in zip(shown.corners.reshape(-1, 4, 3), shown.uv.reshape(-1, 4, 2), strict=True):
        row = by_pixel.pop((round(uv[:, 0].min() * 96), round((1 - uv[:, 1].max()) * 64)))
        assert [float(row[f"{axis}_m"]) for axis in "xyz"] == pytest.approx(
            corners.mean(axis=0) / 100, abs=1e-4
        )
        assert (row["pixel_width"], row["pixel_height"]) == ("16", "32")
    assert not by_pixel


def test_names_stay_text_in_a_spreadsheet(trees, tmp_path):
    wall = api.add_led_wall(1, 1, cabinet_pixels=(8, 8))
    names = {"=1+1": "'=1+1", " @a": "'@a", "-5": "'-5", 'Стена, "A"': 'Стена, "A"', "a;=b": "a =b"}
    for wall.object.name, expected in names.items():
        assert cabinets(wall, tmp_path)[0]["name"] == f"{expected} C1 R1"
