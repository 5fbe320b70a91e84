"""Keeps an undo from freeing an image or a material that is still in use.

A reconcile makes them after the edit's undo step has been stored. Undo frees what no step holds, and leaves alone
what is equal in both steps, though that may point at it. So those pointers are swapped for marks meanwhile.
What undo reads anew has no mark, and is right as it is.
"""

import bpy
from bpy.types import Material, Object

from ..blender.handlers import journal_of
from ..blender.meshes import mesh_of
from ..screen.measures import Measures
from ..screen.model import is_screen
from .display import displays_of, own_displays
from .generated import is_test_picture
from .material import MaterialCopies, copy_material
from .picture import show_pattern, wanted_pattern

# The session UID of what was detached.
_DETACHED = "curved_screen_detached"


def detach() -> None:
    for display in own_displays(bpy.data.materials):
        if display.image and is_test_picture(display.image):
            display.texture[_DETACHED], display.texture.image = display.image.session_uid, None
    sources = journal_of(MaterialCopies).sources
    for obj in _objects_with_copies():
        for index, slot in enumerate(obj.material_slots):
            if slot.material and slot.material.session_uid in sources:
                owner = obj if slot.link == "OBJECT" else mesh_of(obj)
                owner[f"{_DETACHED}_{index}"], slot.material = slot.material.session_uid, None


def attach() -> None:
    """Puts back what `detach` took, and makes anew what the undo has freed."""
    images = {image.session_uid: image for image in bpy.data.images}
    emptied = set()
    for display in own_displays(bpy.data.materials):
        if uid := display.texture.pop(_DETACHED, None):
            display.texture.image = images.get(uid)
            if uid not in images:
                emptied.add(display.material)
    if emptied:
        for obj, display in displays_of(bpy.data.objects):
            if display.material in emptied and not display.image:
                show_pattern(display, wanted_pattern(Measures(obj, read_only=True)))
    _attach_materials()


def _attach_materials() -> None:
    materials = {material.session_uid: material for material in bpy.data.materials}
    sources = journal_of(MaterialCopies).sources

    def material_for(uid: int, obj: Object) -> Material | None:
        if uid not in materials and sources[uid] in materials:
            materials[uid] = copy_material(materials[sources[uid]], obj)
        return materials.get(uid)

    for obj in _objects_with_copies():
        for index, slot in enumerate(obj.material_slots):
            if uid := obj.pop(f"{_DETACHED}_{index}", None):
                slot.material = material_for(uid, obj)
            if uid := mesh_of(obj).pop(f"{_DETACHED}_{index}", None):
                mesh_of(obj).materials[index] = material_for(uid, obj)


def _objects_with_copies() -> list[Object]:
    if not journal_of(MaterialCopies).sources:
        return []
    return [obj for obj in bpy.data.objects if is_screen(obj) and not obj.library]
