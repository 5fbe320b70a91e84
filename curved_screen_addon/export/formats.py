"""A screen, a bend, a mirror or a sketch as it is shown, in the formats of Blender's other exporters."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Image, Material, Object

from ..bake.export_copy import ExportCopy, Span, export_copy, source_name
from ..bake.geometry import key_of
from ..bake.materials import as_principled
from ..bake.sources import shown_hierarchy
from ..blender.checks import is_local
from ..blender.context import metres_per_unit, sure
from ..blender.files import file_name
from ..blender.scratch import change, copy_of
from ..blender.shading import nodes_in
from ..core.errors import CurvedScreenError
from .exporters import run_exporter


def shown_copy(root: Object, scale: float, span: Span, *, in_place: bool) -> ExportCopy:
    """Copies all that renders of the root and below it."""
    copy = export_copy(shown_hierarchy(root), scale, span, in_place=in_place)
    if not any(obj.is_instancer or getattr(obj.data, "vertices", None) for obj in copy.objects):
        raise CurvedScreenError(f'"{root.name}" shows nothing to export')
    return copy


def write_fbx(root: Object, path: Path, in_place: bool) -> list[str]:
    objects, notes, moves = shown_copy(root, 1, "SCENE", in_place=in_place)
    # One take of the scene's frames. The exporter's default is a take of each action, for one object alone.
    takes = {"bake_anim": moves, "bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
    pictures = {"path_mode": "COPY", "embed_textures": True, "prioritize_active_color": True}
    with ExitStack() as undo:
        _prepare(undo, objects)
        run_exporter("export_scene.fbx", objects, path, bake_anim_simplify_factor=0, **takes, **pictures)
    return notes


def write_usd(root: Object, path: Path, in_place: bool) -> list[str]:
    objects, notes, moves = shown_copy(root, metres_per_unit(), "SCENE", in_place=in_place)
    with ExitStack() as undo:
        _name_pictures(undo, _prepare(undo, objects), path)
        run_exporter("wm.usd_export", objects, path, export_animation=moves, convert_world_material=False)
    return notes


def write_obj(root: Object, path: Path, in_place: bool) -> list[str]:
    objects, notes, _ = shown_copy(root, metres_per_unit(), "STILL", in_place=in_place)
    with ExitStack() as undo:
        packed = _name_pictures(undo, _prepare(undo, objects), path)
        run_exporter("wm.obj_export", objects, path, path_mode="COPY", export_colors=True)
        # The exporter only names these.
        for image in packed:
            path.with_name(bpy.path.basename(image.filepath_raw)).write_bytes(sure(image.packed_file).data)
    return notes


def write_stl(root: Object, path: Path, in_place: bool) -> list[str]:
    objects, notes, _ = shown_copy(root, 1, "STILL", in_place=in_place)
    run_exporter("wm.stl_export", objects, path)
    return notes


def is_companion(path: Path, other: Path) -> bool:
    return other == path.with_suffix(".mtl") or other.name.startswith(f"{file_name(path.stem)}_picture_")


def without_usd(_: Object) -> str | None:
    has_usd = bpy.app.build_options.usd  # type: ignore[attr-defined]
    return None if has_usd else "This Blender was built without USD: choose another format"


def _prepare(undo: ExitStack, objects: list[Object]) -> list[Material]:
    """Gives the copies materials that any exporter reads, and their sources' names until `undo` unwinds."""
    slots = [slot for obj in objects for slot in obj.material_slots if slot.material]
    plain = {each: as_principled(each) for each in dict.fromkeys(sure(slot.material) for slot in slots)}
    for obj in objects:
        wanted = [slot.material and plain[slot.material] for slot in obj.material_slots]
        # The FBX exporter freezes the shape keys of an object that has materials of its own.
        if key_of(obj):
            obj.data = copy_of(obj.data)
        for slot, material in zip(obj.material_slots, wanted, strict=True):
            if key_of(obj) or slot.material != material:
                slot.link, slot.material = "DATA" if key_of(obj) else "OBJECT", material
    _rename(undo, "materials", {each: source_name(each.name) for each in plain.values()})
    _rename(undo, "objects", {obj: source_name(obj.name) for obj in objects})
    # Importers of USD name an object after its mesh.
    _rename(undo, "meshes", {sure(obj.data): obj.name for obj in reversed(objects) if obj.type == "MESH"})
    return list(plain.values())


def _rename(undo: ExitStack, kind: str, names: Mapping[Any, str]) -> None:
    holders = {each.name: each for each in getattr(bpy.data, kind) if is_local(each) and each not in names}
    for block, name in names.items():
        # Only the first of several copies finds the holder. Blender numbers the others.
        if holder := holders.pop(name, None):
            change(undo, holder, name=f"Source {holder.session_uid}")
        change(undo, block, name=name)


def _name_pictures(undo: ExitStack, materials: list[Material], path: Path) -> list[Image]:
    """Names the packed pictures after the file, until `undo` unwinds, and returns them."""
    images = (getattr(node, "image", None) for each in materials for node in nodes_in(each.node_tree))
    packed = [image for image in dict.fromkeys(images) if image and image.packed_file and not image.library]
    for number, image in enumerate(packed, 1):
        suffix = Path(image.filepath_raw).suffix or ".png"
        name = f"{file_name(path.stem)}_picture_{number}"
        change(undo, image, filepath_raw=f"//{name}{suffix}")
        change(undo, image.packed_files[0], filepath=image.filepath_raw)
    return packed
