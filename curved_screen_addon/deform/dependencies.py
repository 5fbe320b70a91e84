"""Objects that read each other's geometry. Each must end up bent once, and without a dependency cycle."""

from collections.abc import Collection, Iterable

from bpy.types import (
    BooleanModifier,
    Curves,
    Modifier,
    NodesModifier,
    Object,
    ShrinkwrapConstraint,
    SurfaceDeformModifier,
)

from ..blender.versions import input_values
from .deformable import is_deformed, is_generated, is_ours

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
    """The objects whose geometry goes into this one's."""
    found = {each for modifier in obj.modifiers for each in _read_by(modifier)}
    found |= {
        getattr(obj.data, name, obj) or obj for name in ("bevel_object", "taper_object", "follow_curve")
    }
    return found - {obj}


def needs_bent_shape(modifier: Modifier) -> bool:
    return modifier.type in ("PARTICLE_SYSTEM", "COLLISION") or (
        modifier.type in _FOLLOWING and any(map(is_deformed, _read_by(modifier)))
    )


def cutters_among(objects: Collection[Object]) -> set[Object]:
    """Cutters, paths and the like. They stay flat, so that they do their work before the bend."""
    read = {source for obj in objects for source in sources_of(obj)}
    unseen = {obj for obj in read if obj.hide_render or obj.display_type in ("WIRE", "BOUNDS")}
    paths = {obj for obj in read if obj.type == "CURVE" and not (obj.data.bevel_depth or obj.data.extrude)}
    scattered = {system.settings.instance_object for obj in objects for system in obj.particle_systems}
    return {obj for obj in objects if obj in unseen or obj in paths or obj in scattered}


def carrier_of(obj: Object) -> Object | None:
    """The object whose evaluated surface places this one, which so follows its bend by itself."""
    if obj.parent and (
        obj.parent_type in ("VERTEX", "VERTEX_3") or obj.parent.instance_type in ("VERTS", "FACES")
    ):
        return obj.parent
    if isinstance(obj.data, Curves) and is_generated(obj):
        return obj.data.surface
    wrapping = (each for each in obj.constraints if isinstance(each, ShrinkwrapConstraint))
    return next((each.target for each in wrapping if each.enabled), None)


def carried_among(objects: Iterable[Object]) -> set[Object]:
    """With their descendants. Parents must come before their children."""
    objects, carried = dict.fromkeys(objects), set[Object]()
    for obj in objects:
        if obj.parent in carried or carrier_of(obj) in objects:
            carried.add(obj)
    return carried


def release_idle_bindings(objects: Collection[Object]) -> list[str]:
    """Switches off each Surface Deform whose target only we deform: it would hold on to the undivided faces."""
    messages = []
    for obj in objects:
        for modifier in (each for each in obj.modifiers if isinstance(each, SurfaceDeformModifier)):
            target = modifier.target
            is_still = (
                target in objects and not target.data.shape_keys and all(map(is_ours, target.modifiers))
            )
            if is_still and modifier.show_render:
                modifier.show_viewport = modifier.show_render = False
                messages.append(f'"{modifier.name}" of "{obj.name}" is switched off: the bend does its work')
    return messages
