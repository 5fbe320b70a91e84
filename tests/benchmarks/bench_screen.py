import math
import tracemalloc

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from curved_screen_addon import api
from tests.support.blender import evaluated

from .measure import Row, alternating_ms, empty_file, median_ms


def show(obj):
    """Evaluate, normals included: Blender otherwise leaves those to the viewport."""
    obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.corner_normals[0]


def changing(screen, setting, start):
    def change(step):
        setattr(screen, setting, start * (1 + step / 1000))
        show(screen.object)

    return change


def stock_screen():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=128, y_subdivisions=1, rotation=(math.pi / 2, 0, 0))
    obj = bpy.context.object
    bpy.ops.object.transform_apply()
    obj.data.shade_smooth()
    bend = obj.modifiers.new("Bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "Z"
    obj.modifiers.new("Body", "SOLIDIFY")

    def change(step):
        bend.angle = 1 + step / 1000
        show(obj)

    return change


def ray_rows():
    random = np.random.default_rng(0)
    for name, screen, target in (
        ("the default screen", api.add_screen(thickness=0), 0.1),
        ("an LED wall", api.add_led_wall(thickness=0), None),
        ("a doubly curved screen", api.add_screen(radius_vertical=3, thickness=0), 1 / 3),
    ):
        origins = random.normal((0, -1.5, 0), 0.2, (500_000, 3))
        directions = screen.point_at(random.uniform(-0.05, 1.05, (500_000, 2))) - origins
        shown = evaluated(screen.object)
        tree = BVHTree.FromPolygons(shown.points.tolist(), shown.faces)
        rays = list(zip(origins.tolist(), directions.tolist(), strict=True))
        times = alternating_ms(
            lambda _: screen.ray_cast(origins, directions),  # noqa: B023
            lambda _: [tree.ray_cast(origin, direction) for origin, direction in rays],  # noqa: B023
            repeats=7 if target else 3,
        )
        yield Row(f"Cast 500,000 rays at {name}", "A `BVHTree.ray_cast` loop", *times, target)
    peaks = []
    for count in (500_000, 50_000):
        tracemalloc.start()
        screen.ray_cast(origins[:count], directions[:count])
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    yield Row("Memory for 500,000 rays", "50,000 rays", *peaks, 10.5, "MB")


def rows():
    times = alternating_ms(changing(api.add_screen(), "radius", 2), stock_screen(), repeats=999)
    yield Row("Change the radius of the default screen", "Simple Deform + Solidify", *times, 1.5)
    empty_file()
    volume, tenfold = (
        median_ms(changing(api.add_led_wall(columns, 10, joint_angle=0.001), "joint_angle", 0.001), 31)
        for columns in (130, 1300)
    )
    yield Row("Change the angle of 1,300 cabinets", "One frame at 60 Hz", volume, 16, 1)
    yield Row("Change the angle of 13,000 cabinets", "1,300 cabinets", tenfold, volume, 12)
    wall = api.add_led_wall(130, 10, joint_angle=0.001)

    def set_joint(step):
        wall.joint_angles = [*[0.001] * 40, step / 1000, *[0.001] * 88]
        show(wall.object)

    yield Row("Change one joint of 1,300 cabinets", "One frame at 60 Hz", median_ms(set_joint, 31), 16, 1)
    empty_file()
    yield from ray_rows()
