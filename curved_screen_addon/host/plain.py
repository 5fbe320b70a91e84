"""What Blender shows of an object, as data of its own that holds nothing of the add-on."""

import bpy
from bpy.types import ID, Depsgraph, Mesh, Object

from ..core.errors import CurvedScreenError
from .checks import require_object
from .evaluation import showing
from .family import MESH_LIKE, OURS


def plain_mesh(obj: Object) -> Mesh:
    """A new mesh of what the object shows, in its own space, with its normals, UVs and materials."""
    if require_object(obj).type not in MESH_LIKE:
        raise CurvedScreenError(f'"{obj.name}" has no mesh')
    with showing([obj]) as depsgraph:
        mesh = mesh_from(obj.evaluated_get(depsgraph), obj, depsgraph)
    mesh.name = obj.name
    return mesh


def mesh_from(shown: Object, obj: Object, depsgraph: Depsgraph | None = None) -> Mesh:
    """`shown` is `obj` as evaluated, or one of its instances. With `depsgraph`, it is evaluated anew, in full."""
    try:
        mesh = bpy.data.meshes.new_from_object(
            shown, preserve_all_data_layers=bool(depsgraph), depsgraph=depsgraph
        )
    except RuntimeError:
        # Blender's answer to a text without letters.
        mesh = bpy.data.meshes.new(obj.name)
    for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
        if slot.link == "OBJECT":
            mesh.materials[index] = slot.material
    for name in [each.name for each in mesh.attributes if each.name.lstrip(".").startswith(OURS)]:
        mesh.attributes.remove(mesh.attributes[name])
    forget_us(mesh)
    if mesh.uv_layers and not any(layer.active_render for layer in mesh.uv_layers):
        mesh.uv_layers.active_index = 0
        mesh.uv_layers[0].active_render = True
    return mesh


def forget_us(block: ID) -> None:
    for name in [name for name in block.keys() if name.startswith(OURS)]:  # noqa: SIM118
        del block[name]
