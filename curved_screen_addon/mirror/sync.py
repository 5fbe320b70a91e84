"""Makes the file match the plan. Running it twice changes nothing."""

from collections import Counter, defaultdict

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..blender.checks import has, is_local
from ..blender.evaluation import forget_us, set_switch
from ..blender.hierarchy import active_collection
from . import hue, undo_links
from .desired_state import DesiredState, Place, desired_state
from .rig import NUMBER, Rig, has_role, hide, new_collection
from .settings import MIRROR, ROLE
from .survey import NOWHERE, Homes, Survey, editable, view_layers


def sync(just_imported: bool, newest: int, may_free: bool) -> tuple[DesiredState, Survey]:
    """`newest` is the highest session UID that the last sync saw."""
    survey = Survey()
    if _rescue(survey, just_imported) | _release_real_copies(survey, newest):
        survey = Survey()
    wanted = desired_state(survey)
    rigs = _sound_rigs(survey, wanted)
    holders = _holders(survey, wanted)
    _discard(survey, _all_but(survey, rigs, holders), may_free)
    spare: list[Object] = []
    stores: dict[Collection, list[Collection]] = defaultdict(list)
    for place, rig_plan in wanted.rigs.items():
        rig = rigs[place] = rigs.get(place) or Rig.build(place)
        spare += rig.pose(rig_plan)
        rig.tidy()
        inner = [rigs[each] for each in rig_plan.inner]
        members = [*rig_plan.strokes, *[place.parent] * rig_plan.holds_parent]
        undo_links.set_members(rig.store, rig.store.objects, members)
        undo_links.set_members(
            rig.strokes, rig.strokes.objects, members + [c for each in inner for c in each.copies]
        )
        # Hidden there, an inner store adds nothing to the picture, and Blender refuses our copies in it too.
        undo_links.set_members(rig.strokes, rig.strokes.children, [each.store for each in inner])
        undo_links.set_members(rig.store, rig.store.children, [rig.strokes])
        for obj in (rig.folder, *rig.copies):
            _house(survey, obj, place.homes)
        scenes = _scenes(survey, place)
        _house(survey, rig.store, NOWHERE if scenes else place.homes)
        for scene in scenes:
            stores[holders[scene]].append(rig.store)
    for scene, holder in holders.items():
        hide(holder)
        undo_links.set_members(holder, holder.objects, [])
        undo_links.set_members(holder, holder.children, stores[holder])
        _house(survey, holder, frozenset([scene.collection]))
    _discard(survey, [*spare], may_free)
    _set_visibility(rigs, wanted)
    hue.prepare_materials(obj for each in wanted.rigs.values() if each.hue_shift for obj in each.strokes)
    return wanted, survey


def _scenes(survey: Survey, place: Place) -> set[Scene]:
    return {scene for home in place.homes for scene in survey.scenes.get(home, ()) if is_local(scene)}


def _house(survey: Survey, block: Object | Collection, homes: Homes) -> None:
    present = survey.homes(block)
    if present != homes:
        for collection in editable(present) - homes:
            undo_links.unlink(collection, block)
        for collection in homes - present:
            undo_links.link(collection, block)


def _sound_rigs(survey: Survey, wanted: DesiredState) -> dict[Place, Rig]:
    """The whole rigs that the plan asks for."""
    rigs: dict[Place, Rig] = {}
    taken = set()
    for folder in survey.helpers:
        if rig := Rig.read(folder, survey):
            place = Place(rig.parent, survey.homes(folder), folder.get(NUMBER))
            # A duplicated collection has copies of its own that still instance the original's strokes.
            if place in wanted.rigs and place not in rigs and rig.strokes not in taken:
                rigs[place] = rig
                taken.add(rig.strokes)
    return rigs


def _holders(survey: Survey, wanted: DesiredState) -> dict[Scene, Collection]:
    """Each scene has its own, or it would list the strokes of the others as its objects."""
    holders: dict[Scene, Collection] = {}
    for scene in {scene for place in wanted.rigs for scene in _scenes(survey, place)}:
        free = (c for c in scene.collection.children if has_role(c, "holder") and c not in holders.values())
        holders[scene] = next(free, None) or new_collection("Mirror Data", "holder")
    return holders


def _discard(survey: Survey, blocks: list[undo_links.Member], may_free: bool) -> None:
    if blocks and may_free:
        bpy.data.batch_remove(blocks)
    for block in () if may_free else blocks:
        _house(survey, block, NOWHERE)


def _all_but(
    survey: Survey, rigs: dict[Place, Rig], holders: dict[Scene, Collection]
) -> list[undo_links.Member]:
    kept: set[ID] = set(holders.values())
    for rig in rigs.values():
        kept.update((rig.folder, *rig.copies, rig.store, rig.strokes))
    unwanted = []
    blocks: list[Object | Collection] = [*survey.helpers, *survey.our_collections]
    for block in blocks:
        if block not in kept and is_local(block):
            unwanted.append(block)
        elif block not in kept or block[ROLE] == "strokes":
            # Linking and appending drop these into the scene.
            _house(survey, block, NOWHERE)
    return unwanted


def _rescue(survey: Survey, just_imported: bool) -> bool:
    """Give a home to what the user has moved into our collections and now has nowhere else.

    Moving leaves an object in one collection. A stroke that is still in both collections of its rig was
    unlinked on purpose, unless it has just been appended: Blender then takes those for its homes.
    """
    ours = [collection for collection in survey.our_collections if is_local(collection)]
    strays = Counter(
        member
        for collection in ours
        for member in undo_links.members_of(collection)
        if not survey.homes(member) and not has(member, ROLE)
    )
    rescued = [member for member, count in strays.items() if just_imported or count == 1]
    for copy in survey.helpers:
        # The same happens to the strokes of a copy that was linked into the scene as an object.
        if copy.library and copy.instance_collection and editable(survey.homes(copy)):
            strokes = copy.instance_collection.objects
            rescued += [obj for obj in strokes if not survey.homes(obj) and not has(obj, ROLE)]
    for member in dict.fromkeys(rescued):
        for collection in editable(survey.homes(getattr(member, "parent", None))) or [active_collection()]:
            undo_links.link(collection, member)
    for collection in ours:
        for child in [child for child in collection.children if not has(child, ROLE)]:
            undo_links.unlink(collection, child)
    return bool(rescued)


def _release_real_copies(survey: Survey, newest: int) -> bool:
    """Make Instances Real has made an object of each copy, so the parents that it made mirror no more."""
    new = [obj for obj in survey.helpers if obj.session_uid > newest and is_local(obj)]
    if not any(has_role(obj, "copy") and not obj.constraints for obj in new):
        return False
    for obj in new:
        forget_us(obj)
    for obj in bpy.data.objects:
        if obj.session_uid > newest and is_local(obj):
            obj.pop(MIRROR, None)
    return True


def _set_visibility(rigs: dict[Place, Rig], wanted: DesiredState) -> None:
    """Keep the stores out of every view layer, and hide the copies wherever their strokes are hidden."""
    empties = {
        obj: wanted.rigs[place].batch for place, rig in rigs.items() for obj in (rig.folder, *rig.copies)
    }
    set_switch("hide_select", dict.fromkeys(empties, True))
    set_switch("hide_viewport", dict.fromkeys(empties, False))
    set_switch("hide_render", {obj: batch.hide_render for obj, batch in empties.items()})
    for layer in view_layers() if rigs else ():
        waiting = [layer.layer_collection]
        for each in waiting:
            if not has(each.collection, ROLE):
                waiting += each.children
            elif not each.exclude:
                each.exclude = True
        in_layer = {each.collection for each in waiting if not each.exclude}
        for obj, batch in empties.items():
            is_hidden = layer in batch.hidden_in
            if not batch.homes.isdisjoint(in_layer) and obj.hide_get(view_layer=layer) != is_hidden:
                obj.hide_set(is_hidden, view_layer=layer)
