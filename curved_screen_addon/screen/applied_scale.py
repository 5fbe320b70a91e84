"""A scale that Apply Scale has put into a screen's base mesh, and how it moves on into the settings.

The nodes show the same whichever of the two holds it, and `ScreenInputs` reads the same. So the move is tidying:
it makes the modifier's own fields the real sizes again.
"""

from typing import NamedTuple

import numpy as np

from ..blender.checks import is_local
from ..blender.context import sure
from ..blender.meshes import mesh_of
from ..blender.versions import all_curves, assign_action, played, players
from ..core.arrays import Array
from ..core.errors import CurvedScreenError
from ..core.segments import Scaling
from ..nodes.modifier import Inputs
from ..nodes.socket_spec import Stored
from .base_mesh import applied_transform, may_be_scaled, rescale_rest
from .groups.frame import LEAST_SCALE
from .groups.profile import JOINT, SECTION
from .kinds import KINDS
from .table import Rows, read_table, write_table

# Lengths that scale only without Keep Radius.
_KEPT = ("Radius", "Vertical Radius", "Corner Radius", "Bezel", "Chin", "Left Radius", "Right Radius")
# Every input that a scale can change.
SCALABLE = frozenset(
    (*_KEPT, "Joint Angle", *(name for kind in KINDS.values() for names in kind.lengths for name in names))
)


class AppliedScale(NamedTuple):
    """`lengths` names the inputs along each axis. Without Keep Radius, the curve `is_stretched` too."""

    axes: Array
    lengths: tuple[tuple[str, ...], ...]
    is_stretched: bool

    @property
    def inverse(self) -> "AppliedScale":
        return self._replace(axes=1 / self.axes)

    def factor(self, name: str) -> float:
        """Returns what an input is multiplied by. For a joint, that is the sine of half its angle."""
        if name in _KEPT:
            return float(self.axes[0]) if self.is_stretched else 1.0
        if name == "Joint Angle":
            return 1.0 if self.is_stretched else float(self.axes[0])
        return next((float(self.axes[axis]) for axis, names in enumerate(self.lengths) if name in names), 1.0)

    def value(self, name: str, value: Stored) -> Stored:
        """Returns the value of an input that shows the same without the scale."""
        if (factor := self.factor(name)) == 1:
            return value
        return float(Scaling(0.0, 1.0, factor).joint(value)) if name == "Joint Angle" else value * factor

    def table(self, rows: Rows) -> Rows:
        names = {SECTION: ("Left Width", "Left Radius", "Left Hinge", "Left Gap"), JOINT: ("Joint Angle",)}
        return {key: tuple(map(self.value, names.get(key[0], ()), row)) for key, row in rows.items()}


def applied_scale(inputs: Inputs) -> AppliedScale | None:
    """Finds the scale in the base mesh. None if it has none, or if no settings could show the same."""
    kind, mesh = KINDS[inputs.spec.name], mesh_of(sure(inputs.object.original))
    if not kind.surface or not may_be_scaled(mesh):
        return None
    axes = np.linalg.norm(applied_transform(mesh)[:3, :3], axis=0)
    axes[np.abs(axes - 1) < 1e-5] = 1
    is_stretched = not ("Keep Radius" in inputs.socket_specs and inputs["Keep Radius"])
    is_uniform = np.allclose(axes, axes[0], rtol=1e-5)
    if (axes == 1).all() or axes.min() < LEAST_SCALE or (is_stretched and not is_uniform):
        return None
    return AppliedScale(axes, kind.lengths, is_stretched)


def _scaled_paths(inputs: Inputs, scale: AppliedScale) -> dict[str, str]:
    """Maps the data path of each input that the scale changes to its name."""
    scaled = [name for name in inputs.socket_specs if scale.factor(name) != 1]
    # A linked file may be from before an input was added.
    return {inputs.path(name): name for name, slot in zip(scaled, inputs.slots(scaled), strict=True) if slot}


def is_animated(inputs: Inputs, scale: AppliedScale) -> bool:
    """Whether keyframes or drivers hold values from before the scale."""
    paths = _scaled_paths(inputs, scale)
    return any(curve.data_path in paths for curve in all_curves(inputs.object))


def obstacle(inputs: Inputs, scale: AppliedScale) -> str | None:
    """Says why the scale can't move into the settings, not even with their keyframes."""
    obj, paths = inputs.object, _scaled_paths(inputs, scale)
    if obj.mode != "OBJECT":
        return "Switch to Object Mode first"
    if mesh_of(obj).users > 1 or not is_local(mesh_of(obj)):
        return "The mesh is shared or linked"
    if obj.animation_data and any(curve.data_path in paths for curve in obj.animation_data.drivers):
        return "A size has a driver"
    for name in paths.values():
        value = scale.value(name, inputs[name])
        if value != inputs.socket_spec(name).clamped(value):
            return f"{name} would be out of its range"
    return None


def move_into_settings(inputs: Inputs, scale: AppliedScale) -> None:
    """Takes the scale out of the base mesh's record and puts it into the inputs and the table."""
    inputs.update({name: scale.value(name, inputs[name]) for name in _scaled_paths(inputs, scale).values()})
    if "Table" in inputs.socket_specs and (table := read_table(inputs)):
        write_table(inputs, scale.table(table))
    rescale_rest(mesh_of(inputs.object), scale.axes)


def move_into_keyframes(inputs: Inputs) -> None:
    """Moves the scale into the settings and their keyframes. It changes actions, so only a command may."""
    if not (scale := applied_scale(inputs)):
        raise CurvedScreenError(f'"{inputs.object.name}" has no applied scale')
    if reason := obstacle(inputs, scale):
        raise CurvedScreenError(reason)
    paths = _scaled_paths(inputs, scale)
    for player in players(inputs.object):
        if any(curve.data_path in paths for curve in played(player)):
            _scale_keys(player, paths, scale)
    move_into_settings(inputs, scale)


def _scale_keys(player: Stored, paths: dict[str, str], scale: AppliedScale) -> None:
    if player.action.users - player.action.use_fake_user > 1 or player.action.library:
        assign_action(player, player.action.copy(), player)
    for curve in played(player):
        if name := paths.get(curve.data_path):
            for key in curve.keyframe_points:
                for point in (key.co, key.handle_left, key.handle_right):
                    point.y = scale.value(name, point.y)
