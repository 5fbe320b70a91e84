"""Makes the file match the desired state. Running it twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
from bpy.types import ID, Collection, LayerCollection, Object, Scene, ViewLayer

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.evaluation import forget_us, set_switch
from ..blender.hierarchy import NOWHERE, Collections, Survey, active_collection
from . import hue
from .desired_state import DesiredRig, DesiredState, RigKey, desired_state, editable
from .look import local_views, view_layers
from .rig import NUMBER, Rig, has_role, new_rig_collection, set_hidden
from .settings import (
    LAST_CURVE,
    MIRROR,
    ROLE,
    SINGLE,
    SYMMETRIC,
    TESTED,
    VERDICTS,
    WELD,
    is_mirrored,
    mirror_parent_of,
)
from .undo_links import Linkable, link, linked_to, set_members, unlink
from .weld import follow_mirror


@dataclass
class Arrivals:
    """What tells the objects that have come since the last sync from the others."""

    # The highest session UID that the last sync saw.
    newest: int = 0
    is_imported: bool = False


def sync(survey: Survey, arrivals: Arrivals, *, may_remove: bool) -> tuple[DesiredState, list[Object]]:
    """Builds, repairs and removes rigs. Returns what now exists, and the empties whose eyes the user may click.

    The survey is out of date afterwards.
    """
    _release_real_copies(survey, arrivals.newest)
    _drop_stale_marks(survey)
    for part in filter(is_local, survey.marked(WELD)):
        follow_mirror(part, survey)
    if not (survey.marked(MIRROR) or survey.marked(ROLE) or _our_collections()):
        return DesiredState(), []
    _rescue_strays(survey, arrivals)
    wanted = desired_state(survey)
    nested = {key for desired in wanted.rigs.values() for key in desired.inner}
    stored = nested | {key for key in wanted.rigs if not _scenes(survey, key)}
    rigs, roots = _sound_rigs(survey, wanted, stored), _root_collections(survey, wanted)
    closed = _closed_folders(rigs)
    _discard(survey, _unwanted(survey, rigs, roots), may_remove=may_remove)
    folders, names = {key[:2]: rig.folder for key, rig in rigs.items()}, _folder_names(survey, wanted)
    spare: list[Object] = []
    for key, desired in wanted.rigs.items():
        if key not in rigs:
            rigs[key] = Rig.build(key, names[key], folders.get(key[:2]), with_store=key in stored)
        rig = rigs[key]
        if key.number == 0:
            folders[key[:2]] = rig.folder
            _link_only_to(survey, rig.folder, key.collections)
        spare += rig.pose(desired)
        rig.tidy(names[key])
        _fill(rig, desired, [rigs[inner] for inner in desired.inner])
        for copy in rig.copies:
            _link_only_to(survey, copy, key.collections)
        if rig.store:
            _link_only_to(survey, rig.store, NOWHERE if _scenes(survey, key) else key.collections)
    for scene, root in roots.items():
        keys = [key for key in wanted.rigs if scene in _scenes(survey, key)]
        held = {obj: None for key in keys if key not in stored for obj in wanted.rigs[key].sources}
        set_hidden(root, is_hidden=True)
        set_members(root, root.objects, list(held))
        set_members(root, root.children, [rigs[key].store or rigs[key].sources for key in keys])
        _link_only_to(survey, root, frozenset([sure(scene.collection)]))
    _discard(survey, spare, may_remove=may_remove)
    _set_visibility(rigs, wanted, closed)
    hue.prepare_materials(
        obj for desired in wanted.rigs.values() if any(desired.mirror.hues) for obj in desired.sources
    )
    return wanted, [obj for rig in rigs.values() for obj in (rig.folder, rig.copies[0])]


def _fill(rig: Rig, desired: DesiredRig, inner: list[Rig]) -> None:
    """Links the sources, and the copies of the mirrors inside this one, to the collections of a rig."""
    set_members(
        rig.sources, rig.sources.objects, desired.sources + [copy for each in inner for copy in each.copies]
    )
    # Hidden there, an inner store adds nothing to the picture, and Blender refuses our copies in it too.
    set_members(rig.sources, rig.sources.children, [sure(each.store) for each in inner])
    if rig.store:
        set_members(rig.store, rig.store.objects, desired.sources)
        set_members(rig.store, rig.store.children, [rig.sources])


def _folder_names(survey: Survey, wanted: DesiredState) -> dict[RigKey, str]:
    """Names each folder after its mirror, and also after its collection if the mirror has several."""
    places = Counter(parent for parent, _ in {key[:2] for key in wanted.rigs})
    names = {}
    for key in wanted.rigs:
        names[key] = f"{key.parent.name} Mirror"
        if places[key.parent] > 1 and key.collections != survey.collections(key.parent):
            names[key] += f" ({', '.join(sorted(each.name for each in key.collections))})"
    return names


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


def _sound_rigs(survey: Survey, wanted: DesiredState, stored: set[RigKey]) -> dict[RigKey, Rig]:
    """Finds the rigs that are wanted and whole. Those in `stored` need a store."""
    stores = [each for each in bpy.data.collections if has_role(each, "store")]
    store_of = {child: store for store in stores for child in store.children}
    rigs: dict[RigKey, Rig] = {}
    taken, folders = set(), dict[object, Object]()
    for folder in survey.marked(ROLE):
        for rig in Rig.read(folder, survey.all_children, store_of):
            key = RigKey(rig.parent, survey.collections(folder), rig.sources.get(NUMBER, 0))
            is_wanted = key in wanted.rigs and key not in rigs and bool(rig.store) == (key in stored)
            # A duplicated collection has copies of its own that still instance the original's sources.
            if is_wanted and rig.sources not in taken and folders.setdefault(key[:2], folder) == folder:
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
    kept: set[ID | None] = set(roots.values())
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
        # A collection that was made inside ours is excluded, as ours are.
        for node in (node for layer in view_layers() for node in _layer_collections(layer)):
            if node.collection in strays:
                node.exclude = False


def _release_real_copies(survey: Survey, newest: int) -> None:
    """Takes our marks off what Make Instances Real has made. Each copy is an object now, and needs no mirror."""
    new = [obj for obj in survey.marked(ROLE) if obj.session_uid > newest and is_local(obj)]
    if not any(has_role(obj, "copy") and not obj.constraints for obj in new):
        return
    for obj in new:
        forget_us(obj)
    for key in (MIRROR, WELD):
        for obj in survey.marked(key):
            if obj.session_uid > newest and is_local(obj):
                del obj[key]
    survey.forget()


def _drop_stale_marks(survey: Survey) -> None:
    """Takes our marks off former sources and parents, so that an object is tested when it joins again."""
    for key in (VERDICTS, SYMMETRIC, SINGLE):
        for obj in filter(is_local, survey.marked(key)):
            if not mirror_parent_of(obj.parent):
                del obj[key]
    for key in (TESTED, LAST_CURVE):
        for obj in filter(is_local, survey.marked(key)):
            if not (is_mirrored(obj) and survey.all_children.get(obj)):
                del obj[key]


def _layer_collections(layer: ViewLayer) -> list[LayerCollection]:
    """Lists a view layer's collections, without what is inside ours."""
    nodes = [sure(layer.layer_collection)]
    for node in nodes:
        if not has(sure(node.collection), ROLE):
            nodes += node.children
    return nodes


def _set_visibility(rigs: dict[RigKey, Rig], wanted: DesiredState, closed: set[Object]) -> None:
    """Keeps our collections out of every view layer, and hides the copies wherever their sources are hidden."""
    batches = {copy: wanted.rigs[key].batch for key, rig in rigs.items() for copy in rig.copies}
    if not batches:
        return
    folders = _copies_by_folder(rigs)
    disabled = {copy: folder in closed for folder, copies in folders.items() for copy in copies}
    set_switch("hide_select", dict.fromkeys([*folders, *batches], True))
    set_switch("hide_viewport", dict.fromkeys(folders, False) | disabled)
    set_switch("hide_render", {copy: batch.hide_render for copy, batch in batches.items()})
    for layer in view_layers():
        nodes = _layer_collections(layer)
        for node in nodes:
            if has(sure(node.collection), ROLE) and not node.exclude:
                node.exclude = True
        in_layer = {node.collection for node in nodes if not node.exclude}
        eyes = {copy: layer in batch.hidden_in and not disabled[copy] for copy, batch in batches.items()}
        for folder, copies in folders.items():
            if batches[copies[0]].collections.isdisjoint(in_layer):
                continue
            for obj in copies if folder in closed else (folder, *copies):
                if obj.hide_get(view_layer=layer) != eyes.get(obj, False):
                    obj.hide_set(eyes.get(obj, False), view_layer=layer)
    _join_local_views(rigs, wanted)


def _copies_by_folder(rigs: dict[RigKey, Rig]) -> dict[Object, list[Object]]:
    folders: dict[Object, list[Object]] = defaultdict(list)
    for rig in rigs.values():
        folders[rig.folder] += rig.copies
    return folders


def _closed_folders(rigs: dict[RigKey, Rig]) -> set[Object]:
    """Finds the folders whose eye the user has closed. Hide Unselected closes those of their copies too."""
    return {
        folder
        for layer in view_layers()
        for folder, copies in _copies_by_folder(rigs).items()
        if folder.hide_get(view_layer=layer) and not all(copy.hide_get(view_layer=layer) for copy in copies)
    }


def _join_local_views(rigs: dict[RigKey, Rig], wanted: DesiredState) -> None:
    """Shows copies in each Local View that holds their parent, or all that they show."""
    # In Blender 4.3, `local_view_get` is false for every object.
    for space, layer in local_views():
        present = set(layer.objects)
        for key, rig in rigs.items():
            is_shown = any(
                all(obj in present and obj.visible_get(view_layer=layer, viewport=space) for obj in needed)
                for needed in ([rig.parent], wanted.rigs[key].sources)
            )
            for copy in present.intersection(rig.copies):
                copy.local_view_set(space, is_shown)
