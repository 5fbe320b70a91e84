"""What meshes can do in each Blender."""

import bpy

CAN_SET_NORMALS = bpy.app.version >= (4, 5)
HAS_MANIFOLD_SOLVER = bpy.app.version >= (4, 5)
