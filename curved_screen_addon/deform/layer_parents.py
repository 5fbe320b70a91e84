"""Tells our nodes where the parents of Grease Pencil layers put them, which nodes can't see."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..blender.checks import is_local
from ..nodes.socket_spec import Stored
from .groups.inputs import LAYER_PARENT


def note_layer_parents(obj: Object) -> None:
    data: Stored = obj.data
    if obj.type != "GREASEPENCIL" or not is_local(data):
        return
    if not any(layer.parent for layer in data.layers):
        forget_layer_parents(obj)
        return
    attribute = data.attributes.get(LAYER_PARENT) or data.attributes.new(LAYER_PARENT, "FLOAT4X4", "LAYER")
    for layer, item in zip(data.layers, attribute.data, strict=True):
        matrix = _parent_space(obj, layer)
        if not np.allclose(item.value, np.array(matrix), rtol=0, atol=1e-6):
            item.value = matrix
            data.update_tag()


def forget_layer_parents(obj: Object) -> None:
    data: Stored = obj.data
    if obj.type == "GREASEPENCIL" and is_local(data) and LAYER_PARENT in data.attributes:
        data.attributes.remove(data.attributes[LAYER_PARENT])


def _parent_space(obj: Object, layer: Stored) -> Matrix:
    """Returns the space that the layer's parent gives it, within the object's own."""
    if not (parent := layer.parent):
        return Matrix()
    bone = parent.pose.bones.get(layer.parent_bone) if parent.pose else None
    world = parent.matrix_world @ bone.matrix if bone else parent.matrix_world
    space: Matrix = obj.matrix_world.inverted_safe() @ world @ layer.matrix_parent_inverse
    return space
