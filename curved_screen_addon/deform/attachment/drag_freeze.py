"""Spares a screen's bent attachments a rebuild while it is being moved.

Blender runs nodes again whenever a transform that they read changes. So from the second move in a row, they get
the screen's shape and place as fixed values. Any other change, a new frame or saving makes them live again.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, Object, Scene
from mathutils import Matrix

from ...blender.checks import is_local
from ...blender.hierarchy import HELPER, ancestors, remove_helper
from ...blender.meshes import items_of, mesh_of
from ...blender.registry import while_enabled
from ...blender.scratch import claim
from ...core.arrays import Array
from ...nodes.modifier import Inputs, find_modifier
from ...nodes.tree import TreeSpec
from ...screen.groups.link import FRAME_ATTRIBUTE, SHAPE_ATTRIBUTE
from ...screen.model import is_screen, link_to
from ..groups.attach import BENT, COLUMNS, FULL_CURVE, HELD
from .bent import drive_from
from .record import attachment_of, screen_of

_STAND_IN = "held shape"
_PUBLISHED = (SHAPE_ATTRIBUTE, FRAME_ATTRIBUTE)
_SETTINGS = [
    socket_spec.name for socket_spec in BENT.inputs if socket_spec.kind not in ("Geometry", "Object")
]


class Move(NamedTuple):
    """An update that moved a screen. `places` has, in its space, the matrices of what moved with it."""

    screen: int
    world: Matrix
    shape: Array
    table: int
    members: list[int]
    places: Array


class _State:
    last: Move | None = None
    moves = 0
    is_holding = False


def follow(updates: Mapping[ID, bool], depsgraph: Depsgraph) -> bool:
    """`updates` says of each changed data-block whether it has moved. Returns whether that was all to it."""
    screens = [
        block
        for block, has_moved in updates.items()
        if has_moved and isinstance(block, Object) and is_screen(block)
    ]
    last = _State.last
    family = {last.screen, *last.members} if last else set()
    is_touched = any(block.session_uid in family for block in updates)
    if not (screens or is_touched or depsgraph.id_type_updated("COLLECTION")):
        return False
    is_only_objects = not depsgraph.id_type_updated("COLLECTION") and all(
        isinstance(block, Object | Scene) for block in updates
    )
    before, now = _State.last, _move_of(screens[0], updates, depsgraph) if len(screens) == 1 else None
    is_move = bool(before and now and is_only_objects and _is_only_moved(before, now))
    # Against the first of a run, so that small changes can't add up unseen.
    _State.last = before._replace(world=now.world) if before and now and is_move else now
    _State.moves = (_State.moves + 1) * is_move
    if not is_move:
        let_go()
    elif now and _State.moves >= 2 and not _State.is_holding:
        _hold(screens[0], now, updates)
    return is_move


def _move_of(screen: Object, updates: Iterable[ID], depsgraph: Depsgraph) -> Move | None:
    shown = screen.evaluated_get(depsgraph)
    objects = [obj for obj in updates if isinstance(obj, Object) and screen in ancestors(obj)]
    if not objects or not all(name in mesh_of(shown).attributes for name in _PUBLISHED):
        return None
    shape = np.array([items_of(mesh_of(shown), name)[0].value for name in _PUBLISHED])
    to_screen, table = shown.matrix_world.inverted_safe(), link_to(screen)["Table"]
    places = np.array([to_screen @ obj.matrix_world for obj in objects])
    members = [obj.session_uid for obj in objects]
    return Move(
        screen.session_uid,
        shown.matrix_world.copy(),
        shape,
        table.session_uid if table else 0,
        members,
        places,
    )


def _is_only_moved(before: Move, now: Move) -> bool:
    # A matrix that is far from the origin has lost that much to rounding.
    noise = 1e-6 * (1 + now.world.translation.length / min(np.abs(now.world.to_scale()[:])))
    return (
        (before.screen, before.table, before.members) == (now.screen, now.table, now.members)
        and before.world != now.world
        and np.allclose(before.shape, now.shape, rtol=1e-6, atol=1e-6)
        and np.allclose(before.places, now.places, rtol=0, atol=noise)
    )


def _hold(screen: Object, move: Move, updates: Iterable[ID]) -> None:
    bent = [
        Inputs(obj, BENT)
        for obj in updates
        if isinstance(obj, Object) and is_local(obj) and find_modifier(obj, BENT)
    ]
    if not (
        bent := [inputs for inputs in bent if inputs["Screen"] == screen and _has_only_our_drivers(inputs)]
    ):
        return
    _State.is_holding, stand_in = True, _stand_in(screen, move.shape)
    for inputs in bent:
        obj = inputs.object
        columns = np.array(obj.matrix_world.inverted_safe() @ move.world).T.tolist()
        obj.animation_data_clear()
        placed = {socket_spec.name: column[:3] for socket_spec, column in zip(COLUMNS, columns, strict=True)}
        _switch(inputs, HELD, {"Screen": stand_in, "Table": inputs["Table"], **placed})


def _has_only_our_drivers(inputs: Inputs) -> bool:
    animation, ours = (
        inputs.object.animation_data,
        {inputs.path(socket_spec.name) for socket_spec in FULL_CURVE},
    )
    is_keyed = not animation or animation.action or animation.nla_tracks
    return not is_keyed and all(curve.data_path in ours for curve in animation.drivers)


def _stand_in(screen: Object, shape: Array) -> Object:
    """One vertex, with what the screen publishes."""
    mesh = claim(bpy.data.meshes.new(".Held Shape"))
    mesh.vertices.add(1)
    for name, matrix in zip(_PUBLISHED, shape, strict=True):
        mesh.attributes.new(name, "FLOAT4X4", "POINT")
        items_of(mesh, name)[0].value = Matrix(matrix.tolist())
    stand_in = claim(bpy.data.objects.new(mesh.name, mesh))
    stand_in[HELPER], stand_in["screen"] = _STAND_IN, screen
    return stand_in


def _switch(inputs: Inputs, spec: TreeSpec, values: Mapping[str, object]) -> Inputs:
    settings = dict(zip(_SETTINGS, inputs.read(*_SETTINGS), strict=True))
    inputs.modifier.node_group = spec.ensure()
    switched = Inputs(inputs.object, spec)
    switched.update({**settings, **values})
    return switched


def let_go() -> None:
    if not _State.is_holding:
        return
    _State.is_holding, _State.moves = False, 0
    for obj in [obj for obj in bpy.data.objects if not obj.library and find_modifier(obj, HELD)]:
        inputs = Inputs(obj, HELD)
        screen = screen_of(attachment_of(obj)) or (inputs["Screen"] and inputs["Screen"].get("screen"))
        live = _switch(
            inputs, BENT, link_to(screen) if is_screen(screen) else {"Screen": None, "Table": None}
        )
        if is_screen(screen):
            drive_from(live, screen)


def is_holding() -> bool:
    return _State.is_holding


def remove_stand_ins() -> None:
    idle = () if _State.is_holding else bpy.data.objects
    for stand_in in [obj for obj in idle if obj.get(HELPER) == _STAND_IN and is_local(obj)]:
        remove_helper(stand_in)


def _let_go() -> None:
    if _State.is_holding:
        let_go()
        remove_stand_ins()


def look_again() -> None:
    """An undo step or an autosave may hold any state."""
    _State.last, _State.is_holding = (
        None,
        any(HELD.describes(tree) and tree.users for tree in bpy.data.node_groups),
    )
    let_go()


@while_enabled
def _() -> Iterator[None]:
    yield
    _let_go()
