"""Puts a rigid attachment on the curve, at the flat place that its Location gives. Blender does it all.

    screen or carrier > layout > anchor > attachment, target

The attachment's parent space is flat, so G moves it as on a flat screen. Drivers hand its Location to the anchor's
nodes, which put the target at the step and the turn from there to the curve. A constraint adds those. The layout
scales with the screen, and so spreads the places, while the anchor keeps the attachment's size for as long as the
screen keeps its radius.
"""

import bpy
from bpy.types import CopyTransformsConstraint, Depsgraph, FCurve, Object, bpy_struct
from mathutils import Matrix

from ...blender.checks import has
from ...blender.context import sure
from ...blender.drivers import DriverSource, drive
from ...blender.handlers import cache_of
from ...blender.versions import all_curves
from ...nodes.modifier import Inputs, find_modifier
from ...screen.model import ScreenModel, link_to
from ..groups.attach import ANCHOR
from ..record import parent_to_object
from .helpers import add_anchor, add_helper
from .record import (
    CONSTRAINT_NAME,
    LAYOUT_HELPER,
    TARGET_HELPER,
    constraint_of,
    kind_of_helper,
    parent_to_vertices,
    screen_of,
)

# The custom property that repeats the Location. Another object's driver can't read the Location itself without a
# dependency cycle, but Blender lets an object's own drivers read its transform channels.
PLACE = "curved_screen_place"
_PLACE_PATH = f'["{PLACE}"]'
# A vertex parent's axes are across, up and toward the viewer. This turns them into a screen's.
_TO_SCREEN_AXES = ((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1))
_CONSTRAINT = {
    "mix_mode": "BEFORE_SPLIT", "owner_space": "CUSTOM", "target_space": "CUSTOM", "show_expanded": False,
    "enabled": True, "influence": 1.0, "remove_target_shear": False, "target": None, "space_object": None,
}  # fmt: skip


class _LastPinned:
    name = ""


def pin(screen: Object, base: Object, world: Matrix, obj: Object, flat_space: Matrix) -> None:
    """Hangs the object under `base`, which is the screen or a carrier and has the matrix `world`.

    `flat_space` is the object's parent space in the world, were the screen flat.
    """
    location, rotation, _ = world.decompose()
    unscaled = Matrix.LocRotScale(location[:], rotation.normalized(), None)
    # Apply Scale rewrites the transforms of the screen's children, so none of those may be driven or keyed.
    layout = add_helper(obj, LAYOUT_HELPER, base)
    layout.matrix_parent_inverse = world.inverted_safe() @ unscaled
    anchor = add_anchor(obj, layout, ANCHOR, {**link_to(screen), "Layout": layout})
    parent_to_object(obj, anchor, unscaled.inverted() @ flat_space)

    active = obj.constraints.active
    _add_constraint(obj)
    # The user's constraints act on the place on the curve, unless they limit the object's own transform.
    index = next(index for index, each in enumerate(obj.constraints) if each.owner_space != "LOCAL")
    obj.constraints.move(len(obj.constraints) - 1, index)
    if active:
        obj.constraints.active = active
    connect(obj)


def _add_constraint(obj: Object) -> None:
    """Copies the last one that was added, if it can. Renaming a new one checks every driver in the file."""
    last = cache_of(_LastPinned)
    earlier = bpy.data.objects.get(last.name)
    model = earlier and earlier.constraints.get(CONSTRAINT_NAME)
    if isinstance(model, CopyTransformsConstraint) and not sure(earlier).override_library:
        constraint = obj.constraints.copy(model)
    else:
        constraint = sure(obj.constraints.new("COPY_TRANSFORMS"))
        constraint.name = CONSTRAINT_NAME
    for name, value in _CONSTRAINT.items():
        setattr(constraint, name, value)
    last.name = obj.name


def unpin(obj: Object) -> None:
    """Removes our constraint, drivers and property from a rigid attachment. Its parent stays."""
    if constraint := constraint_of(obj):
        active = obj.constraints.active if obj.constraints.active != constraint else None
        obj.constraints.remove(constraint)
        if active:
            obj.constraints.active = active
    if animation := obj.animation_data:
        ours = [curve for curve in animation.drivers if curve.data_path == _PLACE_PATH]
        for curve in ours:
            animation.drivers.remove(curve)
        if ours and not (animation.action or animation.drivers or animation.nla_tracks):
            obj.animation_data_clear()
    if has(obj, PLACE):
        del obj[PLACE]


def is_pinned(obj: Object) -> bool:
    """Tells whether our constraint puts the object on a screen's curve."""
    anchor = obj.parent
    has_layout = anchor and kind_of_helper(anchor.parent) == LAYOUT_HELPER
    return bool(has_layout and find_modifier(anchor, ANCHOR) and constraint_of(obj))


def slides(obj: Object) -> bool:
    """Tells whether keyframes or drivers move a pinned object along the curve."""
    return is_pinned(obj) and any(
        curve.data_path in ("location", "delta_location") for curve in all_curves(obj)
    )


def connect(obj: Object) -> None:
    """Makes the drivers and the constraint's target what the attachment's anchor and parent inverse call for."""
    anchor, constraint = sure(obj.parent), sure(constraint_of(obj))
    if not constraint.target or constraint.target.parent != anchor:
        target = add_helper(obj, TARGET_HELPER, anchor)
        parent_to_vertices(target, anchor, Matrix(_TO_SCREEN_AXES))
        constraint.target, constraint.space_object = target, anchor
    path = Inputs(anchor, ANCHOR).path("Place")
    if not has(obj, PLACE):
        # A library override doesn't save the property, and Blender turns off the drivers that have missed it.
        obj[PLACE] = obj.matrix_basis.translation[:]
        obj.driver_remove(_PLACE_PATH)
        anchor.driver_remove(path)
    sources = {name: DriverSource(obj, f"{_PLACE_PATH}[{axis}]") for axis, name in enumerate("xyz")}
    for axis in range(3):
        _repeat_location(obj, axis)
        expression = "{:.9g} * x + {:.9g} * y + {:.9g} * z + {:.9g}".format(
            *obj.matrix_parent_inverse[axis][:]
        )
        curve = _driver_of(anchor, path, axis)
        if not curve or sure(curve.driver).expression != expression or not _reads(curve, obj):
            drive(anchor, path, expression, axis, **sources)
    if screen := screen_of(obj):
        _scale_with(screen, anchor)


def _scale_with(screen: Object, anchor: Object) -> None:
    """Drives the anchor's limits by Keep Radius: without that, a screen scales as one with all that is on it."""
    inputs = ScreenModel(screen).inputs
    if "Keep Radius" not in inputs.socket_specs or not inputs.slots(["Keep Radius"])[0]:
        return
    # The fallback is for when Convert has taken the screen's modifier away.
    source = DriverSource(screen, inputs.path("Keep Radius"), float(inputs["Keep Radius"]))
    for limit in anchor.constraints:
        path = limit.path_from_id("influence")
        curve = _driver_of(anchor, path, 0)
        target = sure(curve.driver).variables[0].targets[0] if curve else None
        if not target or (target.id, target.data_path, target.fallback_value) != source:
            drive(anchor, path, keep_radius=source)


def _repeat_location(obj: Object, axis: int) -> None:
    ours = _driver_of(obj, _PLACE_PATH, axis)
    users = _driver_of(obj, "location", axis)
    if users and not users.mute:
        # Blender runs an object's drivers in no fixed order, so ours can't read the result of the user's.
        if not ours or _settings_of(ours) != _settings_of(users):
            obj.driver_remove(_PLACE_PATH, axis)
            sure(sure(obj.animation_data).drivers.from_existing(src_driver=users)).data_path = _PLACE_PATH
            obj.update_tag()
    elif not ours or not _reads(ours, obj) or sure(ours.driver).variables[0].name != PLACE:
        curve = drive(obj, _PLACE_PATH, "", axis, **{PLACE: DriverSource(obj, "")})
        [variable] = sure(curve.driver).variables
        variable.type = "TRANSFORMS"
        [target] = variable.targets
        target.transform_type = ("LOC_X", "LOC_Y", "LOC_Z")[axis]
        target.transform_space = "TRANSFORM_SPACE"


def _driver_of(obj: Object, path: str, axis: int) -> FCurve | None:
    return obj.animation_data.drivers.find(path, index=axis) if obj.animation_data else None


def _reads(curve: FCurve, obj: Object) -> bool:
    return {variable.targets[0].id for variable in sure(curve.driver).variables} == {obj}


def _settings_of(curve: FCurve) -> list[object]:
    """Lists all that decides a driver's value, to compare it with another."""
    driver = sure(curve.driver)
    targets = [target for variable in driver.variables for target in variable.targets]
    parts: list[bpy_struct[object]] = [
        driver,
        *driver.variables,
        *targets,
        *curve.keyframe_points,
        *curve.modifiers,
    ]
    settings: list[object] = [curve.extrapolation]
    for part in parts:
        for spec in part.bl_rna.properties:
            if not spec.is_readonly and spec.identifier != "is_valid":
                value = getattr(part, spec.identifier)
                settings.append(value[:] if getattr(spec, "is_array", False) else value)
    return settings


def flat_space_of(obj: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns a pinned object's parent space in the world, were the screen flat."""
    anchor = sure(obj.evaluated_get(depsgraph).parent)
    place = _place_of(obj, depsgraph)
    space = anchor.matrix_world.copy()
    space.translation = (sure(anchor.parent).matrix_world @ place).translation
    return space @ place.inverted() @ obj.matrix_parent_inverse


def pinned_space(obj: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns the space in which a pinned object's own transform puts it on the curve."""
    anchor = sure(obj.parent).evaluated_get(depsgraph).matrix_world
    target = sure(sure(constraint_of(obj)).target).evaluated_get(depsgraph).matrix_world
    place = _place_of(obj, depsgraph)
    return anchor @ place @ anchor.inverted_safe() @ target @ place.inverted() @ obj.matrix_parent_inverse


def _place_of(obj: Object, depsgraph: Depsgraph) -> Matrix:
    """Returns the translation to the object's flat place, in the space of its layout."""
    flat = obj.matrix_parent_inverse @ obj.evaluated_get(depsgraph).matrix_basis
    return Matrix.Translation(flat.translation[:])
