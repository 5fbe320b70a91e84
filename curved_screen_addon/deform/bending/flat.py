"""Measures the geometry as it enters a bend."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import dropwhile, product
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Euler

from ...blender.context import sure
from ...blender.evaluation import showing, shown_points
from ...blender.hierarchy import MESH_LIKE
from ...blender.meshes import mesh_of, vectors
from ...core.arrays import Array, transformed
from ...core.bend import angle_between, directed, radius_for
from ...core.errors import CurvedScreenError
from ...nodes.modifier import Inputs
from ...nodes.socket_spec import Stored
from ..deformable import is_generated
from ..groups.inputs import ARCHING, FACINGS, FARTHEST
from .bend_group import bends_on, members_of, origin_of
from .facing import natural_facing

Settings = Mapping[str, Stored]
# The corners of the box that a marker stands for, in its own space.
CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))


class Flat(NamedTuple):
    """The geometry's box in flat space, which is scaled, about the center, faces -Y and has the curve along X."""

    from_origin: Array
    low: Array
    high: Array
    # The lowest and the highest corner of the geometry, in the origin's space.
    box: Array
    # Its leftmost and its rightmost place. The line between them lies on it, as a box's edges may not.
    ends: Array

    def curved_range(self, settings: Settings) -> tuple[float, float]:
        left, right = np.clip((self.low[0], self.high[0]), *limits_of(settings))
        return float(left), float(right)

    def angle(self, settings: Settings) -> float:
        return (
            float(settings["Angle"])
            if settings["Hold Angle"]
            else self.angle_for(settings["Radius"], settings)
        )

    def radius(self, settings: Settings) -> float:
        if not settings["Hold Angle"]:
            return float(settings["Radius"])
        return float(radius_for(*self._from_start(settings), settings["Angle"], settings["Roll Gap"]))

    def angle_for(self, radius: float, settings: Settings) -> float:
        return float(angle_between(*self._from_start(settings), radius, settings["Roll Gap"]))

    def radius_for(self, angle: float, settings: Settings) -> float:
        left, right = self.curved_range(settings)
        if right - left <= (self.high - self.low).max() * 1e-6:
            where = "within its limits" if settings["Use Limits"] else "along the curve"
            raise CurvedScreenError(f"The shape has no length {where}, so it can't be bent by an angle")
        return self.radius({**settings, "Hold Angle": True, "Angle": angle})

    def to_bent(self, settings: Settings) -> Array:
        """Returns the matrix from the origin's space to the one that the curve comes out in."""
        matrix = self.from_origin.copy()
        if settings["Center"] == "RING":
            matrix[:3, 3] = 0, -self.radius(settings), 0
        return matrix

    def _from_start(self, settings: Settings) -> tuple[float, float]:
        (left, right), start = self.curved_range(settings), np.clip(0.0, *limits_of(settings))
        return left - start, right - start


def limits_of(settings: Settings) -> tuple[float, float]:
    low, high = sorted((settings["Limit Start"], settings["Limit End"]))
    return (low, high) if settings["Use Limits"] else (-FARTHEST, FARTHEST)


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


def unseen_by(members: list[Inputs], settings: Settings) -> list[Inputs]:
    """Lists the bends whose work these don't measure: their own, and for a fold also the other folds."""
    if settings["Number"] and settings["Use Limits"]:
        return [bend for member in members for bend in bends_on(member.object)]
    return members


def measure(leader: Inputs, changes: Settings | None = None, only: list[Object] | None = None) -> Flat:
    """Measures a bend, with `changes` in place of its own settings. It evaluates the scene, so it can't draw."""
    members, origin, settings = members_of(leader), origin_of(leader), {**leader.clamped(), **(changes or {})}
    objects = only or [bend.object for bend in members]
    with switched_off(unseen_by(members, settings)), showing([origin, *objects]) as depsgraph:
        return lay_flat(origin, objects, depsgraph, settings)


def lay_flat(origin: Object, objects: list[Object], depsgraph: Depsgraph, settings: Settings) -> Flat:
    """Measures evaluated objects in the space that the Bend Space group gives them."""
    shown = origin.evaluated_get(depsgraph)
    to_origin = np.linalg.pinv(np.array(shown.matrix_world))
    parts = [transformed(points, to_origin @ matrix) for points, matrix in _parts(objects, depsgraph)]
    points = np.concatenate([part for part in parts if len(part)] or [np.zeros((1, 3))])
    box = np.array([points.min(axis=0), points.max(axis=0)])
    middle, facing = box.mean(axis=0), settings["Facing"]
    if marker := settings["Middle"]:
        marked = to_origin @ marker.evaluated_get(depsgraph).matrix_world
        middle = marked[:3, 3]
        if settings["Hold Angle"]:
            points = transformed(CUBE, marked)
    if facing == "AUTO":
        members = [obj.evaluated_get(depsgraph) for obj in objects]
        facing = natural_facing(shown, members or [shown], as_nodes_do=True)
    turn = Euler(ARCHING if settings["Arch"] else (0, 0, 0)).to_matrix() @ Euler(FACINGS[facing]).to_matrix()
    x, y, z = np.array(turn).round() * (
        np.abs(shown.matrix_world.to_scale()[:]) if settings["Keep Radius"] else 1
    )
    matrix = np.eye(4)
    matrix[:3, :3] = directed((x, y, z), settings["Direction"])
    matrix[:3, 3] = 0 if settings["Center"] == "ORIGIN" else -matrix[:3, :3] @ middle
    flat = transformed(points, matrix)
    low, high = flat.min(axis=0), flat.max(axis=0)
    ends = [
        flat[np.abs(flat[:, 0] - end[0]) <= (high[0] - low[0]) * 1e-5].mean(axis=0) for end in (low, high)
    ]
    return Flat(matrix, low, high, box, np.array(ends))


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
