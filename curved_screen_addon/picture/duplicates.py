"""Gives a duplicate of a screen its own materials. Blender's duplicate shares those of the original."""

from collections.abc import Sequence

import bpy
from bpy.types import Depsgraph, Material, Object

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.versions import node_tree_of
from ..screen.measures import Measures
from ..screen.model import is_screen
from .display import PICTURE, display_in, find_display
from .material import BODY, IDENTITY, assign_material, copy_material, follow_opacity, give_identity
from .picture import copy_timing, follow_image, show_pattern, signature, wanted_pattern


def separate_duplicates(before_edit: Sequence[Depsgraph] = ()) -> None:
    """Separates the screens that have the same identity. The oldest keeps its materials.

    A script can edit a scene's Full Copy before any handler hears of it. Then `before_edit` are the graphs that are
    yet to evaluate the edit: their scene keeps it, and the other gets the materials as they still have them.
    """
    originals: dict[str, Object] = {}
    screens = [obj for obj in bpy.data.objects if has(obj, IDENTITY) and is_local(obj) and is_screen(obj)]
    for obj in sorted(screens, key=lambda obj: obj.session_uid):
        original = originals.setdefault(obj[IDENTITY], obj)
        if original == obj:
            continue
        give_identity(obj)
        edited = sure(before_edit[0].scene).objects.values() if before_edit else []
        if (obj in edited) == (original in edited):
            _separate(obj, original)
        elif obj in edited:
            _separate(original, obj, before_edit[0])
        else:
            _separate(obj, original, before_edit[0])


def _separate(obj: Object, other: Object, before_edit: Depsgraph | None = None) -> None:
    """Gives the first object copies of our materials that it shares with the other."""
    display, shared = find_display(obj), [slot.material for slot in other.material_slots]
    copies: dict[Material, Material] = {}
    for slot in obj.material_slots:
        material = slot.material
        if not material or material not in shared:
            continue
        is_display = display and material == display.material
        if is_display or (BODY.describes(material) and obj.data != other.data):
            if material not in copies:
                copies[material] = copy_material(material, obj)
            assign_material(obj, slot, copies[material])
    for material, copy in copies.items():
        if before_edit and (evaluated := material.evaluated_get(before_edit)) != material:
            _take_values(copy, evaluated)
            _take_picture(obj, copy, evaluated)
    follow_opacity(obj)


def _take_values(material: Material, evaluated: Material) -> None:
    nodes = node_tree_of(material).nodes
    for node in sure(evaluated.node_tree).nodes:
        if node.name in nodes:
            for old, new in zip(node.inputs, nodes[node.name].inputs, strict=False):
                if old.type == new.type and old.type in ("VALUE", "RGBA", "VECTOR"):
                    new.default_value = old.default_value  # type: ignore[attr-defined]


def _take_picture(obj: Object, material: Material, evaluated: Material) -> None:
    """Gives a display the picture that it had. It goes by the signature, as the old pointer may have been freed."""
    display = display_in(material)
    old = display and sure(evaluated.node_tree).nodes.get(display.texture.name)
    if not display or not isinstance(old, bpy.types.ShaderNodeTexImage):
        return
    images = {signature(image): image for image in bpy.data.images}
    if not display.read("Use Picture"):
        display.texture.image = None
    elif old.get(PICTURE) == signature(None):
        show_pattern(display, wanted_pattern(Measures(obj, read_only=True)))
    else:
        display.texture.image = images.get(old.get(PICTURE), display.image)
    follow_image(display)
    copy_timing(display, display._replace(texture=old))
