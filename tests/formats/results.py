"""What an open file shows, and what its settings read, on each of the recorded frames."""

from collections import defaultdict

import bpy
import numpy as np

from curved_screen_addon import api
from tests.support.blender import render
from tests.support.scene import corners_by_object

from .scenes import FRAMES

SCREEN = "width height radius amount thickness keep_radius resolution viewer leave_out"
PICTURE = "fit crop tiling offset shading color brightness metallic roughness show_pixels pixel_gap"
VIDEO = "video_start video_loop video_length"
SMOOTH, WALL = "radius_vertical segments", "columns rows joint_angle cabinet_size cabinet_pixels joint_limits"
BEND = "radius facing tolerance radius_vertical amount keep_radius max_faces subdivide"


def shown():
    """For each object and its copies: each face corner's place, UV and normal, or each pencil point's radius."""
    found = defaultdict(list)
    for name, rows in corners_by_object().items():
        found[name].append(rows[:, [0, 1, 2, 9, 10, 3, 4, 5]])
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "GREASEPENCIL":
            for stroke in instance.object.data.layers[0].current_frame().drawing.strokes:
                rows = [
                    [*(instance.matrix_world @ at.position), at.radius, 0, 0, 0, 0] for at in stroke.points
                ]
                found[instance.object.original.name].append(rows)
    return {name: np.vstack(rows).astype(np.float32) for name, rows in found.items()}


def settings():
    """By object, as the API reads them."""
    found = {}

    def read(label, view, names):
        for name in names.split():
            value = getattr(view, name)
            found[f"{label}.{name}"] = np.array(getattr(value, "name", "None" if value is None else value))

    overridden = {obj.override_library.reference for obj in bpy.data.objects if obj.override_library}
    for obj in set(bpy.data.objects) - overridden:
        if api.is_screen(obj):
            screen = api.Screen(obj)
            read(obj.name, screen, f"{SCREEN} {PICTURE} {VIDEO} {WALL if obj.name == 'Wall' else SMOOTH}")
            for side in ("left_wing", "right_wing"):
                read(f"{obj.name}.{side}", getattr(screen, side), "width radius hinge gap")
        elif obj.name in ("Plane", "Sphere", "Logo", "Plate"):
            read(obj.name, api.Bend(obj), BEND)
        elif api.is_mirrored(obj):
            read(obj.name, api.Mirror(obj), "axes group order")
        elif obj.name == "Imported":
            read(obj.name, api.Sketch(obj), "reveal width shape shading found")
        if obj.rigid_body:
            read(obj.name, obj.rigid_body, "type kinematic collision_shape")
    return found


def results(folder, with_settings=True):
    found, scene = {}, bpy.context.scene
    for frame in FRAMES:
        scene.frame_set(frame)
        kinds = {"corners": shown(), "setting": settings() if with_settings else {}}
        if scene.camera:
            kinds["render"] = {"pixels": render(folder / "shown.png", (32, 32), samples=64)[..., :3]}
        found |= {f"{kind} {frame} {name}": value for kind in kinds for name, value in kinds[kind].items()}
    return found
