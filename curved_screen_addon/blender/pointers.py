"""Finds what points at an object, and points it at another. Blender's `user_remap` is all or nothing, and slow."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Collection, DriverTarget, Modifier, NodesModifier, Object, bpy_prop_collection
from mathutils import Matrix

from .checks import has
from .hierarchy import HELPER, OURS
from .versions import input_property

# The parts of a data-block that can hold an object.
_PARTS = frozenset({
    "animation_data", "bones", "constraints", "dof", "driver", "drivers", "field", "inputs", "modifiers",
    "node_tree", "nodes", "particle_systems", "pose", "projectors", "rigid_body_constraint", "shader_effects",
    "targets", "timeline_markers", "variables",
})  # fmt: skip


class Pointer(NamedTuple):
    owner: Any
    key: str

    @property
    def target(self) -> Any:
        return self.owner.path_resolve(self.key)

    @property
    def reads_a_modifier(self) -> bool:
        return isinstance(self.owner, DriverTarget) and self.owner.data_path.startswith("modifiers[")

    def aim(self, target: Object | None) -> None:
        if self.key.startswith("["):
            self.owner[bpy.utils.unescape_identifier(self.key[2:-2])] = target
            self.owner.id_data.update_tag()
        elif self.key == "parent":
            reparent(self.owner, target)
        else:
            setattr(self.owner, self.key, target)


def reparent(obj: Object, parent: Object | None, inverse: Matrix | None = None) -> None:
    """Sets the parent. Blender would reset the parent type and the parent inverse, which stays unless given."""
    kind, inverse = obj.parent_type, (obj.matrix_parent_inverse if inverse is None else inverse).copy()
    obj.parent = parent
    obj.parent_type, obj.matrix_parent_inverse = kind, inverse


def remove_modifier(obj: Object, modifier: Modifier) -> None:
    """Removes a modifier. Blender alone would go on counting it among the users of its objects."""
    for pointer in _object_inputs(modifier):
        pointer.aim(None)
    obj.modifiers.remove(modifier)


def users_of(objects: Iterable[Object]) -> set[ID]:
    """Returns the data-blocks that use the objects, other than collections, our helpers and linked ones."""
    users = {user for each in bpy.data.user_map(subset=list(objects)).values() for user in each}
    return {user for user in users if not (user.library or isinstance(user, Collection) or has(user, HELPER))}


def pointers(owner: Any) -> Iterator[Pointer]:
    """Yields each place in a data-block, or in a part of one, that can hold an object, other than our settings."""
    kind: type = type(owner)
    names, parts = _layout(kind)
    yield from (Pointer(owner, name) for name in names)
    if isinstance(owner, ID):
        keys = [key for key, value in owner.items() if isinstance(value, Object) and not key.startswith(OURS)]
        yield from (Pointer(owner, f'["{bpy.utils.escape_identifier(key)}"]') for key in keys)
    if isinstance(owner, NodesModifier) and owner.node_group and not has(owner.node_group, f"{OURS}kind"):
        yield from _object_inputs(owner)
    for name in parts:
        part = getattr(owner, name)
        items = part if isinstance(part, bpy_prop_collection) else [part]
        for item in items:
            if item and (not isinstance(item, ID) or item.is_embedded_data):
                yield from pointers(item)


def _object_inputs(modifier: Any) -> Iterator[Pointer]:
    if not getattr(modifier, "node_group", None):
        return
    for item in modifier.node_group.interface.items_tree:
        is_object = getattr(item, "socket_type", "") == "NodeSocketObject"
        if is_object and (slot := input_property(modifier, item.identifier)):
            yield Pointer(*slot)


@cache
def _layout(kind: Any) -> tuple[list[str], list[str]]:
    """Returns the names of a type's pointers to objects, and of its parts that may have more."""
    links = [each for each in kind.bl_rna.properties if each.type in ("POINTER", "COLLECTION")]
    settable = [each for each in links if each.type == "POINTER" and not each.is_readonly]
    return (
        [each.identifier for each in settable if each.fixed_type.identifier in ("Object", "ID")],
        [each.identifier for each in links if each.identifier in _PARTS],
    )


def repoint(found: Iterable[Pointer], successors: Mapping[Object, Object]) -> None:
    for pointer in list(found):
        if isinstance(target := pointer.target, Object) and successors.get(target, target) != target:
            pointer.aim(successors[target])
