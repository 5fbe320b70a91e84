"""Gives the strokes of an older file their rest positions, by which the nodes notice Apply Scale."""

import bpy

from ..blender.changes import Changes
from ..blender.checks import has, is_local
from ..blender.handlers import reconciles
from ..blender.meshes import vectors
from .groups import REST
from .stroke_data import BRUSH_GUIDS, write_attribute


@reconciles("sketch")
def reconcile(changes: Changes) -> None:
    if not changes.is_whole_file:
        return
    for curves in bpy.data.hair_curves:
        if (
            has(curves, BRUSH_GUIDS)
            and is_local(curves)
            and curves.points
            and not curves.attributes.get(REST)
        ):
            write_attribute(curves, REST, "FLOAT_VECTOR", "POINT", vectors(curves.position_data, "vector"))
