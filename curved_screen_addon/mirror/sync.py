"""Makes the file match the plan. Running it twice changes nothing."""

from collections import Counter
from typing import Any

import bpy

from . import links
from .plan import Place, Plan, plan
from .rig import NUMBER, Rig
from .settings import ROLE, is_editable
from .survey import Survey, editable, view_layers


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
        members = [*rig_plan.strokes, *[place.parent] * rig_plan.holds_parent]
        links.set_members(rig.store, rig.store.objects, members)
        inner_copies = [copy for each in inner for copy in each.copies]
        links.set_members(rig.strokes, rig.strokes.objects, members + inner_copies)
        # Hidden there, an inner store adds nothing to the picture, and Blender refuses our copies in it too.
        links.set_members(rig.strokes, rig.strokes.children, [each.store for each in inner])
        links.set_members(rig.store, rig.store.children, [rig.strokes])
        for block in (rig.folder, *rig.copies, rig.store):
            homes = survey.homes(block)
            for collection in editable(homes) - place.homes:
                links.unlink(collection, block)
            for collection in place.homes - homes:
                links.link(collection, block)
        rig.tidy()
    _set_view_layers(rigs, wanted)
    return wanted, list(rigs.values())


def _keep_sound_rigs(survey: Survey, wanted: Plan) -> dict[Place, Rig]:
    """Remove every piece of ours that isn't part of a whole rig which the plan asks for."""
    rigs: dict[Place, Rig] = {}
    kept: set[Any] = set()
    for folder in survey.helpers:
        if rig := Rig.read(folder, survey):
            place = Place(rig.parent, survey.homes(folder), folder.get(NUMBER))
            # A duplicated collection has copies of its own that still instance the original's strokes.
            is_own = place not in rigs and rig.strokes not in kept and survey.homes(rig.store) == place.homes
            if is_own and place in wanted.rigs and rig.shows(wanted.rigs[place].symmetry):
                rigs[place] = rig
                kept.update((rig.folder, *rig.copies, rig.store, rig.strokes))
    unwanted = []
    for block in (*survey.helpers, *survey.our_collections):
        if block not in kept and is_editable(block):
            unwanted.append(block)
        elif block not in kept or block[ROLE] == "strokes":
            # Linking and appending drop these into the scene.
            for collection in editable(survey.homes(block)):
                links.unlink(collection, block)
    if unwanted:
        bpy.data.batch_remove(unwanted)
    return rigs


def _rescue(survey: Survey, just_imported: bool) -> bool:
    """Give a home to what the user has moved into our collections and now has nowhere else.

    Moving leaves an object in one collection. A stroke that is still in both collections of its rig was
    unlinked on purpose, unless it has just been appended: Blender then takes those for its homes.
    """
    holders = [collection for collection in survey.our_collections if is_editable(collection)]
    strays = Counter(
        member
        for collection in holders
        for member in (*collection.objects, *collection.children)
        if not survey.homes(member) and ROLE not in member
    )
    rescued = [member for member, count in strays.items() if just_imported or count == 1]
    for copy in survey.helpers:
        # The same happens to the strokes of a copy that was linked into the scene as an object.
        if copy.library and copy.instance_collection and editable(survey.homes(copy)):
            rescued += [
                obj for obj in copy.instance_collection.objects if not survey.homes(obj) and ROLE not in obj
            ]
    for member in dict.fromkeys(rescued):
        parent = getattr(member, "parent", None)
        for collection in editable(survey.homes(parent)) or [_active_collection()]:
            links.link(collection, member)
    for collection in holders:
        for child in [child for child in collection.children if ROLE not in child]:
            links.unlink(collection, child)
    return bool(rescued)


def _active_collection() -> Any:
    context: Any = bpy.context
    collection = context.view_layer.active_layer_collection.collection
    return collection if is_editable(collection) and ROLE not in collection else context.scene.collection


def _set_view_layers(rigs: dict[Place, Rig], wanted: Plan) -> None:
    """Keep the stores out of every view layer, and give the copies their strokes' eye."""
    stores = {rig.store for rig in rigs.values()}
    for layer in view_layers() if rigs else ():
        waiting = [layer.layer_collection]
        for each in waiting:
            if each.collection in stores:
                if not each.exclude:
                    each.exclude = True
            else:
                waiting += each.children
        in_layer = {each.collection for each in waiting if not each.exclude}
        for place, rig in rigs.items():
            is_hidden = layer in wanted.rigs[place].hidden_in
            for obj in (rig.folder, *rig.copies) if place.homes & in_layer else ():
                if obj.hide_get(view_layer=layer) != is_hidden:
                    obj.hide_set(is_hidden, view_layer=layer)
