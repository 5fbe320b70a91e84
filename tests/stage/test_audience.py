"""The canvas as the audience sees it, its template, and meshes that share a picture."""

import csv

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.blender import add_object
from tests.support.scene import reopen, select
from tests.support.stage import add_wall, read_picture

pytestmark = pytest.mark.usefixtures("trees")
QUARTER = np.pi / 2


def on_canvas(stage, screen, uv):
    bpy.context.view_layer.update()
    return (screen.picture_uv(uv) * (1, -1) + (0, 1)) * stage.canvas


def test_one_picture_runs_unbroken_across_gaps_pitches_turns_and_mirrors(tmp_path):
    main = add_wall("Main", 8, 4, (0, 0, 1), pixels=16)
    side = add_wall("Side", 2, 6, (-4, -1, 0), pixels=10)
    turned = add_wall("Turned", 6, 2, (3, 0, 2), (0, QUARTER, 0), pixels=8)
    booth = add_wall("Booth", 2, 2, (0.5, -2, 0.5), pixels=8)
    side.object.scale.x = -1
    side.remove_cabinets([(1, 1)])
    stage = api.add_stage([main, side, turned, booth])
    stage.layout = "AUDIENCE"
    # From X −4.5 to 4 and Z 0 to 3.5, at 32 pixels a metre.
    assert stage.canvas == (272, 112) and not stage.warnings
    uv = np.random.default_rng(0).random((9, 2))
    for screen in stage.screens:
        wanted = (screen.point_at(uv)[:, [0, 2]] - (-4.5, 3.5)) * (32, -32)
        assert np.allclose(on_canvas(stage, screen, uv), wanted, atol=0.01)
    sizes = {each.screen: (each.source[2:], each.target[2:]) for each in stage.outputs()[0].slices}
    assert sizes["Turned"] == ((32, 96), (48, 16)) and sizes["Main"] == ((128, 64), (128, 64))

    alpha = read_picture(stage.export(tmp_path / "template.png", target="TEMPLATE"))[8::16, 8::16, 3]
    x, z = np.meshgrid(np.arange(17) / 2 - 4.25, 3.25 - np.arange(7) / 2)
    origins = np.column_stack([x.ravel(), np.full(x.size, -9), z.ravel()])
    is_lit = np.any([screen.ray_cast(origins, (0, 1, 0)).hit for screen in stage.screens], axis=0)
    assert np.array_equal(alpha.ravel(), is_lit)
    with (tmp_path / "template_regions.csv").open(encoding="utf-8-sig") as file:
        table = {row["screen"]: row for row in csv.DictReader(file)}
    assert [table["Side"][name] for name in ("x", "y", "width", "pitch_mm")] == ["0", "16", "32", "50.0000"]

    before = [stage.region(screen) for screen in stage.screens]
    side.cabinet_pixels = (5, 5)
    reopen(tmp_path / "stage.blend")
    assert [stage.region(screen) for screen in stage.screens] == before and not stage.warnings
    bpy.data.objects["Side"].location.x = -5
    assert "Arrange Again" in stage.warnings[0]
    stage.arrange()
    assert stage.canvas == (304, 112) and not stage.warnings


def test_a_room_is_unfolded_at_its_corners():
    front = add_wall("Front", 6, 4)
    left = add_wall("Left", 4, 4, (-1.5, -1, 0), (0, 0, QUARTER), pixels=8)
    right = add_wall("Right", 4, 4, (1.5, -1.5, 0), (0, 0, -QUARTER))
    ceiling = add_wall("Ceiling", 4, 2, (0, 0, 2), (QUARTER, 0, 0))
    floor = add_wall("Floor", 4, 2, (0, 0, 0), (-QUARTER, 0, np.pi))
    stage = api.add_stage([front, left, right, ceiling], "AUDIENCE")
    stage.add(floor)
    assert [stage.region(each) for each in (left, front, right, ceiling, floor)] == [
        (0, 32, 64, 64), (64, 32, 96, 64), (176, 32, 64, 64), (80, 0, 64, 32), (80, 96, 64, 32),
    ]  # fmt: skip
    # The floor's lower edge is at the wall, and so at the top of its region.
    assert np.allclose(on_canvas(stage, floor, [(0.25, 1e-4)]), (128, 96), atol=0.1)


def test_totems_beside_a_curved_wall_stay_beside_it():
    wall = add_wall("Wall", 24, 2, angle=120)
    left, right = (add_wall("Totem", 2, 2, (x, 0, 0)) for x in (-7, 7))
    stage = api.add_stage([wall, left, right], "AUDIENCE")
    first, middle, last = map(stage.region, (left, wall, right))
    assert (
        middle.x - first.right == pytest.approx(last.x - middle.right, abs=1) and middle.x - first.right > 32
    )


def test_make_stage_offers_the_audiences_view_first_and_a_script_gets_it_packed():
    choices = bpy.ops.curved_screen.add_stage.get_rna_type().properties["layout"].enum_items
    assert choices[0].identifier == "AUDIENCE"
    for given in ({"layout": "AUDIENCE", "media_server": "RESOLUME"}, {}):
        walls = [add_wall("Wall", 2, 2, (x, 0, 0)).object for x in (0, 2)]
        select(*walls)
        bpy.ops.curved_screen.add_stage(**given)
        stage = api.Stage(walls[0])
        assert (stage.layout, stage.media_server) == (tuple(given.values()) or ("PACKED", "ALL"))
    bpy.ops.curved_screen.stage_place(x=10, y=40)
    assert stage.region(bpy.context.object)[:2] == (10, 40)


@pytest.mark.parametrize("layout", ["PACKED", "AUDIENCE"])
def test_meshes_of_one_uv_layout_share_one_picture(layout, tmp_path):
    def part(third):
        mesh, square = bpy.data.meshes.new("Part"), np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
        mesh.from_pydata([(x + third, 0, z) for x, z in square], [], [(0, 1, 2, 3)])
        mesh.uv_layers.new().uv.foreach_set("vector", (np.add(square, (third, 0)) / (3, 1)).ravel())
        return api.make_screen(add_object(f"Part {third}", mesh), resolution=(120, 40))

    stage = api.add_stage([part(0), part(1)], layout)
    stage.add(last := part(2))
    stage.place(last, 6, 0)
    [[only]] = [output.slices for output in stage.outputs()]
    assert {stage.region(each) for each in stage.screens} == {only.source} == {(6, 0, 120, 40)}
    assert not stage.warnings
    show = stage.export(tmp_path / "show")
    lines = (show / "disguise/stage_Part_1.obj").read_text().splitlines()
    assert {float(line.split()[1]) for line in lines if line.startswith("vt ")} == {0, 1}
    assert read_picture(stage.export(tmp_path / "t.png", "TEMPLATE"))[:, 6:, 3].all()
    assert "Part 1,46,0,40,40" in (tmp_path / "t_regions.csv").read_text("utf-8")


@pytest.mark.parametrize(("way", "turn"), [(1, 0), (-1, 0), (1, QUARTER)])
def test_the_picture_runs_on_behind_the_gaps_of_one_wall(way, turn, tmp_path):
    wall = add_wall("Wall", 2, 2, rotation=(0, turn, 0))
    wall.add_section("RIGHT", columns=1, gap=1)
    wall.add_section("LEFT", columns=2, gap=0.5)
    wall.object.scale.x = way
    stage = api.add_stage([wall, add_wall("Totem", 1, 1, (5, 0, 0), pixels=8)], "AUDIENCE")
    corners = np.vstack([each.point_at([(0, 0), (1, 1)])[:, [0, 2]] for each in stage.screens])
    origin, uv = (corners[:, 0].min(), corners[:, 1].max()), np.random.default_rng(0).random((9, 2))
    for screen in stage.screens:
        wanted = (screen.point_at(uv)[:, [0, 2]] - origin) * (32, -32)
        assert np.allclose(on_canvas(stage, screen, uv), wanted, atol=0.01)
    show, (width, height) = stage.export(tmp_path / "show"), stage.canvas
    x, z = np.meshgrid(origin[0] + (np.arange(width) + 0.5) / 32, origin[1] - (np.arange(height) + 0.5) / 32)
    rays = np.column_stack([x.ravel(), np.full(x.size, -9), z.ravel()]), (0, 1, 0)
    is_lit = np.any([each.ray_cast(*rays).hit for each in stage.screens], axis=0).reshape(height, width)
    sliced = np.zeros_like(is_lit)
    for _, source, _ in stage.outputs()[0].slices:
        sliced[source.y : source.bottom, source.x : source.right] = True
    assert np.array_equal(sliced, is_lit)
    assert np.array_equal(read_picture(show / "template.png")[..., 3], is_lit)
    assert np.array_equal(read_picture(show / "pixel_maps/canvas.png")[..., :3].any(axis=2), is_lit)
    with (show / "cabinets.csv").open(encoding="utf-8-sig") as file:
        assert all(is_lit[int(row["canvas_y"]), int(row["canvas_x"])] for row in csv.DictReader(file))
    stage.layout = "PACKED"
    assert stage.region(wall)[2:] == (80, 32) and not wall.behind_bezels


def test_several_screens_join_and_leave_at_once():
    first, *others = (add_wall(name, 2, 2, (2 * x, 0, 0)) for x, name in enumerate("ABC"))
    for layout, width in (("AUDIENCE", 160), ("PACKED", 96)):
        stage = api.add_stage([first], layout)
        stage.add(others)
        assert stage.canvas == (width, 32) and stage.screens == [first, *others]
        stage.remove(others)
        assert stage.screens == [first]
        stage.remove()


def test_a_newcomer_leaves_screens_where_they_were_placed_by_hand():
    first, second = (add_wall(name, 2, 2, (2 * x, 0, 0)) for x, name in enumerate("AB"))
    stage, coarse = api.add_stage([first, second], "AUDIENCE"), add_wall("C", 2, 2, (4, 0, 0), pixels=8)
    stage.place(second, 0, 32)
    stage.add(coarse)
    assert [stage.region(each) for each in (first, second, coarse)] == [
        (0, 0, 32, 32), (0, 32, 32, 32), (0, 64, 32, 32),
    ]  # fmt: skip
