"""Grease Pencil in a bake: with our modifiers applied to every frame, or as tubes."""

from typing import Any, cast

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Mesh, Modifier, Object

from ..blender.context import current, sure
from ..blender.meshes import integers, read, store
from ..blender.scratch import Scratch, copy_of
from ..blender.versions import sweep_scale
from ..core.tilt.brushes import UNLIT
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import KIND
from ..tilt.groups import MESH_COLOR
from ..tilt.materials import STROKE_MATERIALS
from .clips import Frames
from .geometry import EvaluatedGeometry, corner_slots, points_of
from .timeline import in_sight, play

_TUBE_SIDES = 12


def layers_of(obj: Object) -> Any:
    """Returns its layers. Their type has another name in each version of Blender."""
    return sure(obj.data).path_resolve("layers")


def applied_modifiers(obj: Object) -> list[Modifier]:
    """Returns the stack up to the last of ours. The others stay, for they may play over time."""
    groups = [getattr(each, "node_group", None) for each in obj.modifiers]
    ends = [place + 1 for place, group in enumerate(groups) if group and KIND in group]
    return obj.modifiers[: max(ends, default=0)]


def applied_drawing(source: Object, frames: Frames | None, depsgraph: Depsgraph) -> ID:
    """Returns its data with our modifiers applied. A frame on which the shape changes gets a drawing of its own."""
    changes, context = _changes(source, frames, depsgraph) if frames else [], current()
    with Scratch() as scratch:
        obj = scratch.add(copy_of(source))
        obj.data = copy_of(source.data)
        for layer in layers_of(obj):
            own = sorted(frame.frame_number for frame in layer.frames)
            for number in changes:
                if number not in own and (earlier := [each for each in own if each < number]):
                    layer.frames.copy(earlier[-1], number)
        sure(context.scene.collection).objects.link(obj)
        with in_sight([obj]), context.temp_override(object=obj, active_object=obj):
            for name in [each.name for each in applied_modifiers(obj) if each.show_render]:
                obj.modifiers[name].show_viewport = True
                bpy.ops.object.modifier_apply(modifier=name, all_keyframes=True)
        return sure(obj.data)


def _changes(source: Object, frames: Frames, depsgraph: Depsgraph) -> list[int]:
    changes, last = [], None
    for _ in play(frames, [source]):
        drawn = (layer.current_frame() for layer in layers_of(source.evaluated_get(depsgraph)))
        stamp = [points_of(each.drawing).tobytes() for each in drawn if each]
        if last is not None and stamp != last:
            changes.append(current().scene.frame_current)
        last = stamp
    return [frames[0], *changes] if changes else []


def as_tubes(graph: Graph, geometry: Socket) -> Socket:
    drawn = graph.add("GeometryNodeGreasePencilToCurves", {0: geometry, "Layers as Instances": True})
    parts = graph.node("GeometryNodeSeparateComponents", {0: geometry})
    lines = graph.add("GeometryNodeRealizeInstances", {0: graph.join(drawn, parts["Curve"])})
    profile = graph.add("GeometryNodeCurvePrimitiveCircle", {"Resolution": _TUBE_SIDES, "Radius": 1})
    inputs = {"Curve": lines, "Profile Curve": profile, "Fill Caps": True}
    tubes = graph.add("GeometryNodeCurveToMesh", inputs | sweep_scale(graph.add("GeometryNodeInputRadius")))
    return graph.join(tubes, parts["Mesh"])


def inked(source: Object, tubes: EvaluatedGeometry) -> EvaluatedGeometry:
    """Puts a drawing's colours on the vertices of its tubes, since its materials don't work on a mesh."""
    mesh = cast(Mesh, tubes.data)
    inks = [slot.material and slot.material.grease_pencil for slot in source.material_slots] or [None]
    palette = np.array([np.array(ink.color) if ink else (0, 0, 0, 1) for ink in inks], np.float32)
    colors = np.tile(palette[0], (len(mesh.vertices), 1))
    colors[integers(mesh.loops, "vertex_index")] = palette[corner_slots(mesh).clip(0, len(inks) - 1)]
    if (painted := mesh.attributes.get("vertex_color")) and painted.domain == "POINT":
        paint = read(painted.data, "color", 4)
        colors[:, :3] += (paint[:, :3] - colors[:, :3]) * paint[:, 3:]
    store(mesh, MESH_COLOR, "FLOAT_COLOR", "POINT", colors)
    return tubes._replace(materials=[STROKE_MATERIALS[UNLIT].ensure()])
