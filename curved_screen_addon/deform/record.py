"""What a bent or attached object remembers in the file, so that Remove Bend and Detach can put it back."""

import numpy as np
from bpy.types import Modifier, Object
from mathutils import Matrix

from ..blender.checks import has
from ..blender.hierarchy import ancestors
from ..nodes.socket_spec import Stored

RECORD = "curved_screen_stack"


def record_of(obj: Object) -> Stored:
    if not has(obj, RECORD):
        obj[RECORD] = {"switches": {}}
    return obj[RECORD]


def change_switch(obj: Object, owner: Object | Modifier, name: str, *, to: bool) -> None:
    """Sets a switch of the user's, on an object or on one of its modifiers, and records what it was."""
    switches, key = record_of(obj)["switches"], f"{_number(owner)} {name}"
    if key not in switches:
        switches[key] = getattr(owner, name)
    setattr(owner, name, to)


def restore_switches(obj: Object) -> None:
    """Puts back what `change_switch` has changed, and drops the record."""
    owners: list[Object | Modifier] = [obj, *obj.modifiers]
    by_number = {_number(owner): owner for owner in owners}
    for key, value in record_of(obj)["switches"].items():
        number, name = key.split()
        if number in by_number:
            setattr(by_number[number], name, bool(value))
    del obj[RECORD]


def parent_to_object(obj: Object, parent: Object | None, inverse: Matrix) -> None:
    obj.parent = parent
    obj.parent_type, obj.matrix_parent_inverse = "OBJECT", inverse


def parent_record(obj: Object) -> dict[str, Stored]:
    return {
        "kind": obj.parent_type,
        "bone": obj.parent_bone,
        "vertices": np.array(obj.parent_vertices).tolist(),
        "inverse": np.array(obj.matrix_parent_inverse).ravel().tolist(),
        **({"parent": obj.parent} if obj.parent else {}),
    }


def restore_parent(obj: Object, key: str) -> None:
    """Gives back the parent recorded under `key`, or none if that was deleted or has since become its child."""
    record = obj[key]
    parent = record.get("parent")
    if parent and (not parent.users_collection or obj in (parent, *ancestors(parent))):
        parent_to_object(obj, None, Matrix())
    else:
        obj.parent_bone, obj.parent_vertices = record["bone"], record["vertices"]
        obj.parent = parent
        # Blender resets the inverse along with the others, so it comes last.
        obj.parent_type = record["kind"]
        obj.matrix_parent_inverse = Matrix(np.reshape(record["inverse"], (4, 4)).tolist())
    del obj[key]


def _number(owner: Object | Modifier) -> str:
    """Identifies a modifier in a way that outlasts renaming and Duplicate."""
    return str(owner.persistent_uid) if isinstance(owner, Modifier) else "object"
