"""Reads what Blender shows, also of objects that are hidden, disabled or excluded."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import ID, Collection, Depsgraph, Mesh, Object

from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from .checks import require_object, require_unlinked
from .context import current, refresh_view_layers, sure
from .hierarchy import MESH_LIKE, OURS, ancestors
from .meshes import vectors
from .scratch import Scratch, change, claim


@contextmanager
def showing(objects: Iterable[Object]) -> Iterator[Depsgraph]:
    """Yields a graph that has evaluated and lists all of `objects`. Of any other, Blender hands back the source."""
    context = current()
    context.view_layer.update()
    hidden = [obj for obj in dict.fromkeys(objects) if not obj.visible_get()]
    with ExitStack() as restore:
        for obj in [obj for obj in hidden if obj.hide_get()]:
            obj.hide_set(False)
            restore.callback(obj.hide_set, True)
        disabled = [obj for obj in hidden if obj.hide_viewport]
        set_switch("hide_viewport", dict.fromkeys(disabled, False))
        restore.callback(set_switch, "hide_viewport", dict.fromkeys(disabled, True))
        if outside := [obj for obj in hidden if not obj.visible_get()]:
            restore.enter_context(gathered(outside))
        # Blender doesn't animate what it doesn't evaluate, nor catch up when it starts to.
        for obj in {each for one in hidden for each in (one, *ancestors(one)) if each.animation_data}:
            obj.update_tag(refresh={"TIME"})
        yield context.evaluated_depsgraph_get()


@contextmanager
def gathered(objects: Iterable[Object], name: str = "Gathered") -> Iterator[Collection]:
    """Puts the objects in a collection of the scene for a while."""
    require_unlinked(scene := current().scene)
    with Scratch() as scratch:
        collection = scratch.add(bpy.data.collections.new(name))
        for obj in objects:
            collection.objects.link(obj)
        sure(scene.collection).children.link(collection)
        refresh_view_layers(scene)
        yield collection


@contextmanager
def selecting(objects: list[Object]) -> Iterator[None]:
    """Selects objects that are in sight for one of Blender's operators, even if their collections forbid it."""
    context = current()
    layer = context.view_layer.objects
    before, active = layer.selected[:], layer.active
    with ExitStack() as restore:
        restore.enter_context(gathered(objects))
        for obj in objects:
            change(restore, obj, hide_select=False)
        for chosen, state in ((before, False), (objects, True)):
            for obj in chosen:
                obj.select_set(state)
        layer.active = objects[0]
        try:
            yield
        finally:
            for chosen, state in ((objects, False), (before, True)):
                for obj in chosen:
                    obj.select_set(state)
            layer.active = active


def set_switch(name: str, values: Mapping[Object, bool]) -> None:
    """Sets `hide_viewport` or `hide_render` on many objects: one by one, each costs a pass over the file."""
    changed = {obj: value for obj, value in values.items() if getattr(obj, name) != value}
    if not changed:
        return
    with Scratch() as scratch:
        batch = scratch.add(bpy.data.collections.new("Batch"))
        for obj in changed:
            batch.objects.link(obj)
            obj.update_tag(refresh={"OBJECT"})
        batch.objects.foreach_set(name, list(changed.values()))
    # One ordinary assignment tells Blender about all of them.
    setattr(obj, name, changed[obj])


def shown_points(obj: Object, depsgraph: Depsgraph) -> Array:
    """Returns the vertices of the evaluated object, in its own space."""
    shown = obj.evaluated_get(depsgraph)
    mesh = shown.to_mesh()
    points = vectors(mesh.vertices, "co") if mesh else np.empty((0, 3))
    shown.to_mesh_clear()
    return points


def plain_mesh(obj: Object) -> Mesh:
    """Makes a mesh of what the object shows, in its own space, with its normals, UVs and materials."""
    if require_object(obj).type not in MESH_LIKE:
        raise CurvedScreenError(f'"{obj.name}" has no mesh')
    with showing([obj]) as depsgraph:
        mesh = mesh_from(obj.evaluated_get(depsgraph), obj, depsgraph)
    mesh.name = obj.name
    return mesh


def mesh_from(shown: Object, obj: Object, depsgraph: Depsgraph | None = None) -> Mesh:
    """Makes a mesh of `obj` as evaluated, or of one of its instances. With `depsgraph`, it is evaluated anew."""
    try:
        mesh = claim(
            bpy.data.meshes.new_from_object(
                shown, preserve_all_data_layers=bool(depsgraph), depsgraph=depsgraph
            )
        )
    except RuntimeError:
        # Blender's answer to a text without letters.
        mesh = claim(bpy.data.meshes.new(obj.name))
    for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
        if slot.link == "OBJECT":
            mesh.materials[index] = slot.material
    for name in [each.name for each in mesh.attributes if each.name.lstrip(".").startswith(OURS)]:
        mesh.attributes.remove(mesh.attributes[name])
    forget_us(mesh)
    if mesh.uv_layers and not any(layer.active_render for layer in mesh.uv_layers):
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    return mesh


def forget_us(block: ID) -> None:
    for name in [name for name in block.keys() if name.startswith(OURS)]:  # noqa: SIM118
        del block[name]
