"""Screens as glTF, with their pictures, their attachments and their animation."""

import json
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix

from ..bake.animation import moves
from ..bake.clips import clip_names, merged_clips
from ..bake.export_copy import export_copy, placement, source_name
from ..bake.materials import is_turning
from ..bake.sources import hierarchy_of
from ..blender.context import current, metres_per_unit
from ..blender.files import file_name, source_path
from ..blender.meshes import mesh_of, transform
from ..blender.shading import to_rec709, works_in_rec709
from ..core.errors import CurvedScreenError
from ..mirror.hue import turn_hue
from ..picture.display import display_in, find_display
from ..picture.files import picture_size
from ..screen.measures import Measures
from .exporters import run_exporter
from .formats import shown_copy


def write_shown_gltf(root: Object, path: Path, in_place: bool) -> list[str]:
    objects, notes, _ = shown_copy(root, metres_per_unit(), "CLIPS", in_place=in_place)
    save_gltf(objects, path)
    return notes


def write_gltf(screens: Sequence[Measures], path: Path, in_place: bool) -> list[str]:
    """Writes screens with their attachments, and none of their other children."""
    objects, notes = list[Object](), list[str]()
    for screen in screens:
        # This refuses one that is scaled to nothing.
        placement(screen.object, in_place)
        require_picture(screen.object)
        hierarchy = hierarchy_of(screen.object, for_export=True)
        copy = export_copy(hierarchy, metres_per_unit(), "CLIPS", in_place=in_place)
        _apply_scale(copy.objects)
        objects, notes = objects + copy.objects, notes + copy.notes
    save_gltf(objects, path)
    return notes


def require_picture(screen: Object) -> None:
    display = find_display(screen)
    if display and display.image and not all(picture_size(display.image)):
        raise CurvedScreenError(f'The picture "{source_path(display.image)}" is missing or can\'t be read')


def save_gltf(objects: list[Object], path: Path, describe: Callable[[Any], None] | None = None) -> None:
    """Writes plain objects. A .gltf has its mesh beside it, and its pictures in a folder.

    `describe` edits the description of a model for an engine, which has no animation.
    """
    plain: dict[tuple[ID, float], ID] = {}
    for obj in objects:
        # The exporter takes a colour that passes through Hue Shift for white.
        if is_turning(obj):
            turn_hue(obj, 0, plain)
    materials = {slot.material for obj in objects for slot in obj.material_slots if slot.material}
    ours = {each.name for each in materials if display_in(each)}
    is_binary = path.suffix.lower() != ".gltf"
    settings = {
        "export_format": "GLB" if is_binary else "GLTF_SEPARATE",
        "export_texture_dir": _pictures_of(path).name,
        "use_active_scene": True,
        "export_current_frame": True,
        "export_lights": True,
        "export_apply": True,
        "export_animations": not describe,
    }
    scene = current().scene
    now, subframe = scene.frame_current, scene.frame_subframe
    try:
        run_exporter("export_scene.gltf", objects, path, **settings)
    finally:
        # The exporter leaves the scene on the last frame that it sampled.
        if (scene.frame_current, scene.frame_subframe) != (now, subframe):
            scene.frame_set(now, subframe=subframe)
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    gltf = _finished(json.loads(data[20:end] if is_binary else data), ours)
    if "animations" in gltf:
        gltf["animations"] = merged_clips(gltf["animations"], clip_names(objects))
    if describe:
        describe(gltf)
    text = json.dumps(gltf).encode()
    if is_binary:
        text += b" " * (-len(text) % 4)
        header = struct.pack("<II4s", 20 + len(text) + len(data) - end, len(text), b"JSON")
        text = data[:8] + header + text + data[end:]
    path.write_bytes(text)


def is_gltf_companion(path: Path, other: Path) -> bool:
    is_part = other == path.with_suffix(".bin") or other.is_relative_to(_pictures_of(path))
    return is_part and path.suffix.lower() == ".gltf"


def _pictures_of(path: Path) -> Path:
    return path.with_name(f"{file_name(path.stem)}_pictures")


def _finished(gltf: dict[str, Any], displays: set[str]) -> dict[str, Any]:
    """Restores the sources' names, and converts plain colours, which the exporter leaves in the working space."""
    for material in gltf.get("materials", ()):
        if material.get("name") in displays:
            material.pop("doubleSided", None)
        elif not works_in_rec709():
            surface = material.get("pbrMetallicRoughness", {})
            for owner, name in ((surface, "baseColorFactor"), (material, "emissiveFactor")):
                if name in owner:
                    owner[name][:3] = (np.array(owner[name][:3]) @ to_rec709()).clip(0, 1).tolist()
    for each in (each for kind in ("nodes", "materials") for each in gltf.get(kind, ()) if "name" in each):
        each["name"] = source_name(each["name"])
    return gltf


def _apply_scale(copy: list[Object]) -> None:
    """Gives a screen that is on its own a scale of 1."""
    if len(copy) == 1 and not moves(obj := copy[0]):
        place, turn, _ = obj.matrix_basis.decompose()
        rigid = Matrix.Translation(place[:]) @ turn.to_matrix().to_4x4()
        transform(mesh_of(obj), rigid.inverted() @ obj.matrix_basis)
        obj.matrix_basis = rigid
