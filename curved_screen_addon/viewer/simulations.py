"""Lets a copy of a scene show its simulations. A render only reads their caches."""

import bpy
from bpy.types import NodesModifier, Scene

from ..blender.context import current

_CACHED = {"CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID"}


def run_simulations(source: Scene, last: int) -> None:
    """Fills the caches, as playing the scene would."""
    modifiers = (each for obj in source.objects for each in obj.modifiers)
    has_any = any(
        each.type in _CACHED or (isinstance(each, NodesModifier) and each.bakes) for each in modifiers
    )
    if not (has_any or source.rigidbody_world):
        return
    now, subframe = source.frame_current, source.frame_subframe
    first = min(
        source.frame_start, source.rigidbody_world.point_cache.frame_start if source.rigidbody_world else 1
    )
    with current().temp_override(scene=source, view_layer=source.view_layers[0]):
        # Only the active dependency graph writes to the caches.
        current().evaluated_depsgraph_get()
        for frame in range(first, last + 1):
            source.frame_set(frame)
        source.frame_set(now, subframe=subframe)


def keep_rigid_bodies(copy: Scene) -> None:
    """Unless it is marked as baked, the copy's cache is emptied at its first update."""
    if copy.rigidbody_world and not (cache := copy.rigidbody_world.point_cache).is_baked:
        with current().temp_override(scene=copy, point_cache=cache):
            bpy.ops.ptcache.bake_from_cache()
