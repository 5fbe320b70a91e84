"""What each Blender's glTF exporter needs."""

import bpy


def gltf_needs_topmost_parent() -> bool:
    """Whether the glTF exporter reaches an instanced child only through its topmost parent.

    From 5.3 it takes each object whose first collection, by name, is not also its parent's first.
    """
    return bpy.app.version < (5, 3)
