"""Random stages, whose written files are read back against each other and against the scene."""

import csv
import json
import os
import xml.etree.ElementTree as ET
from collections import defaultdict
from itertools import combinations

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.core.cabling import CORNERS, DIRECTIONS
from curved_screen_addon.core.canvas import Rect
from tests.support.stage import add_wall, read_picture

pytestmark = [pytest.mark.usefixtures("trees"), pytest.mark.filterwarnings("ignore::UserWarning")]


def random_stage(seed):
    """Walls with holes and gaps, some mirrored or turned, and a smooth screen. Odd seeds are as the audience sees."""
    random, screens = np.random.default_rng(seed), []
    for number in range(3):
        columns, rows = random.integers(3, 8, 2).tolist()
        wall = add_wall(
            f"Wall {number}", columns, rows, (12 * number, 0, 0), pixels=int(random.choice([8, 12]))
        )
        wall.joint_angle = random.choice([0, 0.05])
        if random.random() < 0.6:
            wall.add_section("RIGHT", columns=2, gap=0.7)
        wall.remove_cabinets([(2, rows), (int(random.integers(1, columns)), 2)])
        wall.object.scale = [(1, 1, 1), (-1, 1, 1), (1, 1, -1)][(seed + number) % 3]
        wall.object.rotation_euler.y = random.integers(4) * np.pi / 2
        screens.append(wall)
    screens.append(api.add_screen(width=4, height=1, radius=5, segments=5, resolution=(90, 22)))
    screens[-1].object.location.x = -12
    stage = api.add_stage(screens, ["PACKED", "AUDIENCE"][seed % 2])
    stage.output_size, stage.port_pixels = (
        random.integers(60, 90, 2).tolist(),
        int(random.integers(200, 2000)),
    )
    stage.cable_corner, stage.cable_direction = CORNERS[random.integers(4)], DIRECTIONS[random.integers(2)]
    stage.media_server = "RESOLUME"
    return stage


def slices_of(path):
    """Each output's slices, as the four corners on the canvas and the rectangle on the output."""
    slices = defaultdict(list)
    for number, output in enumerate(ET.parse(path).iter("Screen"), 1):
        for each in output.iter("Slice"):
            source, target = (
                np.array([(int(v.get("x")), int(v.get("y"))) for v in each.find(tag)])
                for tag in ("InputRect", "OutputRect")
            )
            slices[number].append((source, Rect(*target[0], *(target[2] - target[0]))))
    return slices


def through_resolume(slices, at):
    """The place on the canvas that Resolume shows at a place of the output."""
    [(source, target)] = [each for each in slices if each[1].overlaps(Rect(*at, 0, 0))]
    across, down = (at - target[:2]) / target[2:]
    return source[0] + across * (source[1] - source[0]) + down * (source[3] - source[0])


def shown_at(stage, screen, points, normals):
    """The places on the canvas that Blender shows at points of a screen."""
    hits = screen.ray_cast(points + 0.01 * normals, -normals)
    assert hits.hit.all() and hits.front.all()
    return (hits.picture_uv * (1, -1) + (0, 1)) * stage.canvas


@pytest.mark.parametrize("seed", range(int(os.environ.get("STAGE_PATCHES", "2"))))
def test_every_file_is_a_view_of_one_patch(seed, tmp_path):
    stage = random_stage(seed)
    show = stage.export(tmp_path / "show")
    slices, screens = slices_of(show / "resolume.xml"), {each.object.name: each for each in stage.screens}
    assert not any(a[1].overlaps(b[1]) for each in slices.values() for a, b in combinations(each, 2))
    maps = {number: read_picture(show / f"pixel_maps/canvas_output_{number}.png") for number in slices}
    canvas = read_picture(show / "pixel_maps/canvas.png")
    with (show / "cabinets.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == sum(wall.cabinet_count for wall in stage.walls)

    def numbers(row, names):
        return np.array([float(row[name]) for name in names.split()])

    ports = defaultdict(list)
    for row in rows:
        ports[int(row["port"])].append(row)
        corner, size = numbers(row, "output_x output_y"), numbers(row, "pixel_width pixel_height")
        output, heading = int(row["output"]), np.radians(float(row["heading_degrees"]))
        tilt = np.radians(float(row["tilt_degrees"]))
        normal = np.array([np.sin(heading) * np.cos(tilt), -np.cos(heading) * np.cos(tilt), np.sin(tilt)])
        wanted = through_resolume(slices[output], corner + size / 2)
        shown = shown_at(stage, screens[row["screen"]], numbers(row, "x_m y_m z_m"), normal)
        assert np.abs(shown - wanted).max() < 0.75
        # A real cabinet can't mirror its picture.
        right, down = (
            through_resolume(slices[output], corner + size / 2 + step) - wanted for step in np.eye(2)
        )
        assert right[0] * down[1] > right[1] * down[0]
        ends = [through_resolume(slices[output], corner + at) for at in (1e-6, size - 1e-6)]
        assert np.abs(np.min(ends, axis=0) - numbers(row, "canvas_x canvas_y")).max() < 1.01
        x, y = (corner + size / 2).astype(int)
        assert maps[output][y, x, :3].any() and canvas[int(wanted[1]), int(wanted[0]), :3].any()

    wiring = " ".join(" ".join(ET.parse(path).getroot().itertext()) for path in show.glob("wiring*.svg"))
    assert sorted(ports) == list(range(1, len(ports) + 1))
    for port, run in ports.items():
        run.sort(key=lambda row: int(row["place_in_run"]))
        [(output, _)] = {(row["output"], row["screen"]) for row in run}
        box = np.ptp([numbers(row, "output_x output_y") for row in run], axis=0)
        assert np.prod(box + numbers(run[0], "pixel_width pixel_height")) <= stage.port_pixels
        # Each cabinet touches an earlier one of its run.
        centres = np.array([numbers(row, "x_m y_m z_m") for row in run])
        assert all(np.linalg.norm(centres[:n] - centres[n], axis=1).min() < 0.51 for n in range(1, len(run)))
        first, last = (f"C{row['column']} R{row['row']}" for row in (run[0], run[-1]))
        assert f"Port {port}, output {output}: {first} to {last}, {len(run)} cabinet" in wiring

    nodes = json.loads(stage.export(tmp_path / "u.ndisplay").read_text())["nDisplay"]["cluster"]["nodes"]
    for path in tmp_path.glob("u_*.fbx"):
        bpy.ops.import_scene.fbx(filepath=str(path))
    boxes, densities = defaultdict(list), []
    for (output, parts), node in zip(slices.items(), nodes.values(), strict=True):
        assert (node["window"]["w"], node["window"]["h"]) == stage.output_size == maps[output].shape[1::-1]
        for viewport in node["viewports"].values():
            [name], (x, y, width, height) = (
                viewport["projectionPolicy"]["parameters"].values(),
                viewport["region"].values(),
            )
            obj = bpy.data.objects[name]
            obj.data.transform(obj.matrix_world)
            screen = screens[name.split("__")[0].replace("_", " ")]
            for face in obj.data.polygons:
                own, even = (
                    np.array([uv.uv[i].vector for i in face.loop_indices]) for uv in obj.data.uv_layers
                )
                at = (own.mean(axis=0) * (1, -1) + (0, 1)) * (width, height) + (x, y)
                shown = shown_at(
                    stage, screen, np.array(face.center) + 0.1 * np.array(face.normal), np.array(face.normal)
                )
                assert np.abs(shown - through_resolume(parts, at)).max() < 1
                boxes[screen].append(even)
                densities.append(np.prod(np.ptp(even, axis=0)) / face.area)
    assert np.allclose(densities, densities[0], rtol=0.01)
    spans = [(np.min(each, axis=(0, 1)) + 1e-5, np.ptp(each, axis=(0, 1)) - 2e-5) for each in boxes.values()]
    assert not any(a.overlaps(b) for a, b in combinations([Rect(*low, *size) for low, size in spans], 2))
