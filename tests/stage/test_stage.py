"""The canvas, as screens change, come and go."""

import os
import random
from itertools import combinations
from pathlib import Path

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from curved_screen_addon.blender.handlers import flush, paused
from curved_screen_addon.stage import members
from tests.support.blender import add_camera, add_object, render
from tests.support.scene import census, nothing_freed_after_updates, reopen, select, without_the_add_on
from tests.support.stage import add_screens, add_wall
from tests.support.user_data import user_data_kept

pytestmark = pytest.mark.usefixtures("trees")


def regions(stage):
    found = {screen.object.name: stage.region(screen) for screen in stage.screens}
    assert not any(first.overlaps(second) for first, second in combinations(found.values(), 2))
    return found


def assert_shows_its_region(stage):
    bpy.context.view_layer.update()
    screens = filter(api.is_screen, bpy.data.objects)
    shown = {obj: api.Screen(obj).picture_uv([(1e-5, 1 - 1e-5), (1 - 1e-5, 1e-5)]) for obj in screens}
    for obj in (screen.object for screen in stage.screens):
        uv = shown[obj]
        x, y, width, height = stage.region(obj)
        assert (width, height) == api.Screen(obj).resolution
        assert np.allclose(
            (uv * (1, -1) + (0, 1)) * stage.canvas, [(x, y), (x + width, y + height)], atol=0.02
        )


def test_laid_out_as_the_audience_sees_them():
    stage = api.add_stage([*add_screens(), add_wall("Banner", 6, 1, (0, 0, 4))])
    assert regions(stage) == {
        "Ceiling": (112, 0, 128, 64), "Banner": (128, 64, 96, 16),
        "Left Totem": (0, 80, 32, 96), "Main": (32, 80, 288, 96), "Right Totem": (320, 80, 32, 96),
    }  # fmt: skip
    assert stage.canvas == (352, 176)
    assert_shows_its_region(stage)
    assert stage.weight == pytest.approx(170 * 9.35) and stage.power == (170 * 190, 170 * 95)


def test_a_stage_that_faces_the_other_way_is_read_from_its_own_left():
    walls = [add_wall(name, 2, 2, (x, 0, 0), (0, 0, np.pi)) for name, x in (("Right", -2), ("Left", 2))]
    assert list(regions(api.add_stage(walls))) == ["Left", "Right"]


def test_a_room_is_read_from_within():
    sides = {"Left": (-1, -1, 1), "Front": (0, 0, 0), "Right": (1, -1, -1), "Back": (0, -2, 2)}
    walls = [
        add_wall(name, 4, 4, (x, y, 0), (0, 0, turn * np.pi / 2)) for name, (x, y, turn) in sides.items()
    ]
    assert "Left Front Right Back" in " ".join([*regions(api.add_stage(walls))] * 2)


def test_a_video_keeps_step_on_all_screens():
    right, main, ceiling, _ = add_screens()
    stage = api.add_stage([right, main])
    stage.picture = Path(__file__).parents[1] / "formats/1/video.mp4"
    main.video_start, main.video_loop = 5, not main.video_loop
    stage.add(ceiling)
    assert {(each.video_start, each.video_loop) for each in stage.screens} == {(5, main.video_loop)}


def test_a_mirrored_screen_is_named():
    totem = add_wall("Totem", 2, 2, (3, 0, 0))
    totem.object.parent = add_object("Center")
    stage = api.add_stage([totem])
    assert not stage.warnings
    api.mirror_children(totem.object.parent)
    assert "mirrored copies are not on the canvas" in stage.warnings[0]
    mirror, holder = api.Mirror(totem.object.parent), add_object("Holder", parent=totem.object.parent)
    totem.object.parent = holder
    mirror.leave_out(holder)
    assert not stage.warnings


def test_changes_to_one_screen_move_no_other(tmp_path):
    right, main, ceiling, left = add_screens()
    stage = api.add_stage([right, main, ceiling, left])
    kept = {name: region for name, region in regions(stage).items() if name in ("Main", "Ceiling")}

    def duplicate():
        select(main.object)
        bpy.ops.object.duplicate(linked=True)

    for change, count in (
        (lambda: setattr(left, "columns", 5), 4),
        (lambda: setattr(left.object, "name", "A <&> Ω"), 4),
        (duplicate, 5),
        (lambda: bpy.data.objects.remove(right.object), 4),
        (lambda: bpy.ops.scene.new(type="FULL_COPY"), 4),
        (lambda: reopen(tmp_path / "stage.blend"), 4),
    ):
        change()
        assert_shows_its_region(stage)
        assert kept.items() <= regions(stage).items() and len(stage.screens) == count
    flush()
    assert len({screen.picture for screen in stage.screens}) == 1


@pytest.mark.parametrize("between", ["update", "flush", "reopen"])
def test_a_wall_that_grows_and_shrinks_again_is_back_in_its_place(between, tmp_path):
    stage = api.add_stage([add_wall(name, 4, 2, (4 * x, 0, 0)) for x, name in enumerate("ABC")])
    before = stage.canvas, regions(stage)
    api.Screen(bpy.data.objects["A"]).columns = 5
    assert_shows_its_region(stage)
    assert regions(stage)["A"][:2] != (0, 0)
    if between == "flush":
        flush()
    if between == "reopen":
        reopen(tmp_path / "stage.blend")
    api.Screen(bpy.data.objects["A"]).columns = 4
    assert_shows_its_region(stage)
    assert (stage.canvas, regions(stage)) == before


def test_reading_a_stage_writes_nothing():
    right, main, *_ = add_screens()
    stage = api.add_stage([main, right])
    with paused():
        right.columns = 7
        before = census(), right.crop, right.object["curved_screen_stage"].to_dict()
        assert api.Stage(right).region(right).width == 7 * 16 and stage.picture and stage.outputs()
        assert (census(), right.crop, right.object["curved_screen_stage"].to_dict()) == before


def test_a_full_copy_of_the_scene_has_its_own_stage(tmp_path):
    stage = api.add_stage([add_wall(name, 2, 2, (x, 0, 0)) for x, name in enumerate("XY")])
    bpy.ops.scene.new(type="FULL_COPY")
    copy = api.Stage(bpy.data.objects["X.001"])
    copy.port_pixels = 1000
    bpy.data.objects["X.001"].name = "A"
    reopen(tmp_path / "stage.blend")
    assert (list(regions(stage)), list(regions(copy))) == (["X", "Y"], ["A", "Y.001"])
    assert (stage.port_pixels, copy.port_pixels) == (650_000, 1000)


@pytest.mark.parametrize("how", ["link", "append", "override"])
def test_screens_of_another_file_are_a_stage_of_their_own(how, tmp_path):
    stage = api.add_stage([add_wall(name, 2, 2, (x, 0, 0)) for x, name in enumerate("ABC")])
    for name in ("old", "new"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
    before = stage.canvas, regions(stage)
    with bpy.data.libraries.load(str(tmp_path / "old.blend"), link=how != "append") as (_, loaded):
        loaded.objects = ["A", "C"]
    guests = [obj.override_create() if how == "override" else obj for obj in loaded.objects]
    for obj in guests:
        bpy.context.scene.collection.objects.link(obj)
    assert_shows_its_region(stage)
    assert [screen.object for screen in api.Stage(guests[0]).screens] == guests
    reopen(tmp_path / "new.blend")
    assert (stage.canvas, regions(stage)) == before


def test_a_screen_gets_back_its_picture_crop_and_keyframes():
    left, right = (api.add_screen(resolution=(64, 36)) for _ in range(2))
    left.picture = image = bpy.data.images.new("Mine", 8, 8)
    left.crop = (0, 0, 0.5, 0.25)
    for frame, left.offset in ((10, (0.5, 0)), (1, (0, 0))):
        left.keyframe("offset", frame)
    left.data_block("tiling").driver_add(left.data_path("tiling")).driver.expression = "2"
    flush()
    with user_data_kept("images"):
        stage = api.add_stage([left, right])
        bpy.context.scene.frame_set(10)
        assert (left.offset, left.tiling, stage.warnings) == ((0, 0), (1, 1), [])
        left.keyframe("crop")
        assert "off its region" in stage.warnings[0]
        for index in range(4):
            left.data_block("crop").keyframe_delete(left.data_path("crop", index))
        stage.remove()
        bpy.context.scene.frame_set(1)
    bpy.context.scene.frame_set(10)
    assert (left.picture, left.crop, left.offset, left.tiling) == (image, (0, 0, 0.5, 0.25), (0.5, 0), (2, 1))


def test_one_picture_renders_across_the_screens_without_the_add_on(tmp_path):
    walls = [add_wall(name, 2, 2, (x, 0, 0), pixels=2) for name, x in (("A", -1), ("B", 0), ("C", 1))]
    stage = api.add_stage(walls)
    image = bpy.data.images.new("Show", *stage.canvas, float_buffer=True)
    colors = np.random.default_rng(1).random((4, 12, 4)).astype(np.float32)
    colors[..., 3] = 1
    image.pixels.foreach_set(colors.ravel())
    image.pack()
    stage.picture = image
    bpy.data.objects.remove(walls[2].object)
    add_camera((-0.5, -5, 0.5), ortho_scale=2)
    bpy.context.view_layer.update()
    with without_the_add_on():
        seen = render(tmp_path / "stage.exr", (8 * 15, 4 * 15), 1)[7::15, 7::15, :3]
    assert np.allclose(seen, colors[::-1, :8, :3], atol=0.05)


@nothing_freed_after_updates()
def test_a_picture_given_to_one_screen_plays_across_all():
    right, main, *_ = add_screens()
    api.add_stage([main, right])
    right.picture = image = bpy.data.images.new("Show", 8, 8)
    assert main.picture == image
    main.show_test_picture()
    assert right.picture == main.picture != image
    right.picture = None
    assert main.picture is None


@pytest.mark.parametrize("change", ["columns", "picture"])
def test_undo_takes_back_what_was_shown_after_its_step(change):
    """The pixel map is redrawn after the operator has stored its step."""
    right, main, *_ = add_screens()
    stage = api.add_stage([main, right])
    bpy.context.view_layer.update()
    before = stage.canvas
    for _ in range(2):
        bpy.ops.ed.undo_push()
    with paused():
        setattr(right, change, 5 if change == "columns" else bpy.data.images.new("Show", 8, 8))
        bpy.ops.ed.undo_push()
    flush()
    bpy.ops.ed.undo()
    flush()
    [picture] = {screen.picture for screen in stage.screens}
    assert picture in bpy.data.images[:] and tuple(picture.size) == before == stage.canvas


def test_placing_adding_and_removing():
    right, main, *_ = add_screens()
    stage, monitor = api.add_stage([main, right]), api.add_screen(resolution=(40, 30))
    stage.place(right, 10, 100)
    stage.add(monitor)
    stage.canvas = (400, 0)
    assert stage.canvas == (400, 196) and api.Stage(monitor) == stage
    assert_shows_its_region(stage)
    stage.arrange()
    stage.remove(monitor)
    assert monitor.crop == (0, 0, 1, 1) and len(stage.screens) == 2
    stage.remove()
    with pytest.raises(api.CurvedScreenError, match="in no stage"):
        api.Stage(main)


def test_refusals_change_nothing():
    right, main, *_ = add_screens()
    stage, huge = api.add_stage([main, right]), api.add_screen(resolution=(40_000, 10))
    before = census(), regions(stage)
    for request, message in (
        (lambda: api.add_stage([huge, main]), "in a stage already"),
        (lambda: api.add_stage([huge]), "at most 32,768"),
        (lambda: api.add_stage([]), "1 to 256"),
        (lambda: api.add_stage([None]), "Expected an object"),
        (lambda: stage.add(huge), "at most 32,768"),
        (lambda: stage.place(right, 5, 5), 'overlap "Main"'),
        (lambda: stage.place(right, -1, 200), "at least 0"),
        (lambda: stage.place(right, 32_760, 0), "at most 32,768"),
        (lambda: stage.region(huge), "not in this stage"),
        (lambda: stage.outputs(size=(8, 8)), "doesn't fit an output"),
        (lambda: main.cabling(port_pixels=100), "a port carries only"),
        (lambda: huge.cabling(), "not an LED wall"),
        (lambda: setattr(stage, "canvas", (10, 10)), "at least 320"),
        (lambda: setattr(stage, "picture", "missing.png"), "no file"),
        (lambda: setattr(stage, "viewr", None), "viewer"),
    ):
        with pytest.raises(api.CurvedScreenError, match=message):
            request()
    assert (census(), regions(stage)) == before


def test_limits_just_under_and_just_over(monkeypatch):
    screen, other = api.add_screen(resolution=(16, 16)), api.add_screen(resolution=(16, 16))
    stage = api.add_stage([screen])
    monkeypatch.setattr(members, "MAX_SCREENS", 1)
    with pytest.raises(api.CurvedScreenError, match="1 to 1 screens, not 2"):
        stage.add(other)
    for fits, past in (((32_768, 16), (32_769, 16)), ((16_384, 16_384), (16_384, 16_385))):
        stage.canvas = fits
        with pytest.raises(api.CurvedScreenError, match="at most 32,768"):
            stage.canvas = past
        assert stage.canvas == fits
    assert len(stage.outputs(size=(1, 1))) == 256
    screen.resolution = (257, 1)
    with pytest.raises(api.CurvedScreenError, match="limit is 256"):
        stage.outputs(size=(1, 1))


def test_the_published_sums():
    """Eight cabinets of 500 W draw 19.2 A at 208 V, and a port of 650,000 pixels feeds 39 of 128 × 128."""
    wall = add_wall("Wall", 8, 1, pixels=128)
    wall.cabinet_power = (500, 0)
    assert round(api.add_stage([wall]).power[0] / 208, 1) == 19.2
    wall.columns = 40
    assert list(map(len, wall.cabling(port_pixels=650_000))) == [39, 1]


def assert_same_when_linked(stage, folder):
    before, path = regions(stage), str(folder / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(path, link=True) as (_, target):
        target.objects = list(before)
    for obj in target.objects:
        bpy.context.scene.collection.objects.link(obj)
    stage = api.Stage(target.objects[0])
    assert regions(stage) == before and stage.export(folder / "linked.xml").exists()
    with pytest.raises(api.CurvedScreenError, match="linked from another file"):
        stage.arrange()
    bpy.ops.wm.open_mainfile(filepath=path)


@pytest.mark.parametrize("seed", range(int(os.environ.get("STAGE_SEQUENCES", "2"))))
def test_random_sequence(seed, tmp_path):
    chance = random.Random(seed)
    stage = api.add_stage(add_screens(pixels=4))

    def on_object(operator):
        return lambda screen: (select(screen.object), operator())

    edits = {
        "resize": lambda screen: screen.update(
            {"columns": chance.randint(1, 20), "rows": chance.randint(1, 8)}
        ),
        "duplicate": on_object(bpy.ops.object.duplicate),
        "delete": on_object(bpy.ops.object.delete),
        "take out": stage.remove,
        "bake": lambda screen: api.bake(screen.object, replace=chance.random() < 0.5),
        "picture": lambda _: setattr(
            stage, "picture", chance.choice([None, bpy.data.images.new("Show", 8, 8)])
        ),
        "undo": lambda screen: (setattr(screen, "rows", 9), bpy.ops.ed.undo_push(), bpy.ops.ed.undo()),
        "reopen": lambda _: reopen(tmp_path / "stage.blend"),
        "export": lambda _: stage.export(tmp_path / "show", chance.choice(["RESOLUME", "PLAN", "WIRING"])),
        "hole": lambda screen: screen.cabinet_count > 1 and screen.remove_cabinets([(1, 1)]),
        "rename": lambda screen: setattr(screen.object, "name", f"Wall {chance.random():.4f}"),
        "add": lambda _: stage.add(add_wall("Newcomer", 2, 2, pixels=4)),
        "link": lambda _: assert_same_when_linked(stage, tmp_path),
    }
    for _ in range(16):
        bpy.ops.ed.undo_push()
        live = [screen for screen in stage.screens if screen.object.visible_get()]
        name = chance.choice(list(edits)) if len(live) > 1 else "duplicate"
        screen = chance.choice(live)
        # One that has grown is only shown where it is for as long as there is room.
        resting = [
            each for each in stage.members if each.region == each.given and each.object != screen.object
        ]
        others = {each.object.name: each.region for each in resting}
        print(name)
        edits[name](screen)
        assert_shows_its_region(stage)
        assert others.items() <= regions(stage).items()
    before = regions(stage)
    with user_data_kept("images"):
        flush()
    reopen(tmp_path / "stage.blend")
    assert regions(stage) == before


def test_a_hidden_or_keyed_wall_is_read_at_its_present_size():
    hidden, keyed = (add_wall(name, 2, 2, (4 * x, 0, 0)) for x, name in enumerate("AB"))
    stage = api.add_stage([hidden, keyed])
    for frame, keyed.columns in ((5, 1), (1, 2)):
        keyed.keyframe("columns", frame)
    hidden.object.hide_viewport = True
    bpy.context.view_layer.update()
    hidden.columns = 1
    bpy.context.scene.frame_set(5)
    assert [stage.region(each).width for each in (hidden, keyed)] == [16, 16]


def test_the_panels_show_each_change():
    first, second = (add_wall(name, 2, 2, (4 * x, 0, 0)) for x, name in enumerate("AB"))
    stage, fields = api.add_stage([first, second]), bpy.context.scene.curved_screen_stage
    select(first.object)
    for change, canvas in (
        (lambda: None, (64, 32)),
        (lambda: setattr(second, "rows", 3), (64, 48)),
        (lambda: setattr(fields, "layout", "AUDIENCE"), (160, 48)),
        (lambda: setattr(fields, "canvas", (0, 50)), (160, 50)),
        (lambda: bpy.data.objects.remove(second.object), (32, 50)),
    ):
        change()
        bpy.context.view_layer.update()
        assert fields.canvas[:] == stage.canvas == canvas
