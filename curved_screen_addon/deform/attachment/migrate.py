"""Pins the rigid attachments of formats 1 and 2 anew. They hung on the vertices of an anchor that held their place.

Those with a linked or overridden anchor keep it, and their file's node group.
"""

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ...blender.checks import is_local
from ...blender.context import sure
from ...blender.hierarchy import ATTACHMENT, HELPER
from ...blender.meshes import mesh_of
from ...nodes.modifier import find_modifier
from ...screen.base_mesh import applied_transform
from ..groups.attach import ANCHOR
from .attach import plain_world
from .record import CARRIER_HELPER, remember, screen_of
from .rigid import pin


def is_outdated(obj: Object) -> bool:
    anchor = obj.parent
    if not anchor or obj.parent_type != "VERTEX_3":
        return False
    return bool(is_local(anchor) and find_modifier(anchor, ANCHOR) and screen_of(obj))


def migrate(obj: Object) -> None:
    """Leaves the object where it is, and its old anchor idle."""
    anchor, screen, record = sure(obj.parent), sure(screen_of(obj)), obj[ATTACHMENT]
    base = sure(anchor.parent)
    is_carried = base.get(HELPER) == CARRIER_HELPER
    # This matrix cancels out, but for its scale, which sets how far a change of Location slides the object.
    world = plain_world(record.get("parent") or base if is_carried else base)
    if 0 in world.to_scale()[:]:
        world = Matrix()
    axes = world.to_3x3()
    if not is_carried:
        axes @= Matrix(applied_transform(mesh_of(screen))[:3, :3].tolist())
    across = (axes @ Vector((1, 0, 0))).normalized()
    normal = (axes.inverted_safe().transposed() @ Vector((0, -1, 0))).normalized()
    up = np.cross(normal[:], across[:]) * (-1 if world.is_negative else 1)
    triangle = Matrix([across[:], up.tolist(), normal[:]]).transposed().to_4x4()
    triangle.translation = world @ anchor.matrix_parent_inverse @ anchor.location
    record.pop("place", None)
    remember(obj, screen, "RIGID")
    pin(screen, base, world, obj, triangle @ obj.matrix_parent_inverse)
