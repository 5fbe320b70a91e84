"""What a bake leaves on the sources that it hides, and the way back to them."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import cast

import bpy
from bpy.types import FCurve, FModifierLimits, Object, RigidBodyObject

from .changes import Changes, Event
from .checks import has, is_local
from .context import current, sure
from .evaluation import set_switch
from .handlers import reconciles
from .hierarchy import descendants
from .pointers import pointers, repoint, users_of
from .versions import all_curves

# On a source, and on the parent of baked strokes: `hide_viewport` and `hide_render` from before the bake.
BAKED_AWAY = "curved_screen_baked_away"
# On a source: the objects that were made of it, by number. The first stands in its place.
RESULTS = "curved_screen_results"
# On a result that holds its copies already, so that its parent's mirror skips it.
BAKED = "curved_screen_baked"
# On a result that was hidden again, on the way back to its source.
_SET_ASIDE = "curved_screen_set_aside"
# Format 1 had this on a screen or a bend that it hid from renders, and by the eye.
_HIDDEN = "curved_screen_hidden_by_bake"
_COLLISIONS = "curved_screen_collisions"
SWITCHES = ("hide_viewport", "hide_render")
_LOCK = "Hidden by Bake"


def is_baked_away(obj: Object) -> bool:
    return has(obj, BAKED_AWAY) or has(obj, _HIDDEN)


def is_superseded(obj: Object) -> bool:
    """Whether it is a source that a bake has hidden, or a bake that its source has taken over from."""
    return obj.hide_render and (has(obj, RESULTS) or has(obj, _HIDDEN) or has(obj, _SET_ASIDE))


def results_of(source: Object) -> list[Object]:
    return [obj for obj in source.get(RESULTS, {}).values() if obj]


def retire(results: Mapping[Object, list[Object]], root: Object | None) -> None:
    """Hides each source. The root is marked too, so that its panel offers the way back."""
    for obj in filter(None, {root, *results}):
        obj[BAKED_AWAY] = [int(getattr(obj, name)) for name in SWITCHES]
    for source, made in results.items():
        source[RESULTS] = {str(number): obj for number, obj in enumerate(made)}
    _hide(results)


def show_sources(root: Object, undo: ExitStack | None = None) -> None:
    """Shows what a bake has hidden in this hierarchy, and hides what it made. Unwinding `undo` reverses that."""
    sources = [obj for obj in (root, *descendants(root)) if is_baked_away(obj) and not obj.library]
    if not sources:
        return
    results = {obj: results_of(obj) for obj in sources if has(obj, RESULTS) or has(obj, _HIDDEN)}
    made = {obj for each in results.values() for obj in each}
    back = {source[RESULTS].get("0"): source for source in results if results[source]}
    back.pop(None, None)
    users = users_of(back) - made - {getattr(obj.data, "shape_keys", None) for obj in made}
    moved = [pointer for user in users for pointer in pointers(user) if pointer.target in back]
    if undo:
        undo.callback(retire, results, root)
        undo.callback(repoint, moved, {source: result for result, source in back.items()})
        for name in SWITCHES:
            undo.callback(set_switch, name, {obj: getattr(obj, name) for obj in made})
        undo.callback(_release, made)
    for index, name in enumerate(SWITCHES):
        before = {obj: obj[BAKED_AWAY][index] for obj in sources if has(obj, BAKED_AWAY)}
        set_switch(name, {obj: getattr(obj, name) and bool(was) for obj, was in before.items()})
    _release(sources)
    repoint(moved, back)
    for obj in made:
        obj[_SET_ASIDE] = True
    _hide(made)


def stop_colliding(body: RigidBodyObject) -> list[bool]:
    """Takes a rigid body out of its collision collections, and returns those that it was in."""
    layers = cast(list[bool], body.collision_collections)
    before = list(layers)
    layers[:] = [False] * len(before)
    sure(body.id_data).update_tag()
    return before


def _hide(objects: Iterable[Object]) -> None:
    objects = list(objects)
    for obj in objects:
        # A driver has the last word over keyframes, and a limit over a driver.
        for name in {curve.data_path for curve in all_curves(obj)}.intersection(SWITCHES):
            if not (curve := sure(obj.animation_data).drivers.find(name)):
                curve = cast(FCurve, obj.driver_add(name))
                sure(curve.driver).type = "SUM"
            lock = curve.modifiers.new("LIMITS")
            assert isinstance(lock, FModifierLimits)
            lock.name, lock.use_min_y, lock.min_y = _LOCK, True, 1
        if body := obj.rigid_body:
            # Hidden bodies still collide.
            obj[_COLLISIONS] = stop_colliding(body)
    for name in SWITCHES:
        set_switch(name, dict.fromkeys(objects, True))


def _release(objects: Iterable[Object]) -> None:
    """Takes off what keeps objects hidden and out of collisions, and our marks."""
    for obj in objects:
        for name in SWITCHES:
            curve = obj.animation_data.drivers.find(name) if obj.animation_data else None
            if curve and (locks := [each for each in curve.modifiers if each.name == _LOCK]):
                curve.modifiers.remove(locks[0])
                if (driver := sure(curve.driver)).type == "SUM" and not driver.variables:
                    obj.driver_remove(name)
        if obj.rigid_body and has(obj, _COLLISIONS):
            obj.rigid_body.collision_collections = list(obj[_COLLISIONS])  # type: ignore[assignment]
        if has(obj, _HIDDEN):
            obj.hide_render = False
            if obj.name in current().view_layer.objects:
                obj.hide_set(False)
        for key in (BAKED_AWAY, RESULTS, _HIDDEN, _COLLISIONS, _SET_ASIDE):
            obj.pop(key, None)


@reconciles("bake")
def _forget_deleted_results(changes: Changes) -> None:
    """Drops a source's pointers to results that the user has deleted. They would keep those in the saved file."""
    if changes.event is not Event.FLUSH:
        return
    sources = [obj for obj in bpy.data.objects if has(obj, RESULTS) and is_local(obj)]
    if not sources:
        return
    collections = (*bpy.data.collections, *(sure(scene.collection) for scene in bpy.data.scenes))
    alive = {obj for collection in collections for obj in collection.objects}
    for source in sources:
        for number in [number for number, obj in source[RESULTS].items() if obj not in alive]:
            del source[RESULTS][number]
