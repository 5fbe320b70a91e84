"""What a bent or attached object remembers in the file, so that Remove Bend and Detach can put it back."""

from bpy.types import Modifier, Object

from ..blender.checks import has
from ..nodes.socket_spec import Stored

RECORD = "curved_screen_stack"


def record_of(obj: Object) -> Stored:
    if not has(obj, RECORD):
        obj[RECORD] = {"switches": {}}
    return obj[RECORD]


def set_switch(obj: Object, owner: Object | Modifier, name: str, *, to: bool) -> None:
    """Sets a switch of the user's, on an object or on one of its modifiers, and records what it was."""
    switches, key = record_of(obj)["switches"], f"{_number(owner)} {name}"
    if key not in switches:
        switches[key] = getattr(owner, name)
    setattr(owner, name, to)


def restore_switches(obj: Object) -> None:
    """Puts back what `set_switch` has changed, and drops the record."""
    owners: list[Object | Modifier] = [obj, *obj.modifiers]
    by_number = {_number(owner): owner for owner in owners}
    for key, value in record_of(obj)["switches"].items():
        number, name = key.split()
        if number in by_number:
            setattr(by_number[number], name, bool(value))
    del obj[RECORD]


def _number(owner: Object | Modifier) -> str:
    """Identifies a modifier in a way that outlasts renaming and Duplicate."""
    return str(owner.persistent_uid) if isinstance(owner, Modifier) else "object"
