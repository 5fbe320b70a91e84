"""Finds the user's settings that are in a bend's way. Only a command changes them, and Remove puts them back.

For Generated coordinates, Blender runs every Geometry Nodes modifier a second time, on the undeformed mesh.
Our nodes leave that run flat, so that procedural textures stay in place. They know it by its lack of rest
positions, which Blender withholds from it only if the stack starts with a modifier that deforms: the starter.
"""

from collections.abc import Iterable

import bpy
from bpy.types import Modifier, Object, ParticleSettings, SimpleDeformModifier, UILayout

from ..blender import ui
from ..blender.checks import has, is_local
from ..blender.context import Context, sure
from ..blender.shading import spaces_used
from .deformable import is_deformed, is_ours
from .layer_parents import forget_layer_parents
from .record import change_switch, restore_switches

_STARTER = "Keep Generated"
# On particle settings whose Use Modifier Stack we have turned on. Several objects may share those.
_TURNED_ON = "curved_screen_modifier_stack"
# Modifiers that pass a vertex attribute on. After any other, both runs might lack the rest positions.
_PASSING_ON = frozenset({
    "ARMATURE", "ARRAY", "BEVEL", "BOOLEAN", "CAST", "CURVE", "DISPLACE", "EDGE_SPLIT", "HOOK", "LATTICE", "MIRROR",
    "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOLIDIFY", "SUBSURF", "TRIANGULATE", "WAVE", "WEIGHTED_NORMAL", "WELD",
    "PARTICLE_SYSTEM",
})  # fmt: skip


def obstacles_on(obj: Object) -> list[str]:
    """Describes what `clear_obstacles` would mend."""
    messages = []
    if _textures_slide(obj):
        messages.append(f'The procedural textures of "{obj.name}" slide in renders without Add Rest Position')
    if _stray_particles(obj):
        messages.append(f'The particles of "{obj.name}" miss the bent surface without Use Modifier Stack')
    return messages


def draw_obstacles(context: Context, layout: UILayout, objects: Iterable[Object]) -> None:
    """Names the first obstacle, with a button that clears them all."""
    if message := next((message for obj in objects for message in obstacles_on(obj)), None):
        ui.paragraph(context, layout, message, "ERROR")
        layout.operator("curved_screen.clear_obstacles")


def clear_obstacles(obj: Object) -> None:
    if _textures_slide(obj):
        change_switch(obj, obj, "add_rest_position_attribute", to=True)
        if not starter_of(obj):
            _add_starter(obj)
    for settings in _stray_particles(obj):
        settings.use_modifier_stack = settings[_TURNED_ON] = True


def put_back(obj: Object) -> None:
    """Undoes all that commands have changed for the sake of our modifiers, once the last of those is gone."""
    remove_starter(obj)
    restore_switches(obj)
    forget_layer_parents(obj)
    if changed := {settings for settings in _particle_settings(obj) if has(settings, _TURNED_ON)}:
        bent = filter(is_deformed, bpy.data.objects)
        for settings in changed.difference(*map(_particle_settings, bent)):
            settings.use_modifier_stack = False
            del settings[_TURNED_ON]


def keeps_generated(obj: Object) -> bool:
    """Whether our nodes can tell the run for Generated coordinates from the real one."""
    return bool(obj.add_rest_position_attribute and starter_of(obj) and _passes_attributes_on(obj))


def starter_of(obj: Object) -> Modifier | None:
    starter = obj.modifiers.get(_STARTER)
    return starter if isinstance(starter, SimpleDeformModifier) and not starter.angle else None


def remove_starter(obj: Object) -> None:
    if starter := starter_of(obj):
        obj.modifiers.remove(starter)


def _add_starter(obj: Object) -> None:
    active = obj.modifiers.active
    starter = obj.modifiers.new(_STARTER, "SIMPLE_DEFORM")
    assert isinstance(starter, SimpleDeformModifier)
    starter.angle, starter.show_viewport, starter.show_expanded = 0, False, False
    obj.modifiers.move(obj.modifiers.find(starter.name), 0)
    obj.modifiers.active = active


def _passes_attributes_on(obj: Object) -> bool:
    return obj.type == "MESH" and all(each.type in _PASSING_ON or is_ours(each) for each in obj.modifiers)


def _textures_slide(obj: Object) -> bool:
    can_be_kept = is_local(obj) and _passes_attributes_on(obj)
    return can_be_kept and not keeps_generated(obj) and "Generated" in spaces_used(obj)


def _particle_settings(obj: Object) -> list[ParticleSettings]:
    return [sure(system.settings) for system in obj.particle_systems]


def _stray_particles(obj: Object) -> list[ParticleSettings]:
    """Lists the settings whose particles look for the faces from before the division."""
    uncombed = [sure(system.settings) for system in obj.particle_systems if not system.is_edited]
    return [each for each in uncombed if is_local(obj) and is_local(each) and not each.use_modifier_stack]
