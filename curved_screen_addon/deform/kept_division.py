"""Keeps each object's divided mesh in a helper object, while its bend is played or dragged.

An object that changes twice in a row gets an empty helper before the second evaluation, and that evaluation fills
it. The nodes notice other positions or settings (`groups/divide_kept.py`), and this module any other edit. Helpers
are runtime data, which Blender writes to no file, and they go when the user pauses.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import bpy
from bpy.types import Depsgraph, Mesh, Modifier, NodesModifier, Object

from ..blender.changes import Changes, Event
from ..blender.checks import is_local
from ..blender.context import sure, windows
from ..blender.handlers import cache_of, request_rest
from ..blender.hierarchy import HELPER, ancestors
from ..blender.meshes import items_of, mesh_of, vectors, write_vectors
from ..blender.registry import while_enabled
from ..blender.scratch import claim
from ..blender.versions import input_values
from ..nodes.modifier import Inputs, find_modifiers
from ..nodes.tree import KIND, KNOWN, identifiers
from .bending.bend_group import link_of
from .deformable import is_deformed, is_ours
from .groups.divide_kept import FLAT_POSITION
from .groups.inputs import KEPT
from .source_state import data_state, stack_state

_KEPT = "kept division"
_NAME = ".Kept Division"
# A new helper makes Blender rebuild its dependency graph. An evaluation must take this many seconds for each
# object in the file, or that won't pay off within about ten steps.
_WORTH = 2e-5
_SIMULATIONS = frozenset({"CLOTH", "DYNAMIC_PAINT", "FLUID", "PARTICLE_SYSTEM", "SOFT_BODY"})


@dataclass
class _Track:
    """What is known of one object. The states are those for which its helper was filled."""

    helper: int = 0
    stack: list[object] | None = None
    data: list[object] | None = None
    fills_in_a_row: int = 0
    failures: int = 0
    # How many steps it still has to go without a helper.
    wait: int = 0

    def give_up(self) -> None:
        """Waits longer after each helper that was of no use, as for a keyed Direction."""
        self.wait, self.failures, self.fills_in_a_row = 4**self.failures - 1, self.failures + 1, 0


@dataclass
class _Keeper:
    tracks: dict[int, _Track] = field(default_factory=lambda: defaultdict(_Track))
    # The last settings of the objects that bends take theirs from.
    settings: dict[int, list[object]] = field(default_factory=dict)
    # By the names of those objects: which settings the last step changed, and the bent objects without a helper.
    moving: dict[str, tuple[set[int], list[str]]] = field(default_factory=dict)
    last_step: Event | None = None
    was_off: bool = False
    has_helpers: bool = False
    has_unused: bool = False


def follow(changes: Changes) -> None:
    keeper, event = cache_of(_Keeper), changes.event
    if changes.is_whole_file:
        release()
    elif event is Event.REST:
        if _is_busy():
            request_rest()
        elif keeper.has_helpers or keeper.moving:
            release()
    elif event in (Event.AFTER_UPDATE, Event.AFTER_FRAME):
        _after_step(keeper, changes)
    elif event in (Event.BEFORE_UPDATE, Event.BEFORE_FRAME):
        if keeper.has_unused:
            _remove_helpers(only_unused=True)
        if keeper.moving:
            _before_step(keeper, event)


def _before_step(keeper: _Keeper, event: Event) -> None:
    """Gives a helper to each object that the last step changed, if this step will too."""
    is_next_frame = (keeper.last_step, event) == (Event.AFTER_FRAME, Event.BEFORE_FRAME)
    due: list[Object | None] = []
    for name, (changed, members) in keeper.moving.items():
        holder = bpy.data.objects.get((name, None))
        if holder and (
            is_next_frame or changed & _changed(keeper, holder, [*_numbers(holder), *_places(holder)])
        ):
            due += [bpy.data.objects.get((member, None)) for member in members]
    if not due:
        return
    # A render reads the file from its own thread.
    keeper.moving, is_safe = {}, not (bpy.app.is_job_running("RENDER") or _has_simulations())
    for obj in filter(None, due):
        track = keeper.tracks[obj.session_uid]
        if is_safe and (inputs := _last_bend(obj)):
            helper = claim(bpy.data.objects.new(_NAME, _runtime(bpy.data.meshes.new(_NAME))))
            helper[HELPER], helper.is_runtime_data = _KEPT, True
            inputs[KEPT.name], track.helper, keeper.has_helpers = helper, helper.session_uid, True
        else:
            track.give_up()


def _after_step(keeper: _Keeper, changes: Changes) -> None:
    depsgraph = sure(changes.depsgraph)
    bent: dict[Object, list[Inputs]] = defaultdict(list)
    for obj in changes.objects:
        if obj.modifiers and changes.updates[obj].is_updated_geometry and is_local(obj):
            if inputs := _last_bend(obj):
                bent[_holder(inputs)].append(inputs)
            elif keeper.has_helpers:
                _let_go(obj)
    # Between the steps, a panel or a script may measure the shape: it switches the bend off, and on again.
    is_off = bool(bent) and not any(each[0].modifier.show_viewport for each in bent.values())
    is_measuring, keeper.was_off = is_off or keeper.was_off, is_off
    if changes.updates and not is_measuring:
        keeper.moving, keeper.last_step = {}, changes.event
    for holder, bends in bent.items():
        numbers = _numbers(holder)
        settings = [*numbers, *_places(holder)]
        changed, keeper.settings[holder.session_uid] = _changed(keeper, holder, settings), settings
        is_step = changes.event is Event.AFTER_FRAME or bool(changed)
        # A handler that has changed an input causes a second evaluation, whose result no handler sees.
        may_keep = (is_step or is_measuring) and numbers == _numbers(holder.evaluated_get(depsgraph))
        idle = [inputs.object for inputs in bends if _is_idle(keeper, inputs, changes, may_keep=may_keep)]
        if is_step and may_keep and (names := _worth_keeping(idle, depsgraph)):
            keeper.moving[holder.name] = changed, names
    if keeper.moving or keeper.has_helpers:
        request_rest()


def _changed(keeper: _Keeper, holder: Object, settings: list[object]) -> set[int]:
    """Returns the places of the settings that differ from those of the last evaluation."""
    pairs = zip(keeper.settings.get(holder.session_uid, ()), settings, strict=False)
    return {place for place, (before, now) in enumerate(pairs) if before != now}


def _is_idle(keeper: _Keeper, inputs: Inputs, changes: Changes, *, may_keep: bool) -> bool:
    """Keeps or drops the helper of a modifier. Returns whether it had none, and may get one."""
    obj = inputs.object
    track = keeper.tracks[obj.session_uid]
    if keeper.has_helpers and (helper := inputs[KEPT.name]):
        # A duplicate starts with the helper of its original.
        if not (may_keep and helper.session_uid == track.helper and _keep(obj, helper, track, changes)):
            _let_go(obj)
            track.give_up()
        return False
    track.wait -= may_keep
    return track.wait < 0


def _worth_keeping(members: list[Object], depsgraph: Depsgraph) -> list[str]:
    shown = [obj.evaluated_get(depsgraph) for obj in members if obj.modifiers[-1].show_viewport]
    shown = [obj for obj in shown if not obj.get(HELPER) and stack_state(obj) is not None]
    seconds = sum(obj.modifiers[-1].execution_time for obj in shown)
    return [obj.name for obj in shown] if seconds >= _WORTH * len(bpy.data.objects) else []


def _keep(obj: Object, helper: Object, track: _Track, changes: Changes) -> bool:
    """Fills the helper if the nodes ask for that. Returns whether it is right, and of use."""
    depsgraph = sure(changes.depsgraph)
    shown = obj.evaluated_get(depsgraph)
    if (stack := stack_state(shown)) is None or _is_tree_edited(obj, changes):
        return False
    is_asked = FLAT_POSITION in (mesh_of(shown) if obj.type == "MESH" else sure(shown.to_mesh())).attributes
    shown.to_mesh_clear()
    data = track.data
    # Blender also lists the data when only a modifier was changed.
    if is_asked or obj.data in changes.updates:
        data = data_state(obj, depsgraph)
    if not is_asked:
        if (stack, data) != (track.stack, track.data):
            return False
        track.fills_in_a_row = track.failures = 0
        return True
    track.stack, track.data, track.fills_in_a_row = stack, data, track.fills_in_a_row + 1
    if track.fills_in_a_row > 2:
        return False
    # Removing the old mesh would rebuild the dependency graph once more.
    mesh_of(helper).clear_geometry()
    helper.data = _flat_copy(shown)
    return True


def _flat_copy(shown: Object) -> Mesh:
    mesh = _runtime(bpy.data.meshes.new_from_object(shown))
    mesh.name = _NAME
    write_vectors(mesh, "position", vectors(items_of(mesh, FLAT_POSITION), "vector"))
    mesh.update()
    return mesh


def _runtime(mesh: Mesh) -> Mesh:
    mesh[HELPER], mesh.is_runtime_data = _KEPT, True
    return claim(mesh)


def _is_tree_edited(obj: Object, changes: Changes) -> bool:
    earlier = (each for each in obj.modifiers[:-1] if isinstance(each, NodesModifier))
    return any(modifier.node_group in changes.updates for modifier in earlier)


def _inputs_of(obj: Object, modifier: Modifier) -> Inputs | None:
    """Returns the inputs of one of our modifiers, unless its group is too old to keep a division."""
    if not (isinstance(modifier, NodesModifier) and is_ours(modifier)):
        return None
    tree = sure(modifier.node_group)
    spec = KNOWN[tree[KIND]]
    return (
        Inputs(obj, spec, find_modifiers(obj, spec).index(modifier))
        if KEPT.name in identifiers(tree)
        else None
    )


def _last_bend(obj: Object) -> Inputs | None:
    """Finds our modifier, if it is the last: only then does the object show that modifier's own result."""
    return _inputs_of(obj, obj.modifiers[-1]) if obj.modifiers else None


def _let_go(obj: Object) -> None:
    for inputs in filter(None, (_inputs_of(obj, modifier) for modifier in obj.modifiers)):
        if inputs[KEPT.name]:
            inputs[KEPT.name], cache_of(_Keeper).has_unused = None, True


def _holder(inputs: Inputs) -> Object:
    """Finds the object whose settings shape this one: its screen, its controller, or itself."""
    source = inputs["Screen"] if "Screen" in inputs.socket_specs else (link := link_of(inputs)) and link.id
    return source if isinstance(source, Object) else inputs.object


def _places(holder: Object) -> list[object]:
    """Lists the matrices that a drag can change. A screen's are left out, for `drag_freeze` does better there."""
    placed = (holder, *ancestors(holder)) if is_deformed(holder) else ()
    return [each.matrix_basis.copy() for each in placed]


def _numbers(obj: Object) -> list[float]:
    modifiers = (each for each in obj.modifiers if isinstance(each, NodesModifier))
    return [value for each in modifiers for value in input_values(each) if isinstance(value, int | float)]


def _has_simulations() -> bool:
    """Whether anything may be simulated. Blender takes a new helper for an edit, and would start that again."""
    return any(scene.rigidbody_world for scene in bpy.data.scenes) or any(
        each.type in _SIMULATIONS or (isinstance(each, NodesModifier) and each.bakes)
        for obj in bpy.data.objects
        for each in obj.modifiers
    )


def _is_busy() -> bool:
    """Whether a slow frame or a pause in a drag has only looked like a rest."""
    return any(window.modal_operators or sure(window.screen).is_animation_playing for window in windows())


def release() -> None:
    """Leaves nothing of the kept divisions, also of those that an undo step has brought back."""
    keeper = cache_of(_Keeper)
    keeper.tracks.clear()
    keeper.moving, keeper.has_helpers = {}, False
    _remove_helpers(only_unused=False)


def _remove_helpers(*, only_unused: bool) -> None:
    cache_of(_Keeper).has_unused = False
    for blocks in (bpy.data.objects, bpy.data.meshes):
        helpers = [each for each in blocks if each.is_runtime_data and each.get(HELPER) == _KEPT]
        if going := [each for each in helpers if not (only_unused and each.users)]:
            bpy.data.batch_remove(going)


@while_enabled
def _release_on_disabling() -> Iterator[None]:
    yield
    release()
