"""A rigid attachment is the child of three vertices that nodes keep on the screen."""

import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector

from ...blender.context import sure
from ...blender.hierarchy import ATTACHMENT
from ...blender.meshes import mesh_of
from ...blender.versions import animated_paths
from ...nodes.modifier import Inputs, find_modifier
from ...screen.base_mesh import applied_transform
from ...screen.model import link_to
from ..groups.attach import ANCHOR
from .helpers import add_anchor
from .record import set_parent
from .surface_bind import seat_space


def pin(screen: Object, base: Object, world: Matrix, obj: Object, above: Matrix) -> None:
    """`base` is the screen or a carrier, and `world` its matrix. `above` is the object's parent space, laid flat."""
    place = obj.matrix_basis.translation
    anchor = add_anchor(obj, base, ANCHOR, {**link_to(screen), "Turns": base != screen})
    anchor.location = world.inverted_safe() @ above @ place
    inverse = (_flat_axes(anchor, world).transposed() @ above.to_3x3()).to_4x4()
    inverse.translation = -(inverse.to_3x3() @ place)
    set_parent(obj, anchor, inverse)


def is_pinned(obj: Object) -> bool:
    return bool(obj.parent and obj.parent.parent and find_modifier(obj.parent, ANCHOR))


def laid_flat(obj: Object, world: Matrix) -> Matrix:
    """A pinned object's parent space, were the screen flat. `world` is the matrix of the anchor's parent."""
    anchor = obj.parent
    assert anchor
    seat = Matrix.Translation((world @ anchor.matrix_parent_inverse @ anchor.location)[:])
    return seat @ _flat_axes(anchor, world).to_4x4() @ obj.matrix_parent_inverse


def slide(obj: Object, has_new_data: bool) -> None:
    """Moves the anchor instead of the object, which so stays on the curve. Apply and Set Origin are no moves."""
    anchor, record, place = obj.parent, obj[ATTACHMENT], obj.matrix_basis.translation
    assert anchor and anchor.parent
    inverse = obj.matrix_parent_inverse.copy()
    before = Vector(record.get("place") or inverse.inverted_safe().translation[:])
    if (place - before).length <= place.length * 1e-6 or not animated_paths(obj).isdisjoint(
        ("location", "delta_location")
    ):
        return
    record["place"] = place[:]
    if not has_new_data:
        world, step = anchor.parent.matrix_world, inverse.to_3x3() @ (place - before)
        anchor.location += (
            (world @ anchor.matrix_parent_inverse).to_3x3().inverted_safe() @ _flat_axes(anchor, world) @ step
        )
        inverse.translation -= step
        obj.matrix_parent_inverse = inverse


def _flat_axes(anchor: Object, world: Matrix) -> Matrix:
    """The axes of the anchor's triangle in the world, were the screen flat: across, up and toward the viewer."""
    assert anchor.parent
    matrix = world.to_3x3()
    if not Inputs(anchor, ANCHOR)["Turns"]:
        matrix @= Matrix(applied_transform(mesh_of(anchor.parent))[:3, :3].tolist())
    normal = (matrix.inverted_safe().transposed() @ Vector((0, -1, 0))).normalized()
    across = (matrix @ Vector((1, 0, 0))).normalized()
    up = np.cross(normal[:], across[:]) * (-1 if world.is_negative else 1)
    return Matrix([across[:], up.tolist(), normal[:]]).transposed()


def pinned_space(obj: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns the space in which a rigid attachment's own transform puts it on the curve."""
    return seat_space(sure(obj.parent), depsgraph) @ obj.matrix_parent_inverse


def unpin(obj: Object) -> None:
    """Removes what keeps a rigid attachment on the curve, other than its parent."""
    obj.get(ATTACHMENT, {}).pop("place", None)
