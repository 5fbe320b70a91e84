"""What an engine can keep live of an object, and what it can't."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...bake.geometry import shapes_geometry
from ...bake.motion import world_of
from ...bake.sources import nearest_root
from ...blender.checks import require_object
from ...blender.evaluation import showing
from ...blender.hierarchy import ancestors, descendants
from ...blender.meshes import mesh_of
from ...core.arrays import has_shear
from ...core.errors import CurvedScreenError
from ...deform.bending.bend_group import bends_of, members_of, origin_of, require_leading
from ...deform.bending.flat import measure
from ...deform.deformable import is_ours
from ...mirror.mirror import Mirror
from ...mirror.settings import is_mirrored
from ...nodes.modifier import Inputs
from ...screen.base_mesh import applied_transform
from ...screen.model import ScreenModel, is_mesh_shaped, is_screen
from ...tilt import settings as imported


class RuntimeCurve(NamedTuple):
    radius: float = 0.0
    vertical_radius: float = 0.0
    amount: float = 1.0
    keep_radius: bool = True


class LiveSubject(NamedTuple):
    """What is exported. `frame` leads from the engine's node, in which a bend faces -Y, to the world."""

    root: Object
    frame: Matrix
    # What isn't live, and so goes out as real geometry.
    fixed: list[str]
    curve: RuntimeCurve = RuntimeCurve()
    # The inputs whose Amount makes it flat. None if it goes out as it is.
    flattener: Inputs | None = None
    # The parent of the mirror that stays live, and its operations without the identity.
    mirror: Object | None = None
    operations: list[Matrix] | None = None
    # The lengths from which an engine makes a screen's own geometry, by their names there.
    size: Mapping[str, float] = {}


def runtime_root(obj: Object | None) -> Object | None:
    """Returns the screen, bend, mirror or mirrored sketch that the object is, or belongs to."""
    root = nearest_root(obj) if obj else None
    return root if root and (is_screen(root) or bends_of(root) or _mirrors_in(root)) else None


def _mirrors_in(root: Object) -> list[Object]:
    """Returns the parents of the mirrors that could stay live. An imported sketch has one for each plane."""
    if is_screen(root):
        return []
    return list(filter(is_mirrored, (root, *descendants(root)) if imported.root_of(root) else (root,)))


def subject_of(obj: Object) -> LiveSubject:
    if not (root := runtime_root(require_object(obj))):
        raise CurvedScreenError(f'"{obj.name}" is not a screen, a bent object or a mirror\'s parent')
    # The mirror that the object belongs to comes first, and stays live.
    mirrors = sorted(_mirrors_in(root), key=lambda parent: parent not in (obj, *ancestors(obj)))
    with showing([live := (*mirrors, root)[0]]) as depsgraph:
        world = world_of(live, depsgraph)
    if np.linalg.matrix_rank(np.array(world)) < 4:
        raise CurvedScreenError(f'"{live.name}" is scaled to nothing')
    if mirrors:
        subject = _mirror(root, mirrors, world)
    else:
        subject = _screen(root, world) if is_screen(root) else _bend(root, world)
    if has_shear(np.array(subject.frame)):
        # A node of glTF can't hold a shear.
        fixed = [*subject.fixed, "the whole shape, which is sheared"]
        return LiveSubject(root, Matrix(), fixed, operations=[] if mirrors else None)
    return subject


def _rigid(world: Matrix) -> Matrix:
    return Matrix.LocRotScale(world.translation[:], world.to_quaternion(), None)


def _screen(root: Object, world: Matrix) -> LiveSubject:
    screen = ScreenModel(root)
    if not screen.has_flat_state:
        return LiveSubject(root, _rigid(world), [f"the shape of a {screen.noun}"])
    surface = screen.profile_surface()
    reasons = {
        "the curve of its cabinets": screen.is_wall,
        "the curve, for it has several sections": len(surface.profile.sections) > 1,
        "the curve, for other modifiers follow it": is_mesh_shaped(root),
    }
    if fixed := [reason for reason, applies in reasons.items() if applies]:
        return LiveSubject(root, _rigid(world), fixed)
    frame = Matrix(surface.matrix.tolist())
    # While it keeps its radius, the frame has no scale, and the size has it instead.
    scaled = np.array(frame.inverted() @ world) @ applied_transform(mesh_of(root))
    across, deep, up = np.linalg.norm(scaled[:3, :3], axis=0).tolist()
    size = {"width": screen.width * across, "height": screen.height * up}
    size["cornerRadius"] = screen.corner_radius
    if screen.bezel or screen.chin:
        fixed.append("the size of its body, for it has a bezel")
    else:
        size["thickness"] = screen.thickness * deep
    return LiveSubject(root, frame, fixed, _curve(screen.inputs), screen.inputs, size=size)


def _bend(root: Object, world: Matrix) -> LiveSubject:
    bends = bends_of(root)
    leader = require_leading(bends[0])
    stacks = [(each.object.modifiers, each.modifier.name) for each in members_of(leader)]
    later = [each for stack, name in stacks for each in stack[stack.find(name) :] if each.show_render]
    flat, settings, origin = measure(leader), leader.clamped(), origin_of(leader)
    radius, axis = flat.radius(settings), settings["Around"]
    with showing([origin, axis or origin]) as depsgraph:
        frame = world_of(origin, depsgraph) @ Matrix(np.linalg.pinv(flat.to_bent(settings)).tolist())
        to_axis = frame.inverted_safe() @ world_of(axis or origin, depsgraph)
    # A label's nodes move it only if its object's axis is not the axis of its own curve.
    is_centered = np.allclose(np.array(to_axis)[:2, 2:], [(0, 0), (0, -radius)], atol=1e-5)
    reasons = {
        "the curve, for it is a roll": settings["Roll Gap"],
        "the curve, for the label was slid or lies on a ball": axis
        and (settings["Vertical Radius"] or not is_centered),
        "the curve, for it has limits": leader["Use Limits"],
        "the curve, for it is a cone": leader["Cone"] and radius,
        "the curve, for it has several bends": len(bends) > 1,
        "the curve, for other modifiers follow it": any(
            shapes_geometry(each) and not is_ours(each) for each in later
        ),
    }
    if fixed := [reason for reason, applies in reasons.items() if applies]:
        return LiveSubject(root, _rigid(world), fixed)
    return LiveSubject(root, frame, [], _curve(leader)._replace(radius=radius), leader)


def _curve(inputs: Inputs) -> RuntimeCurve:
    values = inputs.clamped()
    return RuntimeCurve(*(values[name] for name in ("Radius", "Vertical Radius", "Amount", "Keep Radius")))


def _mirror(root: Object, mirrors: list[Object], world: Matrix) -> LiveSubject:
    live, *others = mirrors
    operations = [Matrix(each.tolist()) for each in Mirror(live).operations[1:]]
    reasons = {"the curve of its bend": bends_of(root), "the copies of other mirror planes": others}
    fixed = [reason for reason, applies in reasons.items() if applies]
    return LiveSubject(root, world, fixed, mirror=live, operations=operations)
