"""A corner billboard, with a ring and a ball that seem to reach out of it."""

import math
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from curved_screen_addon import api
from curved_screen_addon.blender.versions import node_tree_of

from . import studio
from .studio import Point

# The display: a rounded corner between two flat wings, which face −Y and +X.
RADIUS, WING, HEIGHT, SIDE = 0.6, 3.4, 3.4, 4.0
# The height of its middle above the street. The corner of the building stands at the origin.
LEVEL = 4.9


def _box(name: str, low: Point, high: Point, material: Any) -> Any:
    return studio.box(name, np.add(low, high) / 2, np.subtract(high, low), material)


def _dressed(name: str, material: Any) -> Any:
    obj = bpy.context.object
    obj.name = name
    obj.data.materials.append(material)
    return obj


def _slab(name: str, bottom: float, top: float, material: Any, proud: float = 0.0) -> Any:
    """A storey with the display's rounded corner."""
    turns = np.linspace(-math.pi / 2, 0, 17)
    arc = [(-RADIUS + (RADIUS + proud) * math.cos(a), RADIUS + (RADIUS + proud) * math.sin(a)) for a in turns]
    outline = [(-SIDE - 0.3, -proud), *arc, (proud, SIDE + 0.3), (-SIDE - 0.3, SIDE + 0.3)]
    count, mesh = len(outline), bpy.data.meshes.new(name)
    walls = [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    points = [(x, y, z) for z in (bottom, top) for x, y in outline]
    mesh.from_pydata(points, [], [*walls, range(count)[::-1], range(count, 2 * count)])
    mesh.materials.append(material)
    return studio.add(name, mesh)


def _room(bottom: float, top: float) -> list[Any]:
    """The hollow that the display pretends to be. Its frame hides the display's rim, so things can pass it."""
    grey, teal = studio.material("Frame", (0.22, 0.24, 0.28)), studio.material("Room", (0.01, 0.09, 0.16))
    glow = studio.material("Strip", (0.2, 0.8, 1), glow=3)
    parts = [
        _slab("Sill", bottom - 0.1, bottom + 0.55, grey),
        _slab("Lintel", top - 0.55, top + 0.1, grey),
        _box("Left Wall", (-SIDE - 0.3, 0.03, bottom), (-SIDE + 0.3, SIDE, top), teal),
        _box("Back Wall", (-SIDE, SIDE - 0.3, bottom), (-0.03, SIDE + 0.3, top), teal),
    ]
    for step in np.linspace(0.4, SIDE - 0.8, 4):
        parts.append(_box("Strip", (-SIDE, step, bottom), (-SIDE + 0.33, step + 0.05, top), glow))
        parts.append(_box("Strip", (-step - 0.05, SIDE - 0.33, bottom), (-step, SIDE, top), glow))
    lamp = studio.add("Room Light", bpy.data.lights.new("Room Light", "POINT"), location=(-2, 2, LEVEL + 0.3))
    lamp.data.energy, lamp.data.shadow_soft_size = 70, 0.3
    return [*parts, lamp]


def _reaching() -> list[Any]:
    bpy.ops.mesh.primitive_uv_sphere_add(
        segments=48, ring_count=24, radius=0.8, location=(0.6, -0.7, LEVEL - 0.6)
    )
    ball = _dressed("Planet", studio.material("Planet", (1, 0.22, 0.03), roughness=0.25, glow=0.25))
    bpy.ops.mesh.primitive_torus_add(
        major_radius=1.5,
        minor_radius=0.08,
        major_segments=96,
        location=ball.location,
        rotation=(0.55, -0.62, 0.65),
    )
    ring = _dressed("Ring", studio.material("Ring", (1, 0.7, 0.2), roughness=0.3, glow=0.3))
    for obj in (ball, ring):
        obj.data.shade_smooth()
    return [ball, ring]


def add_billboard() -> api.Screen:
    """The billboard, its viewer on the street, and the collection "Billboard Content" that it pretends to hold."""
    screen = api.add_corner(WING, WING, radius=RADIUS, height=HEIGHT, pixels_down=400)
    inset = RADIUS * (1 - math.sqrt(0.5))
    obj = screen.object
    obj.name, obj.location, obj.rotation_euler.z = "Billboard", (-inset, inset, LEVEL), math.pi / 4
    viewer = screen.add_viewer()
    viewer.location, viewer.data.lens = (7.2, -9.5, 1.7), 56
    studio.aim(viewer, (-0.4, 0.4, LEVEL - 0.3))
    content = bpy.data.collections.new("Billboard Content")
    bpy.context.scene.collection.children.link(content)
    for part in (*_room(LEVEL - HEIGHT / 2, LEVEL + HEIGHT / 2), *_reaching()):
        part.users_collection[0].objects.unlink(part)
        content.objects.link(part)
    return screen


def build() -> None:
    screen, scene = add_billboard(), bpy.context.scene
    studio.stage(size=12)
    node_tree_of(scene.world).nodes["Background"].inputs[0].default_value = (0.03, 0.045, 0.1, 1)
    studio.light((9, -6, 7), (0, 0, LEVEL), 0.5)
    stone, bottom, top = studio.material("Stone", (0.06, 0.065, 0.08)), LEVEL - HEIGHT / 2, LEVEL + HEIGHT / 2
    windows = studio.material("Windows", (1, 0.62, 0.3), glow=0.35)
    parts = [_slab("Building", 0, 12, stone, -0.03), _slab("Shop", 0.4, bottom - 0.8, windows, -0.02)]
    parts += [_slab("Ledge", z, z + 0.2, stone, 0.08) for z in (bottom - 0.2, top)]
    parts += [_slab("Storey", z, z + 0.7, windows, -0.02) for z in (top + 0.9, top + 2.6)]
    for place in np.linspace(RADIUS, SIDE + 0.2, 5):
        for low, high in ((0, bottom - 0.1), (top + 0.1, 12)):
            parts.append(_box("Pier", (-place - 0.1, -0.04, low), (-place + 0.1, 0.1, high), stone))
            parts.append(_box("Pier", (-0.1, place - 0.1, low), (0.04, place + 0.1, high), stone))
    screen.leave_out = street = bpy.data.collections.new("Street")
    scene.collection.children.link(street)
    for part in parts:
        part.users_collection[0].objects.unlink(part)
        street.objects.link(part)


def _pixels(path: Path) -> Any:
    image = bpy.data.images.load(str(path))
    return np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))


def render(path: Path) -> None:
    """The content, and beside it the viewer's picture of the billboard that plays it."""
    screen, scene = api.Screen(bpy.data.objects["Billboard"]), bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 16, 4
    with tempfile.TemporaryDirectory() as folder:
        content = screen.render_content(Path(folder, "content.png"))
        screen.preview_content(content)
        bpy.data.collections["Billboard Content"].hide_render = True
        studio.render(Path(folder, "street.png"), (620, 560), 16)
        flat, street = _pixels(content), _pixels(Path(folder, "street.png"))
    sheet = np.pad(flat, ((80, 80), (24, 24), (0, 0)), constant_values=0.09)
    sheet = np.hstack([sheet, street])
    sheet[..., 3] = 1
    image = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels, image.file_format = sheet.ravel().tolist(), "JPEG"
    image.save(filepath=str(path), quality=88)
