"""Objects that read each other's geometry. Each must end up bent once, and without a dependency cycle."""

from collections.abc import Collection, Iterable

from bpy.types import (
    BooleanModifier,
    Curve,
    Curves,
    Modifier,
    NodesModifier,
    Object,
    ShrinkwrapConstraint,
    SurfaceDeformModifier,
)

from ..blender.context import sure
from ..blender.meshes import mesh_of
from ..blender.versions import input_values
from ..screen.groups.screen_mesh import OWN_MESH
from .deformable import is_deformed, is_generated, is_ours
from .obstacles import starter_of

# The properties by which each type of modifier reads geometry. The first take their result from its surface.
_FOLLOWING = {
    "BOOLEAN": ("object",),
    "SHRINKWRAP": ("target", "auxiliary_target"),
    "SURFACE_DEFORM": ("target",),
    "MESH_DEFORM": ("object",),
    "DATA_TRANSFER": ("object",),
}
_READING = {
    **_FOLLOWING,
    "CURVE": ("object",),
    "ARRAY": ("start_cap", "end_cap", "curve"),
    "VERTEX_WEIGHT_PROXIMITY": ("target",),
}


def _read_by(modifier: Modifier) -> list[Object]:
    if isinstance(modifier, BooleanModifier) and modifier.operand_type == "COLLECTION":
        return list(modifier.collection.all_objects) if modifier.collection else []
    if isinstance(modifier, NodesModifier) and not is_ours(modifier):
        return [value for value in input_values(modifier) if isinstance(value, Object)]
    return [found for name in _READING.get(modifier.type, ()) if (found := getattr(modifier, name))]


def sources_of(obj: Object) -> set[Object]:
    """Finds the objects whose geometry goes into this one's."""
    found = {each for modifier in obj.modifiers for each in _read_by(modifier)}
    found |= {
        getattr(obj.data, name, obj) or obj for name in ("bevel_object", "taper_object", "follow_curve")
    }
    return found - {obj}


def needs_bent_shape(modifier: Modifier) -> bool:
    # Slicing would lose the format that a screen stores on its vertices.
    if isinstance(modifier, NodesModifier):
        return OWN_MESH.describes(modifier.node_group)
    return modifier.type in ("PARTICLE_SYSTEM", "COLLISION") or (
        modifier.type in _FOLLOWING and any(map(is_deformed, _read_by(modifier)))
    )


def cutters_among(objects: Collection[Object]) -> set[Object]:
    """Finds the cutters, paths and the like. They stay flat, so that they do their work before the bend."""
    read = {source for obj in objects for source in sources_of(obj)}
    unseen = {obj for obj in read if obj.hide_render or obj.display_type in ("WIRE", "BOUNDS")}
    paths = {obj for obj in read if _is_bare_curve(obj)}
    scattered = {sure(system.settings).instance_object for obj in objects for system in obj.particle_systems}
    return {obj for obj in objects if obj in unseen or obj in paths or obj in scattered}


def _is_bare_curve(obj: Object) -> bool:
    return (
        obj.type == "CURVE" and isinstance(obj.data, Curve) and not (obj.data.bevel_depth or obj.data.extrude)
    )


def carrier_of(obj: Object) -> Object | None:
    """Finds the object whose evaluated surface places this one. This one then follows its bend by itself."""
    if obj.parent and (
        obj.parent_type in ("VERTEX", "VERTEX_3") or obj.parent.instance_type in ("VERTS", "FACES")
    ):
        return obj.parent
    if isinstance(obj.data, Curves) and is_generated(obj):
        return obj.data.surface
    wrapping = (each for each in obj.constraints if isinstance(each, ShrinkwrapConstraint))
    return next((each.target for each in wrapping if each.enabled), None)


def carried_among(objects: Iterable[Object]) -> set[Object]:
    """Finds those that another of them carries, with their descendants. Parents must come before their children."""
    objects, carried = dict.fromkeys(objects), set[Object]()
    for obj in objects:
        if obj.parent in carried or carrier_of(obj) in objects:
            carried.add(obj)
    return carried


def idle_bindings(objects: Collection[Object]) -> list[tuple[Object, Modifier]]:
    """Finds each Surface Deform whose target only we deform. It would hold on to the undivided faces."""
    return [
        (obj, modifier)
        for obj in objects
        for modifier in obj.modifiers
        if isinstance(modifier, SurfaceDeformModifier)
        and modifier.show_render
        and modifier.target in objects
        and _is_still(sure(modifier.target))
    ]


def _is_still(obj: Object) -> bool:
    others = [each for each in obj.modifiers if not is_ours(each) and each != starter_of(obj)]
    return not (mesh_of(obj).shape_keys or others)
