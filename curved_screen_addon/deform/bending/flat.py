"""Measures the geometry as it enters a bend."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Euler

from ...blender.context import sure
from ...blender.evaluation import showing, shown_points
from ...blender.hierarchy import MESH_LIKE
from ...blender.meshes import mesh_of, vectors
from ...core.arrays import Array, transformed
from ...core.bend import directed
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs
from ...nodes.socket_spec import Stored
from ..deformable import is_generated
from ..groups.inputs import ARCHING, FACINGS, FARTHEST
from .bend_group import members_of, origin_of

Settings = Mapping[str, Stored]


class Flat(NamedTuple):
    """The geometry's box in flat space, which is scaled, about the center, faces -Y and has the curve along X."""

    from_origin: Array
    low: Array
    high: Array
    # The middle of the geometry, in the origin's space.
    middle: Array

    def curved_range(self, settings: Settings) -> tuple[float, float]:
        start, end = sorted((settings["Limit Start"], settings["Limit End"]))
        ends = (self.low[0], self.high[0])
        left, right = np.clip(ends, start, end) if settings["Use Limits"] else ends
        return float(left), float(right)

    def angle(self, settings: Settings) -> float:
        left, right = self.curved_range(settings)
        return (right - left) / settings["Radius"] if settings["Radius"] else 0.0

    def radius_for(self, angle: float, settings: Settings) -> float:
        left, right = self.curved_range(settings)
        if right - left <= (self.high - self.low).max() * 1e-6:
            where = "within its limits" if settings["Use Limits"] else "along the curve"
            raise CurvedScreenError(f"The shape has no length {where}, so it can't be bent by an angle")
        return (right - left) / angle if abs(angle) * FARTHEST > right - left else 0.0


@contextmanager
def switched_off(bends: Iterable[Inputs]) -> Iterator[None]:
    """Switches off these bends, and the modifiers that follow them."""
    with ExitStack() as restore:
        for bend in bends:
            for modifier in dropwhile(bend.modifier.__ne__, bend.object.modifiers):
                if modifier.show_viewport:
                    modifier.show_viewport = False
                    restore.callback(setattr, modifier, "show_viewport", True)
        yield


def measure(leader: Inputs, changes: Settings | None = None) -> Flat:
    """Measures a bend, with `changes` in place of its own settings. It evaluates the scene, so it can't draw."""
    members, origin = members_of(leader), origin_of(leader)
    objects = [bend.object for bend in members]
    with switched_off(members), showing([origin, *objects]) as depsgraph:
        return lay_flat(origin, objects, depsgraph, {**leader.clamped(), **(changes or {})})


def lay_flat(origin: Object, objects: list[Object], depsgraph: Depsgraph, settings: Settings) -> Flat:
    """Measures evaluated objects in the space that the Bend Space group gives them."""
    world = origin.evaluated_get(depsgraph).matrix_world
    to_origin = np.linalg.pinv(np.array(world))
    parts = [transformed(points, to_origin @ matrix) for points, matrix in _parts(objects, depsgraph)]
    points = np.concatenate([part for part in parts if len(part)] or [np.zeros((1, 3))])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    if marker := settings["Middle"]:
        middle = (to_origin @ marker.evaluated_get(depsgraph).matrix_world.col[3])[:3]
    turn = (
        Euler(ARCHING if settings["Arch"] else (0, 0, 0)).to_matrix()
        @ Euler(FACINGS[settings["Facing"]]).to_matrix()
    )
    x, y, z = np.array(turn).round() * (np.abs(world.to_scale()[:]) if settings["Keep Radius"] else 1)
    matrix = np.eye(4)
    matrix[:3, :3] = directed((x, y, z), settings["Direction"])
    matrix[:3, 3] = -matrix[:3, :3] @ middle if settings["Center"] == "MIDDLE" else 0
    flat = transformed(points, matrix)
    return Flat(matrix, flat.min(axis=0), flat.max(axis=0), middle)


def _parts(objects: list[Object], depsgraph: Depsgraph) -> Iterator[tuple[Array, Array]]:
    """Yields the points of each object and instance, with their matrix into the world."""
    for obj in objects:
        shown = obj.evaluated_get(depsgraph)
        yield _points(shown, depsgraph), np.array(shown.matrix_world)
    generated = {obj for obj in objects if is_generated(obj) and obj.instance_type == "NONE"}
    if not generated:
        return
    for instance in depsgraph.object_instances:
        if instance.parent and instance.parent.original in generated and sure(instance.object).type == "MESH":
            yield vectors(mesh_of(sure(instance.object)).vertices, "co"), np.array(instance.matrix_world)


def _points(shown: Object, depsgraph: Depsgraph) -> Array:
    if shown.type in MESH_LIKE:
        return shown_points(shown, depsgraph)
    data: Stored = shown.data
    if shown.type != "GREASEPENCIL":
        return _positions(data)
    layers = [(layer.current_frame(), np.array(layer.matrix_local)) for layer in data.layers]
    parts = [transformed(_positions(frame.drawing), matrix) for frame, matrix in layers if frame]
    return np.concatenate([np.empty((0, 3)), *parts])


def _positions(data: Stored) -> Array:
    attribute = data.attributes.get("position")
    return vectors(attribute.data, "vector") if attribute else np.empty((0, 3))
