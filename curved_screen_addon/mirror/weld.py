"""Makes a part one surface across the planes, with Blender's Mirror modifier and the parent as its object."""

from typing import cast

import numpy as np
from bpy.types import Mesh, MirrorModifier, Modifier, Object

from ..blender.checks import data_of, has
from ..blender.context import metres_per_unit, sure
from ..blender.hierarchy import Survey
from ..blender.meshes import read, vectors
from ..core.arrays import Array, transformed
from ..core.errors import CurvedScreenError
from ..core.symmetry import AXES
from ..nodes.modifier import Inputs, find_modifier
from ..nodes.socket_spec import GEOMETRY, SocketSpec
from ..nodes.tracer import Graph, Socket
from ..nodes.tree import KIND, TreeSpec
from .settings import LEFT_OUT, WELD, chain_to, mirror_parent_of, settings_of, weld_of

# Points this near to their mirror images are merged: a millimetre, or that share of a part under a metre.
_NEAR = 0.001


def _without_caps(graph: Graph) -> dict[str, Socket]:
    parent = graph.object_info("Parent", "RELATIVE")
    point = graph.point_in(graph.inverse(parent["Transform"]), graph.position())
    # On a face, this is the mean distance of its corners from each plane.
    x, y, z = graph.on_domain(abs(point), "POINT")
    is_cap = (x < graph.input("X")) | (y < graph.input("Y")) | (z < graph.input("Z"))
    inputs = {0: graph.input(GEOMETRY.name), 1: is_cap}
    return {GEOMETRY.name: graph.add("GeometryNodeDeleteGeometry", inputs, domain="FACE")}


# The Mirror modifier would leave such a face inside, where it makes a seam.
OPEN_AT_PLANE = TreeSpec(
    "Open at Plane",
    1,
    "Leaves out the faces that lie in a mirror's plane",
    (
        GEOMETRY,
        SocketSpec("Parent", "Object", description="The mirror's parent"),
        *(SocketSpec(name, "Float", 0.0, "How near to this plane a face is left out", 0) for name in "XYZ"),
    ),
    _without_caps,
)


def add_weld(part: Object, parent: Object) -> None:
    """Adds the modifier ahead of the user's, so that Subdivision sees one surface."""
    modifier = part.modifiers.new("Weld to Mirror", "MIRROR")
    assert isinstance(modifier, MirrorModifier)
    part[WELD], modifier.mirror_object, modifier.use_clip = modifier.persistent_uid, parent, True
    modifier.use_axis, modifier.use_bisect_axis = (False,) * 3, (True,) * 3  # type: ignore[assignment]
    size = np.ptp(_own_points(part), axis=0).max() or 1
    metre = 1 / metres_per_unit() / (part.matrix_world.median_scale or 1)
    modifier.merge_threshold = modifier.bisect_threshold = _NEAR * min(size, metre)
    # Multires must come first, and our own nodes may make the mesh.
    earlier = [
        place
        for place, each in enumerate(part.modifiers, 1)
        if each.type == "MULTIRES" or ((tree := getattr(each, "node_group", None)) and has(tree, KIND))
    ]
    added: list[Modifier] = [modifier]
    if _has_cap(part, parent):
        added.append(Inputs.add(part, OPEN_AT_PLANE, {"Parent": parent}).modifier)
    for each in added:
        part.modifiers.move(part.modifiers.find(each.name), max(earlier, default=0))
    follow_mirror(part, Survey())


def remove_weld(part: Object) -> None:
    for modifier in filter(None, (weld_of(part), find_modifier(part, OPEN_AT_PLANE))):
        part.modifiers.remove(modifier)
    part.pop(WELD, None)


def follow_mirror(part: Object, survey: Survey) -> None:
    """Gives a weld its mirror's axes. It rests while those are not in use, and goes when the part leaves."""
    modifier, parent = weld_of(part), mirror_parent_of(part.parent)
    if not (modifier and parent and modifier.mirror_object == parent and survey.collections(parent)):
        remove_weld(part)
        return
    try:
        settings = settings_of(parent)
    except CurvedScreenError:
        # The panel names the damage.
        return
    is_left_out = any(obj.get(LEFT_OUT) for obj in chain_to(parent, part))
    symmetry = settings.symmetry
    is_on = settings.enabled and symmetry.group == AXES and not is_left_out
    if (modifier.show_viewport, modifier.show_render) != (is_on, is_on):
        modifier.show_viewport = modifier.show_render = is_on
    if find_modifier(part, OPEN_AT_PLANE):
        reach = _reach(part, parent) * is_on
        Inputs(part, OPEN_AT_PLANE).update({name: reach * (name in symmetry.axes) for name in "XYZ"})
    axes, flips = cast(list[bool], modifier.use_axis), cast(list[bool], modifier.use_bisect_flip_axis)
    for axis, name in enumerate("XYZ"):
        if axes[axis] != (name in symmetry.axes):
            axes[axis] = not axes[axis]
            # The side that has more of the part is kept.
            along = seen_from(parent, part, _own_points(part))[:, axis]
            flips[axis] = bool(along.min() + along.max() < -_NEAR * np.ptp(along))


def touches_a_plane(part: Object, parent: Object) -> bool:
    """Tells whether the box of a part reaches one of the planes that a weld could join it across."""
    symmetry = settings_of(parent).symmetry
    corners = seen_from(parent, part, np.array(part.bound_box))
    reach = _NEAR * np.ptp(corners, axis=0).max()
    touches = (corners.min(axis=0) <= reach) & (corners.max(axis=0) >= -reach)
    return symmetry.group == AXES and any(touches["XYZ".index(name)] for name in symmetry.axes)


def real_middle(part: Object) -> Array:
    """Returns the middle of what can be edited of a part, in its mirror's space. A weld shows more than that."""
    parent, modifier = sure(mirror_parent_of(part.parent)), weld_of(part)
    corners = seen_from(parent, part, np.array(part.bound_box))
    if modifier and modifier.show_viewport:
        sides = np.where(np.array(modifier.use_bisect_flip_axis), -1, 1)
        corners = np.where(np.array(modifier.use_axis) & (corners * sides < 0), 0, corners)
    return (corners.min(axis=0) + corners.max(axis=0)) / 2


def _reach(part: Object, parent: Object) -> float:
    """Returns the weld's merge distance in the parent's space."""
    scale = part.matrix_world.median_scale / (parent.matrix_world.median_scale or 1)
    return float(np.float32(f"{sure(weld_of(part)).merge_threshold * scale:.2g}"))


def _has_cap(part: Object, parent: Object) -> bool:
    """Tells whether a face of the part lies in one of the parent's three planes."""
    is_on = np.abs(seen_from(parent, part, _own_points(part))) < _reach(part, parent)
    mesh = data_of(part, Mesh)
    corners, starts = (
        read(mesh.loops, "vertex_index", dtype=np.int32),
        read(mesh.polygons, "loop_start", dtype=np.int32),
    )
    return bool(len(starts) and np.logical_and.reduceat(is_on[corners], starts).any())


def _own_points(part: Object) -> Array:
    if part.mode == "EDIT":
        part.update_from_editmode()
    points = vectors(data_of(part, Mesh).vertices, "co")
    return points if len(points) else np.zeros((1, 3))


def seen_from(parent: Object, part: Object, points: Array) -> Array:
    """Takes points from a part's own space into its mirror's."""
    return transformed(points, np.array(parent.matrix_world.inverted_safe() @ part.matrix_world))
