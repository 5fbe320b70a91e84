"""Real exports in Godot and in Chromium, beside Blender's renders."""

import bpy
import numpy as np
import pytest

from curved_screen_addon import api
from tests.support.bend import panel, primitive
from tests.support.blender import add_object
from tests.support.content import save_picture
from tests.support.tilt import MARKER, Stroke, write

from .shoot import Shoot, paint

pytestmark = [pytest.mark.usefixtures("trees"), pytest.mark.parametrize("engine", ["THREE", "GODOT"])]


def pictured_screen(folder, **settings):
    v, u = np.mgrid[:128, :256]
    screen = api.add_screen(width=2.4, height=1.2, radius=1.5, thickness=0.05, **settings)
    screen.picture = save_picture(
        folder / "picture.png", np.dstack([u, 2 * v, (u // 64 + v // 64) % 2 * 200])
    )
    screen.fit = "STRETCH"
    return screen


def monkey(name, color, is_culled=False, **properties):
    obj = primitive("monkey", size=0.6)
    obj.data.shade_smooth()
    obj.data.materials.append(paint(color, is_culled))
    for key, value in {"name": name, **properties}.items():
        setattr(obj, key, value)
    return obj


def test_screen(engine, tmp_path):
    shoot, screen = Shoot(engine, tmp_path, is_lit=True), pictured_screen(tmp_path, shading="STANDARD")
    screen.roughness, screen.corner_radius = 0.6, 0.2
    obj, hits = screen.object, []
    obj.location, obj.rotation_euler = (0.2, 0.3, 0.1), (0, 0.1, 0.2)
    assert shoot.export(obj).notes == []
    rays = [((0.3, -3, 0.2), (x, 3, z)) for x in np.linspace(-1.7, 1.7, 9) for z in (-0.4, 0.1)]
    rays.append(((0, 3, 0), (0, -1, 0)))
    for radius, vertical, amount, scale in (
        (1.5, 0, 1, (1, 1, 1)),
        (0, 0, 1, (1, 1, 1)),
        (-0.8, 0, 0.7, (1, 1, 1)),
        (1.2, 2, 1, (1.4, 0.8, 1.2)),
        (1.2, 0, 1, (-1.4, 1, 1)),
    ):
        screen.radius, screen.radius_vertical, screen.amount, obj.scale = radius, vertical, amount, scale
        shoot.take(moved=[obj], rays=rays, radius=radius, vertical_radius=vertical, amount=amount)
        hit = screen.ray_cast(*np.array(rays).transpose(1, 0, 2))
        hits.append(np.where(hit.front[:, None], hit.uv, np.nan))
    screen.width, screen.height, screen.thickness, screen.radius = 1.6, 1.5, 0.2, 0.7
    shoot.take(width=1.6, height=1.5, thickness=0.2, radius=0.7)
    # Only the bent part is in view.
    shoot.take(eye=(0.2, -0.4, 0.1), at=(1.2, -0.4, 0.3))
    for uv, result in zip(hits, shoot.compare()[:-2], strict=True):
        found = np.array([each or (np.nan, np.nan) for each in result["uv"]])
        assert 4 < np.isfinite(uv[:, 0]).sum() < len(rays)
        np.testing.assert_allclose(found * (1, -1) + (0, 1), uv, atol=1e-3)


def test_menu_with_attachments(engine, tmp_path):
    shoot, screen = Shoot(engine, tmp_path, is_lit=True), pictured_screen(tmp_path)
    screen.bezel, screen.chin = 0.06, 0.15
    button = panel("Button", 0.9, 0.3, location=(-0.5, -0.1, 0.2))
    button.data.materials.append(paint((0.8, 0.3, 0.1)))
    screen.attach(button)
    knob = monkey("Knob", (0.1, 0.6, 0.2), location=(0.8, -0.25, -0.2))
    monkey("Rider", (0.6, 0.6, 0.1), parent=knob, location=(-0.5, -0.2, 0.4), scale=(0.5,) * 3)
    screen.attach(knob, "RIGID")
    screen.object.scale = (0.8, 1, 1)
    assert "bezel" in shoot.export(screen.object).notes[0]
    shoot.take()
    screen.radius, screen.radius_vertical, screen.object.scale = -1.2, -3, (0.9, 1, 1)
    shoot.take(moved=[screen.object], radius=-1.2, vertical_radius=-3)
    shoot.compare()


def test_bent_family(engine, tmp_path):
    shoot = Shoot(engine, tmp_path, is_lit=True)
    bar = primitive("cube", size=1, scale=(3, 0.7, 0.1), rotation=(1.1, 0, 0.2))
    bar.data.materials.append(paint((0.2, 0.4, 0.8)))
    head = monkey("Head", (0.8, 0.5, 0.2), parent=bar, location=(1, 0, 0.2))
    # With so many vertices, Godot bends it in the shader.
    head.modifiers.new("Smooth", "SUBSURF").levels = 2
    bend = api.bend(bar, radius=-1.5, direction=0.3, center="MIDDLE")
    assert shoot.export(bar).notes == []
    shoot.take()
    bend.radius = 1
    shoot.take(radius=1)
    assert all(result["shaders"] for result in shoot.compare() if engine == "GODOT")


def test_wall_with_wings(engine, tmp_path):
    shoot, wall = Shoot(engine, tmp_path), api.add_led_wall(columns=4, rows=2, joint_angle=0.3)
    wall.left_wing.columns, wall.left_wing.hinge = 1, 0.6
    wall.picture = save_picture(tmp_path / "plain.png", np.full((4, 10, 3), (200, 90, 30)))
    assert "cabinets" in shoot.export(wall.object).notes[0]
    shoot.take(rays=[((0.2, -3, 0.1), (0, 1, 0))])
    [(u, v)] = wall.ray_cast((0.2, -3, 0.1), (0, 1, 0)).uv
    np.testing.assert_allclose(shoot.compare()[0]["uv"], [(u, 1 - v)], atol=1e-4)


@pytest.mark.parametrize(
    "symmetry",
    [
        {"group": "Dnd", "order": 2},
        {"group": "HELIX", "order": 5, "turn": 1.2, "rise": 0.2, "growth": 0.85},
    ],
    ids=lambda each: each["group"],
)
def test_mirror(engine, symmetry, tmp_path):
    shoot, parent = Shoot(engine, tmp_path, is_lit=True), add_object("Sketch", rotation_euler=(0, 0.1, 0.3))
    head = monkey(
        "Head", (0.8, 0.3, 0.1), parent=parent, location=(1, -0.4, 0.4), rotation_euler=(0.2, 0.3, 0.5)
    )
    single = monkey("Alone", (0.1, 0.3, 0.8), is_culled=True, parent=parent, location=(0.2, 0, 0.9))
    monkey("Culled", (0.2, 0.7, 0.2), is_culled=True, parent=parent, location=(1.3, -0.9, -0.3))
    api.mirror_children(parent, **symmetry).leave_out(single)
    shoot.export(parent)
    shoot.take()
    parent.location, parent.rotation_euler, parent.scale = (0.3, 0.2, 0), (0.3, 0, -0.4), (-1.2, 0.9, 1)
    head.location.x, head.scale = 0.7, (1, -0.7, 1)
    shoot.take(moved=[parent, head])
    new = add_object("New", head.data, parent=parent, location=(1.6, 0.3, -0.4), scale=(-1, 1, 1))
    shoot.take(moved=[new], added={"New": "Head"})
    # In Godot, the two-sided head has one more mesh, with its faces turned.
    assert {result["meshes"] for result in shoot.compare()} <= {3, 4, 5}


def test_imported_sketch(engine, tmp_path):
    """In Godot, with the renderer whose own materials show vertex colors too dark."""
    shoot = Shoot(engine, tmp_path, renderer="gl_compatibility")
    strokes = [
        Stroke([(x, height + x / 4, 0) for x in (2, 7, 12)], MARKER, color, size=3)
        for height, color in ((0, (0.9, 0.5, 0.25, 1)), (-6, (0.2, 0.4, 0.7, 1)))
    ]
    path = write(tmp_path, [each for stroke in strokes for each in (stroke, stroke.mirrored())])
    shoot.export(api.import_tilt(path))
    shoot.take()
    # Only a copy is in view.
    shoot.take(eye=(-0.7, -0.8, 0), at=(-0.7, 0, 0))
    assert shoot.compare()[0]["meshes"] == 1


def test_amount_plays_without_a_shader(engine, tmp_path):
    shoot, screen = Shoot(engine, tmp_path, animated=True), pictured_screen(tmp_path)
    bpy.context.scene.frame_end = 24
    for frame, screen.amount in ((1, 0), (24, 1)):
        screen.keyframe("amount", frame)
    screen.export(tmp_path / "export" / "model.glb")
    for frame in (1, 9, 14, 23):
        bpy.context.scene.frame_set(frame)
        shoot.take(eye=(1, -3, 3))
    shoot.compare()
