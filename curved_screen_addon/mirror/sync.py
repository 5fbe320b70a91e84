"""Makes the file match the desired state. Running it twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
from bpy.types import ID, Collection, Object, Scene

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.evaluation import forget_us, set_switch
from ..blender.hierarchy import NOWHERE, Collections, Survey, active_collection
from . import hue
from .desired_state import DesiredRig, DesiredState, RigKey, desired_state, editable
from .rig import NUMBER, Rig, has_role, new_rig_collection, set_hidden
from .settings import LAST_CURVE, MIRROR, ROLE, SYMMETRIC, TESTED, VERDICTS, is_mirrored, mirror_parent_of
from .undo_links import Linkable, link, linked_to, set_members, unlink
from .visibility import view_layers


@dataclass
class Arrivals:
    """What tells the objects that have come since the last sync from the others."""

    # The highest session UID that the last sync saw.
    newest: int = 0
    is_imported: bool = False


def sync(survey: Survey, arrivals: Arrivals, *, may_remove: bool) -> DesiredState:
    """Builds, repairs and removes rigs, and returns what now exists. The survey is out of date afterwards."""
    _release_real_copies(survey, arrivals.newest)
    _drop_stale_marks(survey)
    if not (survey.marked(MIRROR) or survey.marked(ROLE) or _our_collections()):
        return DesiredState()
    _rescue_strays(survey, arrivals)
    wanted = desired_state(survey)
    rigs, roots = _sound_rigs(survey, wanted), _root_collections(survey, wanted)
    _discard(survey, _unwanted(survey, rigs, roots), may_remove=may_remove)
    spare: list[Object] = []
    stores: dict[Scene, list[Collection]] = defaultdict(list)
    for key, desired in wanted.rigs.items():
        rig = rigs[key] = rigs.get(key) or Rig.build(key)
        spare += rig.pose(desired)
        rig.tidy()
        _fill(rig, desired, [rigs[inner] for inner in desired.inner])
        for obj in (rig.folder, *rig.copies):
            _link_only_to(survey, obj, key.collections)
        scenes = _scenes(survey, key)
        _link_only_to(survey, rig.store, NOWHERE if scenes else key.collections)
        for scene in scenes:
            stores[scene].append(rig.store)
    for scene, root in roots.items():
        set_hidden(root, is_hidden=True)
        set_members(root, root.objects, [])
        set_members(root, root.children, stores[scene])
        _link_only_to(survey, root, frozenset([sure(scene.collection)]))
    _discard(survey, spare, may_remove=may_remove)
    _set_visibility(rigs, wanted)
    hue.prepare_materials(
        obj for desired in wanted.rigs.values() if desired.hue_shift for obj in desired.sources
    )
    return wanted


def _fill(rig: Rig, desired: DesiredRig, inner: list[Rig]) -> None:
    """Links the sources, and the copies of the mirrors inside this one, to the collections of a rig."""
    members = [*desired.sources, rig.parent] if desired.has_parent else desired.sources
    set_members(rig.store, rig.store.objects, members)
    set_members(rig.sources, rig.sources.objects, members + [copy for each in inner for copy in each.copies])
    # Hidden there, an inner store adds nothing to the picture, and Blender refuses our copies in it too.
    set_members(rig.sources, rig.sources.children, [each.store for each in inner])
    set_members(rig.store, rig.store.children, [rig.sources])


def _our_collections() -> list[Collection]:
    return [collection for collection in bpy.data.collections if has(collection, ROLE)]


def _scenes(survey: Survey, key: RigKey) -> set[Scene]:
    return {scene for each in key.collections for scene in survey.scenes.get(each, ()) if is_local(scene)}


def _link_only_to(survey: Survey, block: Linkable, collections: Collections) -> None:
    present = survey.collections(block)
    if present != collections:
        for collection in editable(present) - collections:
            unlink(collection, block)
        for collection in collections - present:
            link(collection, block)


def _sound_rigs(survey: Survey, wanted: DesiredState) -> dict[RigKey, Rig]:
    """Finds the rigs that are wanted and whole."""
    store_of = {child: store for store in _our_collections() for child in store.children}
    rigs: dict[RigKey, Rig] = {}
    taken = set()
    for folder in survey.marked(ROLE):
        if rig := Rig.read(folder, survey.all_children, store_of):
            key = RigKey(rig.parent, survey.collections(folder), folder.get(NUMBER))
            # A duplicated collection has copies of its own that still instance the original's sources.
            if key in wanted.rigs and key not in rigs and rig.sources not in taken:
                rigs[key] = rig
                taken.add(rig.sources)
    return rigs


def _root_collections(survey: Survey, wanted: DesiredState) -> dict[Scene, Collection]:
    """Gives each scene a root of its own. With a shared one, it would list the sources of the other scenes."""
    needing = {scene for key in wanted.rigs for scene in _scenes(survey, key)}
    roots: dict[Scene, Collection] = {}
    for scene in filter(needing.__contains__, bpy.data.scenes):
        free = (
            c for c in sure(scene.collection).children if has_role(c, "holder") and c not in roots.values()
        )
        roots[scene] = next(free, None) or new_rig_collection("Mirror Data", "holder")
    return roots


def _discard(survey: Survey, blocks: Sequence[Linkable], *, may_remove: bool) -> None:
    if not may_remove:
        for block in blocks:
            _link_only_to(survey, block, NOWHERE)
    elif blocks:
        bpy.data.batch_remove(blocks)


def _unwanted(survey: Survey, rigs: dict[RigKey, Rig], roots: dict[Scene, Collection]) -> list[Linkable]:
    """Lists our local blocks that no rig needs, and unlinks those that linking or appending has put in a scene."""
    kept: set[ID] = set(roots.values())
    for rig in rigs.values():
        kept.update((rig.folder, *rig.copies, rig.store, rig.sources))
    unwanted = []
    blocks: list[Linkable] = [*survey.marked(ROLE), *_our_collections()]
    for block in blocks:
        if block not in kept and is_local(block):
            unwanted.append(block)
        elif block not in kept or block[ROLE] == "strokes":
            _link_only_to(survey, block, NOWHERE)
    return unwanted


def _rescue_strays(survey: Survey, arrivals: Arrivals) -> None:
    """Hands back what the user has moved into our collections, and now has in no other.

    Moving leaves an object in one collection. A source that is still in both collections of its rig was
    unlinked on purpose, unless it has just been appended: Blender then links it to no other.
    """

    def is_stray(block: Linkable) -> bool:
        return not survey.collections(block) and not has(block, ROLE)

    ours = list(filter(is_local, _our_collections()))
    counts = Counter(member for collection in ours for member in linked_to(collection) if is_stray(member))
    strays = [member for member, count in counts.items() if arrivals.is_imported or count == 1]
    for copy in survey.marked(ROLE):
        # The same happens to the sources of a copy that was linked into the scene as an object.
        if copy.library and copy.instance_collection and editable(survey.collections(copy)):
            strays += filter(is_stray, copy.instance_collection.objects)
    for member in dict.fromkeys(strays):
        for collection in editable(survey.collections(getattr(member, "parent", None))) or [
            active_collection()
        ]:
            link(collection, member)
    for collection in ours:
        for child in [child for child in collection.children if not has(child, ROLE)]:
            unlink(collection, child)
    if strays:
        survey.forget()


def _release_real_copies(survey: Survey, newest: int) -> None:
    """Takes our marks off what Make Instances Real has made. Each copy is an object now, and needs no mirror."""
    new = [obj for obj in survey.marked(ROLE) if obj.session_uid > newest and is_local(obj)]
    if not any(has_role(obj, "copy") and not obj.constraints for obj in new):
        return
    for obj in new:
        forget_us(obj)
    for obj in survey.marked(MIRROR):
        if obj.session_uid > newest and is_local(obj):
            del obj[MIRROR]
    survey.forget()


def _drop_stale_marks(survey: Survey) -> None:
    """Takes our marks off former sources and parents, so that an object is tested when it joins again."""
    for key in (VERDICTS, SYMMETRIC):
        for obj in filter(is_local, survey.marked(key)):
            if not mirror_parent_of(obj.parent):
                del obj[key]
    for key in (TESTED, LAST_CURVE):
        for obj in filter(is_local, survey.marked(key)):
            if not (is_mirrored(obj) and survey.all_children.get(obj)):
                del obj[key]


def _set_visibility(rigs: dict[RigKey, Rig], wanted: DesiredState) -> None:
    """Keeps the stores out of every view layer, and hides the copies wherever their sources are hidden."""
    empties = {obj: wanted.rigs[key].batch for key, rig in rigs.items() for obj in (rig.folder, *rig.copies)}
    if not empties:
        return
    set_switch("hide_select", dict.fromkeys(empties, True))
    set_switch("hide_viewport", dict.fromkeys(empties, False))
    set_switch("hide_render", {obj: batch.hide_render for obj, batch in empties.items()})
    for layer in view_layers():
        nodes = [sure(layer.layer_collection)]
        for node in nodes:
            if not has(sure(node.collection), ROLE):
                nodes += node.children
            elif not node.exclude:
                node.exclude = True
        in_layer = {node.collection for node in nodes if not node.exclude}
        for obj, batch in empties.items():
            is_hidden = layer in batch.hidden_in
            if not batch.collections.isdisjoint(in_layer) and obj.hide_get(view_layer=layer) != is_hidden:
                obj.hide_set(is_hidden, view_layer=layer)
