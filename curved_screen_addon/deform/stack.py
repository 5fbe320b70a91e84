"""How our modifier goes on, where it stands among the others, and how it comes off."""

from collections.abc import Mapping

from bpy.types import Modifier, NodesModifier, Object

from ..blender.checks import is_local, require_editable
from ..blender.context import metres_per_unit
from ..blender.versions import fcurves
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs, find_modifiers
from ..nodes.tree import TreeSpec
from .deformable import is_ours
from .dependencies import needs_bent_shape
from .groups.inputs import TOLERANCE
from .textures import keep_generated


def add_modifier(obj: Object, spec: TreeSpec, values: Mapping[str, object]) -> Inputs:
    """Pinned last, so that later modifiers see the flat shape. So does Smooth by Angle, which pins itself."""
    modifier = obj.modifiers.new(spec.name, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group = spec.ensure()
    modifier.use_pin_to_last = True
    obj.modifiers.move(obj.modifiers.find(modifier.name), len(obj.modifiers) - 1)
    inputs = Inputs(obj, spec, len(find_modifiers(obj, spec)) - 1)
    inputs.update({"Tolerance": TOLERANCE.default / metres_per_unit(), **values})
    return inputs


def put_in_order(obj: Object) -> None:
    """Particles, and whatever reads a surface that is bent already, come after our modifiers."""
    modifiers = list(obj.modifiers)
    first = next((place for place, each in enumerate(modifiers) if needs_bent_shape(each)), len(modifiers))
    for place, modifier in enumerate(filter(is_ours, modifiers[first:]), first):
        modifier.use_pin_to_last = False
        obj.modifiers.move(obj.modifiers.find(modifier.name), place)


def require_removable(inputs: Inputs) -> None:
    obj = require_editable(inputs.object)
    if obj.override_library and inputs.modifier.is_override_data:
        raise CurvedScreenError(
            f'"{obj.name}" has its {inputs.modifier.name} modifier from another file: remove it there'
        )


def remove_modifier(inputs: Inputs) -> None:
    """With its drivers and keyframes, which would otherwise take hold of the next modifier of that name."""
    obj, modifier = inputs.object, inputs.modifier
    _remove_animation(obj, modifier)
    # Blender 5.2 would go on counting the modifier as a user of these.
    inputs.update(
        {socket_spec.name: None for socket_spec in inputs.spec.inputs if socket_spec.kind == "Object"}
    )
    obj.modifiers.remove(modifier)
    if is_local(obj):
        keep_generated(obj)


def _remove_animation(obj: Object, modifier: Modifier) -> None:
    path = modifier.path_from_id()
    if animation := obj.animation_data:
        is_shared = animation.action and animation.action.users > 1 + animation.action.use_fake_user
        for curves in (animation.drivers, () if is_shared else fcurves(obj)):
            for curve in [curve for curve in curves if curve.data_path.startswith(path)]:
                curves.remove(curve)
        if not (animation.action or animation.drivers or animation.nla_tracks):
            obj.animation_data_clear()
