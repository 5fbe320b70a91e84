"""A rigid attachment is the child of three vertices that nodes keep on the screen."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...host.family import children_by_parent, collections_of, remove_helper
from ...host.scene import HELPER
from ...nodes.modifier import Inputs
from ...screen.model import ScreenModel, link_to
from ..groups.attach import ANCHOR
from .record import ANCHOR_HELPER, is_anchor, set_parent


def orientation_on(screen: Any, obj: Any, layout: Any) -> Any:
    """The parent space in the anchor's axes. Seated again, it keeps its size on a rescaled screen."""
    if is_anchor(obj.parent) and obj.parent.parent == screen:
        return obj.matrix_parent_inverse.to_3x3()
    return _flat_axes(screen).transposed() @ (screen.matrix_world @ layout).to_3x3()


def pin(screen: Any, obj: Any, layout: Any, orientation: Any) -> None:
    place = obj.matrix_basis.translation
    anchor = _add_anchor(screen, obj, layout @ place)
    inverse = orientation.to_4x4()
    inverse.translation = -(orientation @ place)
    obj.parent_vertices = (0, 1, 2)
    set_parent(obj, anchor, inverse, "VERTEX_3")


def _flat_axes(screen: Any) -> Any:
    """The anchor's axes in the world, were the screen flat: across, up and toward the viewer."""
    matrix: Any = Matrix(ScreenModel(screen).ideal().matrix.tolist()).to_3x3()
    normal = (matrix.inverted_safe().transposed() @ Vector((0, -1, 0))).normalized()
    across = matrix.col[0].normalized()
    up = normal.cross(across) * (-1 if screen.matrix_world.is_negative else 1)
    return Matrix((across, up, normal)).transposed()


def _add_anchor(screen: Any, obj: Any, place: Any) -> Any:
    name = f"{obj.name} Anchor"
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(3)
    anchor: Any = bpy.data.objects.new(name, mesh)
    anchor[HELPER] = ANCHOR_HELPER
    anchor.parent, anchor.location = screen, place
    anchor.hide_viewport = anchor.hide_render = True
    # Together these take the screen's shear and scale out, which the child would inherit.
    anchor.constraints.new("LIMIT_ROTATION")
    limit = anchor.constraints.new("LIMIT_SCALE")
    for bound in (f"{end}_{axis}" for end in ("min", "max") for axis in "xyz"):
        setattr(limit, f"use_{bound}", True)
        setattr(limit, bound, 1)
    for collection in collections_of(obj):
        collection.objects.link(anchor)
    Inputs.add(anchor, ANCHOR, link_to(screen))
    return anchor


def remove_idle_anchors() -> None:
    """Also those of attachments that have been deleted."""
    children = children_by_parent()
    for anchor in [obj for obj in bpy.data.objects if is_anchor(obj) and not children[obj]]:
        if not (anchor.library or anchor.override_library):
            remove_helper(anchor)
