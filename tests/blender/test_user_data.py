"""The list of the user's data, which other tests rely on, notices a change anywhere."""

import bpy
import pytest

from tests.support.user_data import differences, user_data

EDITS = {
    "add_rest_position_attribute": lambda obj: setattr(obj, "add_rest_position_attribute", True),
    "modifiers": lambda obj: obj.modifiers.new("Twist", "SIMPLE_DEFORM"),
    "vector": lambda obj: setattr(obj.data.vertices[3].co, "x", 5),
    "eye of": lambda obj: obj.hide_set(True),
    "actions": lambda obj: obj.keyframe_insert("location"),
    "length_unit": lambda obj: setattr(bpy.context.scene.unit_settings, "length_unit", "MILLIMETERS"),
    "materials": lambda obj: bpy.data.materials.new("Paint"),
}


@pytest.mark.parametrize("word", EDITS)
def test_an_edit_shows(word):
    bpy.ops.mesh.primitive_uv_sphere_add()
    before = user_data()
    assert differences(before, user_data()) == []
    EDITS[word](bpy.context.object)
    assert word in "".join(differences(before, user_data()))
