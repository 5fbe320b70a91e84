"""Content from EEVEE itself. Without a graphics card, each of its views takes seconds."""

import sys
from ctypes.util import find_library

import bpy
import numpy as np
import pytest

from curved_screen_addon.blender.versions import node_tree_of
from tests.support.blender import add_object, read_image
from tests.support.viewer import add_markers, marker_error, seated, use_eevee

pytestmark = [
    pytest.mark.usefixtures("trees"),
    pytest.mark.skipif(
        sys.platform == "linux" and not find_library("EGL"),
        reason="Without a window EEVEE needs libEGL, which this Blender can't load",
    ),
]


def test_markers_land_on_their_pixels_and_a_lit_room_has_no_seam(tmp_path):
    screen = seated("concave")
    add_markers(screen)
    # A red room, lit from aside. The markers are measured in green.
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32, radius=16, location=(0, -4, 0))
    room = bpy.context.object.data
    room.shade_smooth()
    room.materials.append(bpy.data.materials.new("Room"))
    tree = node_tree_of(room.materials[0])
    paint = tree.nodes.new("ShaderNodeBsdfDiffuse")
    paint.inputs[0].default_value = (0.8, 0, 0, 1)
    tree.links.new(paint.outputs[0], tree.nodes["Material Output"].inputs[0])
    add_object("Lamp", bpy.data.lights.new("Lamp", "POINT"), location=(5, 0, 2)).data.energy = 5000
    use_eevee(4)
    picture = read_image(screen.render_content(tmp_path / "content.exr"))
    assert marker_error(picture) < 0.5
    wall = picture[28:36, :, 0].mean(axis=0)
    assert wall.max() > 1.5 * wall.min() > 0.1
    # A step of 1% would be just visible.
    assert abs(np.diff(np.log(wall), 2)).max() < 0.005
