"""Small scenes that use everything the add-on stores in a file, each setting away from its default."""

import math
from pathlib import Path

import bpy
import numpy as np

from curved_screen_addon import api
from tests.support import tilt as tilt_support
from tests.support.bend import panel, primitive, text
from tests.support.blender import add_camera, add_object
from tests.support.content import noise, save_picture, save_sequence, save_video
from tests.support.mirror import add_collection, add_stroke
from tests.support.scene import select
from tests.support.viewer import glowing, set_sky

FRAMES = (1, 3, 6)


def key(view, **ranges):
    for setting, (first, last) in ranges.items():
        for frame, value in ((FRAMES[0], first), (FRAMES[-1], last)):
            setattr(view, setting, value)
            view.keyframe(setting, frame)


def key_object(obj, setting, first, last):
    for frame, value in ((FRAMES[0], first), (FRAMES[-1], last)):
        setattr(obj, setting, value)
        obj.keyframe_insert(setting, frame=frame)


def named(view, name, location):
    view.object.name, view.object.location = name, location
    return view


def screens(_):
    winged = named(api.add_screen(segments=6, resolution=(48, 16)), "Winged", (0, 0, 0))
    key(winged, width=(2, 2.5), height=(1, 0.8), radius=(2, 3), amount=(0.2, 1), thickness=(0.02, 0.1))
    key(winged.left_wing, width=(0.5, 1), radius=(1, 2), hinge=(0.2, 0.6), gap=(0.01, 0.1))
    key(winged.right_wing, width=(1, 0.4), radius=(-1, -3), hinge=(-0.3, 0.3), gap=(0.2, 0.05))
    key_object(winged.object, "scale", (1, 1, 1), (-1.5, 1, 2))
    winged.attach(panel("Label", 0.8, 0.2, location=(0.3, -0.02, 0.2)))
    winged.attach(panel("Knob", 0.1, 0.1, location=(-0.7, -0.05, -0.2)), mode="RIGID")

    dome = named(api.add_screen(height=0.3, radius=-2, thickness=0, resolution=(32, 8)), "Dome", (0, 0, 3))
    dome.object.scale.x, dome.keep_radius, dome.picture = 2, False, None
    key(dome, radius_vertical=(4, 6), segments=(3, 5))
    driver = dome.object.driver_add(dome.data_path("radius")).driver
    driver.expression = "-2 - frame"

    wall = api.add_led_wall(3, 2, cabinet_size=(0.6, 0.4), cabinet_pixels=(12, 8), thickness=0.05)
    named(wall, "Wall", (0, 0, -3)).joint_limits = (0.4, 0.1)
    key(wall, joint_angle=(0.1, 0.3), amount=(0.5, 1), columns=(3, 4), rows=(2, 3))
    key(wall.left_wing, width=(0.6, 1.2), radius=(-9, -3), hinge=(0.5, 0.1), gap=(0, 0.1))
    wall.right_wing.columns = 2
    wall.attach(panel("Sign", 1, 0.2, location=(0, -0.05, -3)))
    wall.make_collider()


def bends(_):
    sheet = primitive("plane")
    sheet.scale.x = 1.5
    bend = api.bend(sheet, tolerance=0.02)
    key(bend, radius=(2, -3), amount=(0.3, 1), radius_vertical=(5, 4))

    ball = primitive("uv_sphere", segments=8, ring_count=4, location=(4, 0, 0), scale=(2, 1, 1))
    ball.data.shade_smooth()
    bend = api.bend(ball, radius=4, facing="X", keep_radius=False, max_faces=300, tolerance=0.01)
    bend.subdivide = True
    key(bend, amount=(1, 0.5))

    logo = add_object("Logo", location=(0, 0, 3), rotation_euler=(0, 0, 0.4))
    key_object(panel("Plate", parent=logo), "location", (0, 0.1, 0), (0.5, 0.1, 0))
    text("LT", parent=logo, rotation_euler=(math.pi / 2, 0, 0))
    key(api.bend(logo, radius=1.5, tolerance=0.01), amount=(0.1, 1))


def sketches(folder):
    outer = add_object("Outer", scale=(1, -2, 1))
    key_object(outer, "rotation_euler", (0.1, 0.2, 0.3), (0.5, 0, 1))
    key_object(add_stroke(outer, name="Moving"), "location", (1, 0, 0), (2, 1, 1))
    add_collection("Elsewhere", add_stroke(outer, name="Filed"))
    add_stroke(outer, (2, 2, 2), name="Hidden").hide_set(True)
    inner = add_object("Inner", parent=outer, location=(3, 0, 1))
    add_stroke(inner, (0.5, 0.1, 0), name="Petal")
    api.mirror_children(inner, group="Cnv", order=3)
    api.mirror_children(outer, axes="XZ").leave_out(add_stroke(outer, (1, 1, -1), name="Single"))

    strokes = tilt_support.scribbles(2) + tilt_support.with_copies(
        tilt_support.scribbles(6, 1), (1, 0.5, 0), 1
    )
    sketch = api.Sketch(api.import_tilt(tilt_support.write(folder, strokes, "Imported.tilt")))
    assert sketch.found.planes == 1
    sketch.shape, sketch.shading = "TUBE", "UNLIT"
    key(sketch, reveal=(0.3, 1), width=(2, 3))
    pencil = api.import_tilt(tilt_support.write(folder, strokes, "Pencil.tilt"), grease_pencil=True)
    key(api.Sketch(pencil), reveal=(0.4, 1), width=(1, 2))


def pictures(folder):
    """The picture files lie beside the .blend."""
    bpy.context.scene.view_settings.view_transform = "Standard"
    add_camera((0, -6, 0), ortho_scale=4)
    set_sky((0.8, 0.8, 0.8))
    still, lit, video, sequence = (
        named(api.add_screen(2, 2, 0, segments=1, resolution=(4, 4)), name, (x, 0, z))
        for name, x, z in (("Still", -1, 1), ("Lit", 1, 1), ("Video", -1, -1), ("Sequence", 1, -1))
    )
    y, x = np.indices((16, 32))
    still.picture = save_picture(folder / "still.png", np.dstack([x * 8, y * 16, 200 - x * 4]))
    still.fit, still.show_pixels, still.pixel_gap = "FILL", True, 0
    key(still, crop=((0, 0, 1, 1), (0.25, 0.1, 0.9, 0.8)), offset=((0, 0), (0.1, 0.2)), brightness=(1, 0.5))
    lit.picture, lit.shading, lit.fit, lit.tiling = None, "STANDARD", "STRETCH", (2, 3)
    key(lit, color=((1, 0.2, 0.1), (0.1, 0.3, 1)), metallic=(0.9, 1), roughness=(0.1, 0.2))
    video.picture = save_video(folder / "video.mp4", 3)
    video.video_start = 2
    sequence.open_picture(save_sequence(folder, (1, 2, 3))[0], sequence=True)
    sequence.video_start, sequence.video_loop = 3, False
    for image in bpy.data.images:
        image.filepath = f"//{Path(image.filepath).name}"


def viewer(_):
    """Opens on the content scene."""
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.view_settings.view_transform = "Standard"
    set_sky((0.1, 0.2, 0.4))
    screen = named(api.add_screen(3, 3, 4, segments=4, resolution=(32, 32)), "Stage", (0, 0, 0))
    key(screen, amount=(0, 1))
    key_object(screen.add_viewer(), "location", (-1, -4, 0), (1, -3, 0.5))
    panel("Backdrop", location=(0, 2, 0.5)).data.materials.append(glowing((1, 0.5, 0.1)))
    screen.leave_out = add_collection("Building", panel("Facade", location=(0, -1, 0)))
    bpy.context.window.scene = screen.set_up_content_scene()


def baked(folder):
    """Each source is still there, hidden."""
    bpy.context.scene.frame_end = FRAMES[-1]
    screen = named(api.add_screen(segments=6, resolution=(48, 16)), "Menu", (0, 0, 0))
    key(screen, amount=(0.2, 1))
    screen.attach(panel("Label", 0.8, 0.2, location=(0.3, -0.02, 0.2)))
    screen.attach(panel("Knob", 0.1, 0.1, location=(-0.7, -0.05, -0.2)), mode="RIGID")
    api.bake(screen.object, shape_keys=True)
    api.bake(named(api.add_led_wall(3, 2, cabinet_pixels=(12, 8)), "Wall", (0, 0, -3)).object)
    api.bake(api.bend(panel("Plane", location=(4, 0, 0)), tolerance=0.02).object)

    parent = add_object("Sketch", location=(0, 0, 3))
    add_stroke(parent, name="Petal")
    add_stroke(parent, (2, 1, 1), name="Unrendered").hide_render = True
    api.bake(api.mirror_children(parent, group="Cnv", order=2).parent)
    api.bake(api.import_tilt(tilt_support.write(folder, tilt_support.scribbles(2), "Imported.tilt")))


def shapes(folder):
    rig = named(api.add_screen(segments=3, resolution=(32, 18)), "Rig", (0, 0, 0))
    for side, radius in (("LEFT", 2), ("LEFT", -1), ("RIGHT", 0), ("RIGHT", 3)):
        rig.add_section(side, 1, radius, hinge=0.2, gap=0.05)
    key(rig, amount=(0.2, 1))
    rig.attach(panel("Label", 3.5, 0.2, location=(1, -0.02, 0.2)))
    rig.attach(panel("Knob", 0.1, 0.1, location=(-2.5, -0.05, -0.2)), mode="RIGID")

    card = named(api.add_screen(segments=2, resolution=(32, 18)), "Card", (0, 0, 2))
    card.picture, card.picture_turn, card.use_alpha = save_picture(folder / "card.png", noise(8, 4)), 90, True
    card.picture.pack()
    card.picture.filepath_raw = "//card.png"
    key(card, corner_radius=(0.05, 0.2), opacity=(0.3, 0.8))

    dome = named(api.add_dome(3, resolution=64), "Planetarium", (6, 0, 0))
    dome.segments = 8
    key(dome, diameter=(3, 3.5), aperture=(2.5, 4), tilt=(0, 0.4))
    own = api.make_screen(primitive("plane", location=(-6, 0, 0)), (32, 16))
    own.attach(panel("Badge", 0.2, 0.2, location=(-6, 0.2, 0.2)))
    own.attach(panel("Exit", 0.4, 0.2, location=(-6.4, -0.4, 0.3)), mode="RIGID")
    rig.picture = dome.picture = own.picture = None


def stage(_):
    bpy.context.scene.view_settings.view_transform = "Standard"
    add_camera((0, -9, 0.5), ortho_scale=7)
    wall = api.add_led_wall(4, 3, preset="BP2V2", standing=True)
    wall.cabinet_pixels, wall.joint_step = (8, 8), math.radians(2.5)
    wall.add_section("RIGHT", columns=2)
    wall.add_section("RIGHT", columns=1, hinge=0.2)
    wall.joint_angles = "5 2.5 0 7.5 0 10"
    wall.remove_cabinets([(2, 3), (6, 1)])
    key(wall, amount=(0.5, 1))
    totem = named(api.add_screen(1, 2, segments=2, resolution=(8, 16)), "Totem", (-2.5, 0, 1))
    show = api.add_stage([wall, totem])
    show.place(totem, 70, 4)
    show.viewer = add_object("Eye", location=(0, -5, 1.6))
    show.output_size, show.port_pixels, show.cable_corner = (64, 32), 256, "BOTTOM_RIGHT"
    show.cable_direction = "HORIZONTAL"


def whole_bends(_):
    page = api.bend(panel("Page"), radius=0.4, limits=(0.2, 0.8), direction=0.5, tolerance=0.02)
    key(page, limits=((0.2, 0.8), (0, 0.6)), direction=(0.5, 0.2))
    ring = text("LT", location=(4, 0, 0), rotation_euler=(math.pi / 2, 0, 0))
    ring.name = "Ring"
    api.bend(ring, angle=3, center="MIDDLE", tolerance=0.02).arch = True
    cup = primitive("cone", vertices=24, radius1=0.5, radius2=0.8, location=(-4, 0, 0))
    label = api.bend(panel("Wrapped", 1, 0.4, location=(-4, -1, 0)), tolerance=0.02)
    label.wrap_around(cup, offset=0.01)
    key(label, cone=(label.cone, 0.3))
    select(*(panel(name, 0.5, 0.5, location=(x, 0, 3)) for name, x in (("Loose", -0.5), ("Other", 0.5))))
    bpy.ops.curved_screen.bend(tolerance=0.02)


def patterns(_):
    bpy.context.scene.view_settings.view_transform = "Standard"
    add_camera((0, -9, 0), ortho_scale=4)
    set_sky((0.8, 0.8, 0.8))
    paper = add_object("Paper", location=(0, 0, 9))
    add_stroke(paper, (0.2, 0.1, 0), name="Motif")
    add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), parent=paper, location=(0.3, 0.1, 0))
    api.mirror_children(paper, group="pmg", cell=(1, 2), repeat=(2, 1), lights=True)
    vine = api.add_sketch()
    line = api.add_stroke(vine.parent, radius=0.3, color=(1, 0.1, 0.1))
    line.data.bevel_resolution = 0
    spline = line.data.splines.new("POLY")
    spline.points.add(1)
    spline.points[0].co, spline.points[1].co = (0.5, 0, -1, 1), (1.5, 0, -1, 1)
    api.mirror_children(vine.parent, group="HELIX", order=3, turn=0.5, rise=0.8, growth=0.9, hue_shift=1)


def moving_bakes(folder):
    bpy.context.scene.frame_end = FRAMES[-1]
    screen = named(api.add_screen(segments=4, resolution=(32, 18)), "Menu", (0, 0, 0))
    key(screen, amount=(0.2, 1))
    api.bake(screen.object)
    wall = named(api.add_led_wall(2, 1, cabinet_pixels=(8, 8)), "Growing", (0, 0, -3))
    key(wall, columns=(2, 4))
    api.bake(wall.object)
    wing = add_stroke(add_object("Bird", location=(0, 0, 3)), name="Wing")
    key_object(wing, "rotation_euler", (0, 0, 0), (0, 1, 0))
    api.bake(api.mirror_children(wing.parent).parent)
    for name, is_pencil in (("Imported.tilt", False), ("Pencil.tilt", True)):
        root = api.import_tilt(
            tilt_support.write(folder, tilt_support.scribbles(2), name), grease_pencil=is_pencil
        )
        key(api.Sketch(root), reveal=(0.6, 1))
        api.bake(root)


def products(_):
    monitor = named(api.add_screen(segments=3, resolution=(32, 18), shading="GLASS"), "Monitor", (0, 0, 0))
    monitor.add_section("LEFT", 1, 2, hinge=0.3, gap=0.1)
    key(monitor, bezel=(0.02, 0.04), chin=(0.05, 0.1), amount=(0.2, 1))
    knob = panel("Knob", 0.1, 0.1, location=(0.2, -0.05, -0.2))
    key_object(knob, "location", (0.2, -0.05, -0.2), (0.8, -0.05, 0.1))
    monitor.attach(knob, mode="RIGID")
    monitor.attach(panel("Label", 0.5, 0.1, location=(0, -0.02, 0.3)))
    dome = named(api.add_dome(2, resolution=32), "Panorama", (0, 6, 0))
    dome.segments, dome.projection = 8, "EQUIRECTANGULAR"

    carpet = panel("Carpet", 2, 0.5, location=(4, 0, 0))
    roll = api.bend(carpet, radius=0.3, limits=(0.1, 1), roll_gap=0.05, tolerance=0.02)
    key(roll, limits=((0.1, 1), (0.5, 1)))
    band = panel("Band", 1, 0.2, location=(4, 0, 2))
    panel("Buckle", 0.2, 0.1, location=(0.2, -0.02, 0), parent=band)
    key(api.bend(band, angle=1, hold_angle=True, tolerance=0.02), angle=(1, 4))
    cup = primitive("cone", vertices=12, radius1=0.5, radius2=0.8, location=(-4, 0, 0))
    api.bend(panel("Wrapped", 0.6, 0.4, location=(-4, -1, 0)), tolerance=0.02).wrap_around(cup, offset=0.01)

    hull = primitive("cube", size=1, location=(0.5, 0, 5))
    api.mirror_objects([hull, add_stroke(None, (1, 0, 5), name="Wing")]).weld(hull)
    api.mirror_objects([add_stroke(None, (1, 0, 7), name="Alone")]).enabled = False

    walls = [api.add_led_wall(2, 1, cabinet_pixels=(side, side), standing=True) for side in (8, 4)]
    for wall, x in zip(walls, (-1, 1), strict=True):
        wall.object.location = (x, 0, -4)
    api.add_stage(walls, layout="AUDIENCE").revision = "B"


def divisions(_):
    menu = named(api.add_screen(segments=3, resolution=(32, 18), radius=1.7), "Menu", (0, 0, 0))
    menu.attach(panel("Banner", 1.5, 0.2, location=(0, -0.02, 0)))
    wall = named(api.add_led_wall(2, 1, cabinet_pixels=(4, 4)), "Wall", (0, 4, 0))
    wall.add_section("LEFT", 1, 3)
    wall.cabinet_size = (0.6, 0.3)
    flag = panel("Flag", 2, 0.5, location=(4, 0, 0))
    flag.shape_key_add()
    gust = flag.shape_key_add(name="Gust")
    gust.data[1].co.z -= 0.2
    for frame, gust.value in ((FRAMES[0], 0), (FRAMES[-1], 1)):
        gust.keyframe_insert("value", frame=frame)
    api.bend(flag, radius=3, tolerance=0.02)


SCENES = {
    number: {build.__name__: build for build in builds}
    for number, builds in (
        ("1", (screens, bends, sketches, pictures, viewer, baked)),
        ("2", (shapes, stage, whole_bends, patterns, moving_bakes, viewer)),
        ("3", (products, divisions)),
    )
}


def own_cabinet():
    wall = api.add_led_wall(2, 1, cabinet_size=(0.6, 0.3375), cabinet_pixels=(96, 54), thickness=0.04)
    wall.joint_limits = (0.2, 0.1)
    return wall


# What a user has made, and saves as "My monitor" and "My cabinet".
PRESETS = {"monitor": lambda: api.add_screen(0.8, 0.3, 2.3, resolution=(640, 240)), "cabinet": own_cabinet}
