"""Sets the inputs that depend on what nodes can't see: vertex data, instancing and keyframes."""

from collections.abc import Iterable

from bpy.types import Object

from ..blender.versions import all_curves, fcurves
from ..core.bend import FLAT
from ..nodes.modifier import Inputs
from .deformable import deformers, needs_subdividing
from .layer_parents import note_layer_parents
from .obstacles import keeps_generated
from .record import record_of

_MOVERS = frozenset({"ARMATURE", "CLOTH", "HOOK", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "SOFT_BODY", "WAVE"})


def derive_inputs(obj: Object) -> None:
    """Brings the automatic inputs of all of our modifiers on an object up to date."""
    is_combed = any(system.is_edited for system in obj.particle_systems)
    values = {
        "Keep Generated": keeps_generated(obj),
        "Keep Vertices": is_combed or obj.instance_type in ("VERTS", "FACES"),
        "Moving": _is_moving(obj),
    }
    if note_vertex_data(obj):
        values["Subdivide"] = True
    set_on_deformers(obj, values)
    note_layer_parents(obj)


def _is_moving(obj: Object) -> bool:
    shape_keys = getattr(obj.data, "shape_keys", None)
    return bool(shape_keys and all_curves(shape_keys)) or any(each.type in _MOVERS for each in obj.modifiers)


def note_vertex_data(obj: Object) -> bool:
    """Records whether the object has vertex data, and returns whether that is new.

    Only new data turns Subdivide on. So where the file says that the data is known, Subdivide is the user's choice.
    """
    record, has_data = record_of(obj), needs_subdividing(obj)
    had_data = bool(record.get("vertex_data"))
    if has_data != had_data:
        record["vertex_data"] = has_data
    return has_data and not had_data


def set_on_deformers(obj: Object, values: dict[str, bool]) -> None:
    for inputs in deformers(obj):
        if not inputs.holds(values) and is_current(inputs):
            inputs.update(values)


def is_current(inputs: Inputs) -> bool:
    """Whether the modifier has the automatic inputs, which a group that is linked from an older file lacks."""
    return bool(inputs.slots([inputs.spec.inputs[-1].name])[0])


def keyed_values(inputs: Inputs, *names: str) -> list[float]:
    """Lists the values of all keyframes of these inputs."""
    if not (curves := fcurves(inputs.object)):
        return []
    found = (curves.find(inputs.path(name)) for name in names if inputs.slots([name])[0])
    return [key.co[1] for curve in found if curve and not curve.mute for key in curve.keyframe_points]


def tightest(radii: Iterable[float]) -> float:
    """Returns the curvature of the smallest radius that isn't flat."""
    return max((1 / radius for radius in radii if abs(radius) > FLAT), key=abs, default=0.0)
