"""Spares a screen's bent attachments a rebuild while it is being dragged.

Blender runs nodes again whenever a transform that they read changes. So from the second move in a row, they get
the screen's shape and place as fixed values. They thaw at any other change, and when the drag comes to rest.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Depsgraph, FCurve, Object, Scene
from mathutils import Matrix

from ...blender.changes import Changes
from ...blender.checks import is_local
from ...blender.context import sure, windows
from ...blender.handlers import cache_of, request_reconcile, request_rest
from ...blender.hierarchy import HELPER, Survey, ancestors, remove_helper
from ...blender.meshes import items_of, mesh_of
from ...blender.registry import while_enabled
from ...blender.scratch import claim
from ...blender.versions import all_curves
from ...core.arrays import Array
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.tree import TreeSpec
from ...screen.groups.profile import FRAME_ATTRIBUTE, SHAPE_ATTRIBUTE
from ...screen.model import is_screen, link_to
from ..groups.attach import BENT, COLUMNS, FROZEN, FULL_CURVE
from .bent import drive_from
from .record import attachment_of, screen_of

_STAND_IN = "held shape"
_PUBLISHED = (SHAPE_ATTRIBUTE, FRAME_ATTRIBUTE)
_SETTINGS = tuple(spec.name for spec in BENT.inputs if spec.kind not in ("Geometry", "Object"))


class _Move(NamedTuple):
    """A screen after a move. `places` has, in its space, the matrices of the members that moved with it."""

    screen: int
    table: int
    members: list[int]
    world: Matrix
    shape: Array
    places: Array


@dataclass
class _Drag:
    start: _Move | None = None
    moves: int = 0


def follow(changes: Changes) -> bool:
    """Freezes or thaws after an update. Returns whether that did nothing but move one screen."""
    drag, objects = cache_of(_Drag), changes.objects
    screens = [obj for obj in objects if changes.updates[obj].is_updated_transform and is_screen(obj)]
    before = drag.start
    watched = {before.screen, *before.members} if before else set()
    if not screens and not any(obj.session_uid in watched for obj in objects):
        return False
    members = [obj for obj in objects if len(screens) == 1 and screens[0] in ancestors(obj)]
    now = _move_of(screens[0], members, sure(changes.depsgraph)) if members else None
    is_only_objects = all(isinstance(block, Object | Scene) for block in changes.updates)
    if not (before and now and is_only_objects and _is_only_moved(before, now)):
        drag.start, drag.moves = now, 0
        if thaw():
            # Nothing may be removed just after an update, so the stand-in goes before the next.
            request_reconcile("attachment")
        return False
    # Each move is compared with the first, so that small changes can't add up unseen.
    drag.start = before._replace(world=now.world)
    drag.moves += 1
    if drag.moves == 2:
        _freeze(screens[0], members, now)
        changes.survey.forget()
    request_rest()
    return True


def _move_of(screen: Object, members: list[Object], depsgraph: Depsgraph) -> _Move | None:
    shown = screen.evaluated_get(depsgraph)
    if not all(name in mesh_of(shown).attributes for name in _PUBLISHED):
        return None
    to_screen, table = shown.matrix_world.inverted_safe(), link_to(screen)["Table"]
    return _Move(
        screen=screen.session_uid,
        table=table.session_uid if table else 0,
        members=[obj.session_uid for obj in members],
        world=shown.matrix_world.copy(),
        shape=np.array([items_of(mesh_of(shown), name)[0].value for name in _PUBLISHED]),
        places=np.array([to_screen @ obj.matrix_world for obj in members]),
    )


def _is_only_moved(before: _Move, now: _Move) -> bool:
    scale = min(np.abs(now.world.to_scale()[:]))
    if not scale or (before.screen, before.table, before.members) != (now.screen, now.table, now.members):
        return False
    # A matrix that is far from the origin has lost that much to rounding.
    noise = 1e-6 * (1 + now.world.translation.length / scale)
    return (
        before.world != now.world
        and np.allclose(before.shape, now.shape, rtol=1e-6, atol=1e-6)
        and np.allclose(before.places, now.places, rtol=0, atol=noise)
    )


def _freeze(screen: Object, members: list[Object], move: _Move) -> None:
    bent = [Inputs(obj, BENT) for obj in members if is_local(obj) and find_modifier(obj, BENT)]
    bent = [inputs for inputs in bent if inputs["Screen"] == screen and _may_freeze(inputs)]
    if not bent:
        return
    stand_in = _add_stand_in(screen, move.shape)
    for inputs in bent:
        obj = inputs.object
        # Our drivers read the screen, so they too would run the nodes at each move.
        for curve in _our_drivers(obj):
            sure(obj.animation_data).drivers.remove(curve)
        columns = np.array(obj.matrix_world.inverted_safe() @ move.world).T.tolist()
        placed = {spec.name: column[:3] for spec, column in zip(COLUMNS, columns, strict=True)}
        _switch(inputs, FROZEN, {"Screen": stand_in, "Table": inputs["Table"], **placed})


def _may_freeze(inputs: Inputs) -> bool:
    """Tells whether fixed values stay right until the next thaw.

    A script can change the frame from a thread, where nothing can thaw. So what is animated freezes only while
    the user drags it, after which a timer or a flush is sure to come.
    """
    obj, path = inputs.object, inputs.modifier.path_from_id()
    if any(curve.data_path.startswith(path) for curve in _users_curves(obj)):
        return False
    if any(window.modal_operators for window in windows()):
        return True
    return not any(
        _users_curves(each) or each.constraints or each.rigid_body for each in (obj, *ancestors(obj))
    )


def _our_drivers(obj: Object) -> list[FCurve]:
    if not obj.animation_data or not find_modifier(obj, BENT):
        return []
    paths = {Inputs(obj, BENT).path(spec.name) for spec in FULL_CURVE}
    return [curve for curve in obj.animation_data.drivers if curve.data_path in paths]


def _users_curves(obj: Object) -> list[FCurve]:
    ours = _our_drivers(obj)
    return [curve for curve in all_curves(obj) if curve not in ours]


def _add_stand_in(screen: Object, shape: Array) -> Object:
    """Adds an object of one vertex, which has the attributes that the screen publishes."""
    mesh = claim(bpy.data.meshes.new(".Frozen Shape"))
    mesh.vertices.add(1)
    for name, matrix in zip(_PUBLISHED, shape, strict=True):
        mesh.attributes.new(name, "FLOAT4X4", "POINT")
        items_of(mesh, name)[0].value = Matrix(matrix.tolist())
    stand_in = claim(bpy.data.objects.new(mesh.name, mesh))
    stand_in[HELPER], stand_in["screen"] = _STAND_IN, screen
    return stand_in


def _switch(inputs: Inputs, spec: TreeSpec, values: Mapping[str, object]) -> Inputs:
    """Gives the modifier another group, and keeps its settings."""
    settings = dict(zip(_SETTINGS, inputs.read(*_SETTINGS), strict=True))
    inputs.modifier.node_group = spec.ensure()
    switched = Inputs(inputs.object, spec)
    switched.update({**settings, **values})
    return switched


def thaw() -> bool:
    """Makes every frozen attachment live again, also those of an undo step or an autosave. Returns whether any was."""
    if not any(tree.users and FROZEN.describes(tree) for tree in bpy.data.node_groups):
        return False
    cache_of(_Drag).moves = 0
    frozen = [
        Inputs(obj, FROZEN) for obj in bpy.data.objects if not obj.library and find_modifier(obj, FROZEN)
    ]
    for inputs in frozen:
        stand_in = inputs["Screen"]
        screen = screen_of(attachment_of(inputs.object)) or (stand_in and stand_in.get("screen"))
        if is_screen(screen):
            drive_from(_switch(inputs, BENT, link_to(screen)), screen)
        else:
            _switch(inputs, BENT, {"Screen": None, "Table": None})
    return bool(frozen)


def remove_stand_ins(survey: Survey) -> None:
    for helper in survey.marked(HELPER):
        if helper[HELPER] == _STAND_IN and is_local(helper):
            remove_helper(helper)
            survey.forget()


def release() -> None:
    """Ends the freeze, if there is one, and leaves nothing of it."""
    if thaw():
        remove_stand_ins(Survey())


@while_enabled
def _release_on_disabling() -> Iterator[None]:
    yield
    release()
