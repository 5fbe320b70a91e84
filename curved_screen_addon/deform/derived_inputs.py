"""Sets the inputs that depend on what nodes can't see: materials, instancing and keyframes."""

from collections.abc import Iterable

from ..blender.checks import is_local
from ..blender.versions import fcurves
from ..core.bend import FLAT
from ..nodes.modifier import Inputs
from .textures import keep_generated


def keep_up(inputs: Inputs) -> None:
    obj = inputs.object
    is_combed = any(system.is_edited for system in obj.particle_systems)
    is_carrier = is_combed or obj.instance_type in ("VERTS", "FACES")
    inputs.update({"Keep Generated": keep_generated(obj), "Keep Vertices": is_carrier})
    for settings in (system.settings for system in obj.particle_systems if not system.is_edited):
        # Otherwise particles look for the faces from before the division.
        if not settings.use_modifier_stack and is_local(settings):
            settings.use_modifier_stack = True


def keyed_values(inputs: Inputs, *names: str) -> list[float]:
    """Of all keyframes of these inputs."""
    if not (curves := fcurves(inputs.object)):
        return []
    found = (curves.find(inputs.path(name)) for name in names if inputs.slots([name])[0])
    return [key.co[1] for curve in found if curve and not curve.mute for key in curve.keyframe_points]


def tightest(radii: Iterable[float]) -> float:
    """As a curvature."""
    return max((1 / radius for radius in radii if abs(radius) > FLAT), key=abs, default=0.0)


def set_rounded(inputs: Inputs, name: str, value: float) -> None:
    """Leaves the object alone if only the rounding to 32 bits differs."""
    if abs(inputs[name] - value) > abs(value) * 1e-6:
        inputs[name] = value
