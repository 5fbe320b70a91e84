"""Makes the file match the plan. Running it twice changes nothing."""

from collections import Counter
from typing import Any

import bpy

from . import links
from .plan import Place, Plan, plan
from .rig import NUMBER, Rig
from .settings import MIRROR, ROLE, is_editable
from .survey import Survey, editable


def sync(just_imported: bool = False) -> tuple[Plan, list[Rig]]:
    survey = Survey()
    if _rescue(survey, just_imported):
        survey = Survey()
    wanted = plan(survey)
    rigs = _keep_sound_rigs(survey, wanted)
    for place, rig_plan in wanted.rigs.items():
        if place not in rigs:
            rigs[place] = Rig.build(place.parent, place.number, rig_plan.symmetry)
        rig, inner = rigs[place], [rigs[each] for each in rig_plan.inner]
        rig.fill(
            [*rig_plan.strokes, *(copy for each in inner for copy in each.copies)], eyed(rig_plan.strokes)
        )
        stored = [*rig_plan.strokes, place.parent] if rig_plan.holds_parent else rig_plan.strokes
        links.set_members(rig.store, rig.store.objects, stored)
        links.set_members(rig.top, rig.top.children, [rig.store, *(each.store for each in inner)])
        for block in (rig.folder, *rig.copies, rig.store):
            homes = survey.homes(block)
            for collection in editable(homes) - place.homes:
                links.unlink(collection, block)
            for collection in place.homes - homes:
                links.link(collection, block)
        rig.tidy()
    _set_view_layers(list(rigs.values()))
    return wanted, list(rigs.values())


def eyed(objects: Any) -> set[Any]:
    """The objects that the eye hides in the present view layer, which instances take no notice of."""
    layer = bpy.context.view_layer
    return {obj for obj in objects if obj.hide_get(view_layer=layer)}


def _keep_sound_rigs(survey: Survey, wanted: Plan) -> dict[Place, Rig]:
    """Remove every piece of ours that isn't part of a whole rig which the plan asks for."""
    rigs: dict[Place, Rig] = {}
    kept: set[Any] = set()
    for folder in survey.helpers:
        if rig := Rig.read(folder, survey):
            place = Place(rig.parent, survey.homes(folder), folder.get(NUMBER))
            # A duplicated collection has copies of its own that still instance the original's strokes.
            is_own = place not in rigs and rig.top not in kept and survey.homes(rig.store) == place.homes
            if is_own and place in wanted.rigs and rig.shows(wanted.rigs[place].symmetry):
                rigs[place] = rig
                kept.update(rig.pieces())
    unwanted = []
    for block in (*survey.helpers, *survey.our_collections):
        if block not in kept and is_editable(block):
            unwanted.append(block)
        elif block not in kept or block[ROLE] in ("top", "chunk", "instancer"):
            # Linking and appending drop these into the scene.
            for collection in editable(survey.homes(block)):
                links.unlink(collection, block)
    if unwanted:
        bpy.data.batch_remove(unwanted)
    return rigs


def _rescue(survey: Survey, just_imported: bool) -> bool:
    """Give a home to what the user has moved into our collections and now has nowhere else.

    Moving leaves an object in one collection. A stroke that is still in both its chunk and the store was
    unlinked on purpose, unless it has just been appended: Blender then takes those for its homes.
    """
    holders = [collection for collection in survey.our_collections if is_editable(collection)]
    strays = Counter(
        member
        for collection in holders
        for member in (*collection.objects, *collection.children)
        if not survey.homes(member) and ROLE not in member
    )
    rescued = [
        member
        for member, count in strays.items()
        if just_imported or (count == 1 and not _is_deserted_parent(member, survey, strays))
    ]
    for member in rescued:
        parent = getattr(member, "parent", None)
        for collection in editable(survey.homes(parent)) or [_active_collection()]:
            links.link(collection, member)
    for collection in holders:
        for child in [child for child in collection.children if ROLE not in child]:
            links.unlink(collection, child)
    return bool(rescued)


def _is_deserted_parent(obj: Any, survey: Survey, strays: Counter[Any]) -> bool:
    """The parent is in the store alone, so it goes by its children."""
    family = survey.descendants(obj)
    return MIRROR in obj and not any(survey.homes(child) or strays[child] == 1 for child in family)


def _active_collection() -> Any:
    context: Any = bpy.context
    collection = context.view_layer.active_layer_collection.collection
    return collection if is_editable(collection) and ROLE not in collection else context.scene.collection


def _set_view_layers(rigs: list[Rig]) -> None:
    """Keep the stores out of every view layer, and the copies in sight: Hide Unselected catches them."""
    stores = {rig.store for rig in rigs}
    shown = [obj for rig in rigs for obj in (rig.folder, *rig.copies)]
    for scene in bpy.data.scenes if rigs else ():
        for layer in scene.view_layers:
            waiting: list[Any] = [layer.layer_collection]
            for each in waiting:
                if each.collection not in stores:
                    waiting += each.children
                elif not each.exclude:
                    each.exclude = True
            for obj in shown:
                if obj.hide_get(view_layer=layer):
                    obj.hide_set(False, view_layer=layer)
