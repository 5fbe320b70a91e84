"""How our modifier goes on, where it stands among the others, and how it comes off."""

from collections.abc import Callable, Mapping

from bpy.types import FCurve, NodesModifier, Object

from ..blender import pointers
from ..blender.checks import is_local, require_editable
from ..blender.context import metres_per_unit, sure
from ..blender.versions import fcurves
from ..core.errors import CurvedScreenError
from ..nodes.modifier import Inputs, find_modifiers
from ..nodes.tree import TreeSpec
from .deformable import deformers, is_deformed, is_ours
from .dependencies import needs_bent_shape
from .derived_inputs import derive_inputs
from .groups.bend import BEND
from .groups.inputs import SCRIPT_DEFAULTS, TOLERANCE
from .obstacles import clear_obstacles, put_back
from .record import change_switch


def add_modifier(obj: Object, spec: TreeSpec, values: Mapping[str, object]) -> Inputs:
    """Adds our modifier, pinned last so that the user's see the flat shape, and clears what is in its way."""
    if (active := obj.modifiers.active) and is_local(obj) and not is_deformed(obj):
        # The new modifier becomes the active one.
        change_switch(obj, active, "is_active", to=False)
    modifier = obj.modifiers.new(spec.name, "NODES")
    assert isinstance(modifier, NodesModifier)
    modifier.node_group = spec.ensure()
    modifier.use_pin_to_last = True
    # Smooth by Angle pins itself too.
    obj.modifiers.move(obj.modifiers.find(modifier.name), len(obj.modifiers) - 1)
    inputs = Inputs(obj, spec, len(find_modifiers(obj, spec)) - 1)
    start = {"Facing": "-Y", **SCRIPT_DEFAULTS} if spec is BEND else {}
    inputs.update({"Tolerance": TOLERANCE.default / metres_per_unit(), **start, **values})
    if is_local(obj):
        clear_obstacles(obj)
        derive_inputs(obj)
    return inputs


def put_in_order(obj: Object) -> None:
    """Moves our modifiers ahead of particles, and of whatever reads a surface that is bent already."""
    if len(obj.modifiers) < 2:
        return
    _order_folds(obj)
    modifiers = list(obj.modifiers)
    first = next((place for place, each in enumerate(modifiers) if needs_bent_shape(each)), len(modifiers))
    for place, modifier in enumerate(filter(is_ours, modifiers[first:]), first):
        modifier.use_pin_to_last = False
        obj.modifiers.move(obj.modifiers.find(modifier.name), place)


def _order_folds(obj: Object) -> None:
    """Puts the fold that is farthest from the center first, so that each one finds its own part still flat."""
    bends = deformers(obj, [BEND])
    starts = {bend.modifier: _start_of(bend) for bend in bends if len(bends) > 1 and bend["Number"]}
    places = {each: place for place, each in enumerate(obj.modifiers) if each in starts}
    wanted = sorted(places, key=lambda each: -starts[each])
    for place, modifier in zip(places.values(), wanted, strict=True):
        if obj.modifiers[place] != modifier:
            obj.modifiers.move(obj.modifiers.find(modifier.name), place)


def _start_of(bend: Inputs) -> float:
    """Returns how far from the center a bend starts. One without limits curves the result of all folds."""
    low, high = sorted(bend.read("Limit Start", "Limit End"))
    return float(max(low, -high, 0)) if bend["Use Limits"] else -1


def require_removable(inputs: Inputs) -> None:
    obj = require_editable(inputs.object)
    if obj.override_library and inputs.modifier.is_override_data:
        raise CurvedScreenError(
            f'"{obj.name}" has its {inputs.modifier.name} modifier from another file: remove it there'
        )


def remove_deformer(inputs: Inputs) -> None:
    """Removes our modifier for a command. With the last one, the user's switches go back as they were."""
    obj = inputs.object
    drop_deformer(inputs)
    if is_local(obj) and not is_deformed(obj):
        put_back(obj)


def drop_deformer(inputs: Inputs) -> None:
    """Removes our modifier with its animation, which would take hold of the next modifier of that name."""
    path = inputs.modifier.path_from_id()
    remove_keyframes(inputs.object, lambda curve: curve.data_path.startswith(path))
    remove_drivers(inputs.object, lambda curve: curve.data_path.startswith(path))
    pointers.remove_modifier(inputs.object, inputs.modifier)


def remove_keyframes(obj: Object, is_unwanted: Callable[[FCurve], bool]) -> None:
    """Removes curves from the object's action, unless something else plays that too."""
    if curves := fcurves(obj):
        action = sure(sure(obj.animation_data).action)
        if action.users <= 1 + action.use_fake_user:
            for curve in list(filter(is_unwanted, curves)):
                curves.remove(curve)


def remove_drivers(obj: Object, is_unwanted: Callable[[FCurve], bool]) -> None:
    """Removes drivers, and the animation data that was made for them."""
    animation = obj.animation_data
    if animation and (unwanted := list(filter(is_unwanted, animation.drivers))):
        for curve in unwanted:
            animation.drivers.remove(curve)
        if not (animation.action or animation.drivers or animation.nla_tracks):
            obj.animation_data_clear()
