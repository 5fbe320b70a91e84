"""Turns a screen or a bent object, and what follows it, into plain objects."""

from typing import Any

import bpy

from ..core.errors import CurvedScreenError
from ..deform.attachment.record import is_anchor
from ..deform.bending.piece import is_holder
from ..deform.deformable import is_deformed, is_generated
from ..host.checks import require_editable, require_object
from ..host.evaluation import showing
from ..host.family import ATTACHMENT, MESH_LIKE, descendants
from ..host.plain import mesh_from
from ..host.scene import HELPER
from ..screen.model import is_screen
from .animation import play_back, record
from .objects import HIDDEN, pin, remove_shear, reparent, stand_in


def bake_shape(obj: Any, replace: bool = False, shape_keys: bool = False) -> list[Any]:
    """The new objects, `obj`'s first. The sources are hidden or, with `replace`, removed."""
    require_object(obj)
    sources = _piece(obj)
    for source in sources:
        _require_bakeable(source, replace)
    shaped = [source for source in sources if _is_shaped(source)]
    pinned = [source for source in sources[1:] if is_anchor(source.parent)]
    with showing(sources) as depsgraph:
        shapes, motions = record(shaped, pinned, depsgraph) if shape_keys else ({}, {})
        data = {source: _plain_data(source, depsgraph) for source in shaped}
        poses = {source: source.evaluated_get(depsgraph).matrix_world.copy() for source in sources}
    baked = {source: stand_in(source, data.get(source)) for source in sources}
    baked[obj].hide_viewport = False
    for source in sources[1:]:
        if source in pinned:
            pin(baked[source], poses[source], baked[source.parent.parent], poses[source.parent.parent])
        else:
            reparent(baked[source], baked[source.parent])
    if shape_keys:
        play_back(obj.name, baked, shapes, motions)
    for source in shaped:
        if source != obj:
            remove_shear(baked[source])
    if replace:
        holders = {child for child in descendants(obj) if is_holder(child)}
        _replace(baked, helpers={source.parent for source in pinned} | holders)
    else:
        _hide(sources)
    return list(baked.values())


def _require_bakeable(source: Any, replace: bool) -> None:
    require_editable(source)
    if source.mode != "OBJECT":
        raise CurvedScreenError(f'"{source.name}" can only be baked in Object Mode')
    if replace and source.override_library:
        raise CurvedScreenError(f'"{source.name}" is a library override: bake it without Replace')
    is_drawn = source.type == "GREASEPENCIL" and _is_shaped(source)
    if replace and is_drawn and any(len(layer.frames) > 1 for layer in source.data.layers):
        raise CurvedScreenError(f'"{source.name}" would lose its other frames: bake it without Replace')


def _is_shaped(obj: Any) -> bool:
    return is_screen(obj) or is_deformed(obj)


def _piece(root: Any) -> list[Any]:
    """The root, the descendants that we bend or carry, and the objects between them. Parents come first."""
    family = descendants(root)
    chosen = set()
    for obj in family:
        if obj.parent in chosen and obj.type != "CAMERA" and _rides(obj, root):
            chosen.add(obj)
        if _is_shaped(obj) or ATTACHMENT in obj:
            while obj != root and obj not in chosen:
                chosen.add(obj)
                obj = obj.parent
    parts = [obj for obj in family if obj in chosen and not obj.get(HELPER)]
    if root.get(HELPER) or not (parts or _is_shaped(root)):
        raise CurvedScreenError(f'"{root.name}" is neither a screen nor bent: there is nothing to bake')
    return [root, *parts]


def _rides(obj: Any, root: Any) -> bool:
    """Whether the object is part of an attachment."""
    while obj != root and ATTACHMENT not in obj:
        obj = obj.parent
    return bool(obj != root)


def _plain_data(obj: Any, depsgraph: Any) -> Any:
    if obj.type in MESH_LIKE:
        return mesh_from(obj.evaluated_get(depsgraph), obj, depsgraph)
    # A mesh that nodes make on another kind of object is shown as an instance.
    for instance in depsgraph.object_instances if is_generated(obj) else ():
        if instance.parent and instance.parent.original == obj and instance.object.type == "MESH":
            return mesh_from(instance.object, obj, depsgraph)
    data = obj.evaluated_get(depsgraph).data.copy()
    for index, material in enumerate(data.materials):
        data.materials[index] = material and material.original
    return data


def _hide(sources: list[Any]) -> None:
    for source in sources:
        if not source.hide_render:
            source.hide_render = source[HIDDEN] = True
        if source.visible_get():
            source.select_set(False)
            source.hide_set(True)


def _replace(baked: dict[Any, Any], helpers: set[Any]) -> None:
    """Whatever pointed at a source (children, constraints, drivers) now points at its baked object."""
    names = {obj: source.name for source, obj in baked.items()}
    data = {obj.data for obj in (*baked, *helpers) if obj.data}
    for source, obj in baked.items():
        for collection in source.users_collection:
            collection.objects.unlink(source)
        source.user_remap(obj)
    bpy.data.batch_remove([*baked, *helpers])
    bpy.data.batch_remove([block for block in data if not block.users])
    for obj, name in names.items():
        obj.name = name
