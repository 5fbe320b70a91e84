"""What an open file shows, and what its settings read, on each of the recorded frames."""

from collections import defaultdict
from contextlib import suppress

import bpy
import numpy as np

from curved_screen_addon import api
from tests.support.blender import render
from tests.support.scene import corners_by_object

from .scenes import FRAMES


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


def views(obj):
    """By their labels, each with the members that aren't settings."""
    if api.is_screen(obj):
        screen = api.Screen(obj)
        yield (
            obj.name,
            screen,
            "viewer leave_out video_length" + " joint_angles missing_cabinets" * screen.is_wall,
        )
        if screen.has_flat_state:
            sections = {"left_wing": screen.left_wing, "right_wing": screen.right_wing}
            for label, section in (*sections.items(), *enumerate(screen.sections)):
                yield f"{obj.name}.{label}", section, ""
    for view, more in (
        (api.Bend, ""),
        (api.Mirror, "axes group"),
        (api.Sketch, "found"),
        (api.Stage, "viewer"),
    ):
        with suppress(api.CurvedScreenError):
            yield obj.name + " stage" * (view is api.Stage), view(obj), more


def settings():
    """By object, as the API reads them. A view refuses those that its kind lacks."""
    found = {}
    overridden = {obj.override_library.reference for obj in bpy.data.objects if obj.override_library}
    for obj in set(bpy.data.objects) - overridden:
        read = [(label, view, (*view.settings(), *more.split())) for label, view, more in views(obj)]
        if obj.rigid_body:
            read.append((obj.name, obj.rigid_body, ("type", "kinematic", "collision_shape")))
        for label, view, names in read:
            for name in names:
                with suppress(api.CurvedScreenError):
                    value = getattr(view, name)
                    found[f"{label}.{name}"] = np.array(
                        getattr(value, "name", "None" if value is None else value)
                    )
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
