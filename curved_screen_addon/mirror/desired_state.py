"""Works out which rigs should exist. A source is a descendant that its mirror shows again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bpy.types import Collection, Object, ViewLayer

from ..blender.baked import BAKED, RESULTS
from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.hierarchy import HELPER, NOWHERE, Collections, Survey, ancestors
from ..core.errors import CurvedScreenError
from ..core.symmetry import MAX_OPERATIONS
from .hue import spread
from .look import Layers, Look, cutter_collections, hidden_by_the_eye, rendered_collections, view_layers
from .settings import (
    LEFT_OUT,
    MIRROR,
    SINGLE,
    SYMMETRIC,
    WELD,
    MirrorSettings,
    mirror_parent_of,
    settings_of,
    weld_of,
)

MAX_COPIES = 2_000_000
# Each batch of sources takes an empty for each copy.
MAX_EMPTIES = MAX_OPERATIONS
MAX_LOOKS = 256
# Blender draws instances eight levels deep. A mirror takes one, and a source's own geometry may take some.
MAX_NESTING = 4
# Blender lists the objects of an instanced collection in quadratic time.
RIG_SIZE = 1024

_GEOMETRY = {"MESH", "CURVE", "CURVES", "SURFACE", "FONT", "GREASEPENCIL", "POINTCLOUD", "VOLUME"}
_IN_SIGHT: Layers = frozenset()


class RigKey(NamedTuple):
    """What tells a rig from the others. A rig stands in the same collections as its sources.

    So whatever hides, excludes, links or appends a collection does the same to the copies of its objects.
    """

    parent: Object
    collections: Collections
    number: int


class Batch(NamedTuple):
    """What the sources of one rig have in common."""

    collections: Collections
    look: Look
    hidden_in: Layers
    hide_render: bool
    # Lamps have rigs of their own, so that an outer mirror without lights can leave their copies out.
    are_lamps: bool


class DesiredMirror(NamedTuple):
    settings: MirrorSettings
    hierarchy: list[Object]
    sources: dict[Collections, list[Object]]
    # The turn of hue for each operation.
    hues: list[float]
    # The mirrors inside this one, whose copies are mirrored again, and how deep they nest with it.
    inner: list[Object]
    level: int


class DesiredRig(NamedTuple):
    mirror: DesiredMirror
    batch: Batch
    sources: list[Object]
    inner: list[RigKey]


@dataclass
class DesiredState:
    """The mirrors and rigs of a file, inner ones first. One that is past a limit or damaged has a refusal instead."""

    has_mirrors: bool = False
    mirrors: dict[Object, DesiredMirror] = field(default_factory=dict)
    copies: dict[Object, int] = field(default_factory=dict)
    refusals: dict[Object, str] = field(default_factory=dict)
    rigs: dict[RigKey, DesiredRig] = field(default_factory=dict)
    cutters: set[Collection] = field(default_factory=set)
    # The look of each source.
    looks: dict[Object, Look] = field(default_factory=dict)
    # The mirrors with too many looks, whose copies have no object colour or pass index.
    plain: set[Object] = field(default_factory=set)


def is_mirrorable(obj: Object, lights: bool = False) -> bool:
    kind = obj.type
    if kind in _GEOMETRY or (lights and kind == "LIGHT"):
        return True
    return bool(obj.instance_type == "COLLECTION" and obj.instance_collection)


def is_copied(obj: Object, parent: Object, lights: bool | None = None) -> bool:
    """Tells whether a mirror shows this one of its descendants again."""
    if _is_single(obj, parent) or not parent[MIRROR].get("enabled", True):
        return False
    return is_mirrorable(obj, settings_of(parent).lights if lights is None else lights)


def _is_single(obj: Object, parent: Object) -> bool:
    """Tells whether this is the part's nearest mirror, and the part is whole without copies."""
    weld = weld_of(obj) if has(obj, WELD) else None
    is_whole = has(obj, SYMMETRIC) or has(obj, SINGLE) or bool(weld and weld.show_render)
    return is_whole and mirror_parent_of(obj.parent) == parent


def mirrored_descendants(survey: Survey, parent: Object, *, with_left_out: bool = False) -> list[Object]:
    """Lists the descendants that a mirror takes, parents before their children, and without helpers."""
    children, found = survey.all_children, [parent]
    for member in found:
        for child in children.get(member, ()):
            if with_left_out or not (child.get(LEFT_OUT) or (member == parent and has(child, BAKED))):
                found.append(child)
    return [obj for obj in found[1:] if not has(obj, HELPER)]


def editable(collections: Iterable[Collection]) -> Collections:
    return frozenset(filter(is_local, collections))


def hues(parent: Object) -> list[float]:
    """Lists the turn of hue, from 0 to 1, for each of a mirror's operations."""
    settings = settings_of(parent)
    return spread(parent, settings, mirrored_descendants(Survey(), parent) if settings.hue_shift else [])


def desired_state(survey: Survey) -> DesiredState:
    """Lists every mirror in the file, and the rigs that show its copies."""
    state, layers = desired_mirrors(survey, {}), view_layers()
    state.cutters = cutter_collections()
    keys: dict[Object, list[RigKey]] = defaultdict(list)
    for parent, mirror in state.mirrors.items():
        # An inner rig goes where its first source goes.
        inner_rigs: dict[Object, list[RigKey]] = defaultdict(list)
        for key in (key for obj in mirror.inner for key in keys[obj]):
            inner_rigs[state.rigs[key].sources[0]].append(key)
        counts: dict[Collections, int] = defaultdict(int)
        for batch, members in _batches(survey, state, parent, layers) if state.copies[parent] else ():
            within = [key for obj in members for key in inner_rigs.get(obj, ())]
            keys[parent].append(key := RigKey(parent, batch.collections, counts[batch.collections]))
            state.rigs[key] = DesiredRig(mirror, batch, members, within)
            counts[batch.collections] += 1
    return state


def desired_mirrors(survey: Survey, proposed: Mapping[Object, MirrorSettings]) -> DesiredState:
    """Lists the mirrors as they would be with the `proposed` settings, and no rigs yet."""
    parents = dict.fromkeys([*survey.marked(MIRROR), *proposed])
    state = DesiredState(bool(parents))
    marked = {obj for key in (SYMMETRIC, SINGLE, WELD) for obj in survey.marked(key)}
    # In a rig, Blender would go on working through the sources that a bake has hidden.
    baked = {obj for obj in survey.marked(RESULTS) if obj.hide_render and obj.hide_viewport}
    in_use = [obj for obj in parents if survey.all_children.get(obj) and survey.collections(obj)]
    for parent in sorted(in_use, key=lambda obj: len(ancestors(obj)), reverse=True):
        hierarchy = mirrored_descendants(survey, parent)
        parts = [
            obj for obj in hierarchy if not (obj in baked or (obj in marked and _is_single(obj, parent)))
        ]
        inner = [obj for obj in hierarchy if state.copies.get(obj)]
        level = 1 + max((state.mirrors[obj].level for obj in inner), default=0)
        try:
            settings = proposed.get(parent) or settings_of(parent)
            copies = len(settings.symmetry.operations()) - 1 if settings.enabled else 0
            sources = _sources_by_collections(survey, parent, parts, lights=settings.lights)
            count = sum(map(len, sources.values())) + sum(state.copies[obj] for obj in inner)
            _require_within_limits(parent, count, len(sources), copies, level)
        except CurvedScreenError as error:
            state.refusals[parent] = str(error)
            continue
        turns = spread(parent, settings, hierarchy)
        state.mirrors[parent] = DesiredMirror(settings, hierarchy, sources, turns, inner, level)
        state.copies[parent] = count * copies
    return state


def _sources_by_collections(
    survey: Survey, parent: Object, parts: list[Object], *, lights: bool
) -> dict[Collections, list[Object]]:
    """Groups the sources. A linked mirror brings its rigs; a linked source of a local one shows beside the parent."""
    in_scene = survey.is_in_scene(parent)
    beside_parent = editable(survey.collections(parent)) if is_local(parent) else NOWHERE
    editable_part = cache(editable)
    sources = defaultdict(list)
    for obj in parts:
        collections = survey.collections(obj)
        if collections and survey.is_in_scene(obj) == in_scene and is_mirrorable(obj, lights):
            # An instance could hold the parent's collection, and so its own copy.
            place = editable_part(collections) or (NOWHERE if obj.type == "EMPTY" else beside_parent)
            sources[place].append(obj)
    sources.pop(NOWHERE, None)
    return sources


def _batches(
    survey: Survey, state: DesiredState, parent: Object, layers: list[ViewLayer]
) -> Iterator[tuple[Batch, list[Object]]]:
    """Yields the sources that can share a rig, visible ones first, and notes their looks in the state."""
    mirror = state.mirrors[parent]
    alike: dict[Batch, list[Object]] = defaultdict(list)
    for collections, sources in mirror.sources.items():
        place, hide_render = collections - state.cutters, False
        if place:
            hidden = hidden_by_the_eye(sources, layers)
        else:
            # Copies stay out of a Boolean's collection, but are hidden along with it.
            roots = {sure(scene.collection) for each in collections for scene in survey.scenes.get(each, ())}
            place = editable(survey.collections(parent) - state.cutters) or editable(roots) or collections
            hide_render = collections.isdisjoint(rendered_collections(view_layers()))
            hidden = {
                obj: frozenset(c for c in layers if not obj.visible_get(view_layer=c)) for obj in sources
            }
        for obj in sources:
            hidden_in = hidden.get(obj, _IN_SIGHT)
            alike[Batch(place, Look.of(obj), hidden_in, hide_render, obj.type == "LIGHT")].append(obj)
    state.looks |= {obj: batch.look for batch, members in alike.items() for obj in members}
    if len(alike) > MAX_LOOKS or len(alike) * (len(mirror.hues) - 1) > MAX_EMPTIES:
        state.plain.add(parent)
        exact, alike = alike, defaultdict(list)
        for batch, members in exact.items():
            alike[batch._replace(look=Look(batch.look.switches))] += members
    for batch in sorted(alike, key=lambda batch: bool(batch.hidden_in)):
        for start in range(0, len(alike[batch]), RIG_SIZE):
            yield batch, alike[batch][start : start + RIG_SIZE]


def _require_within_limits(parent: Object, sources: int, collections: int, copies: int, level: int) -> None:
    if level > MAX_NESTING:
        raise CurvedScreenError(
            f'"{parent.name}" would nest mirrors {level} deep, and the limit is {MAX_NESTING}: '
            "bake an inner mirror"
        )
    if sources * copies > MAX_COPIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {sources:,} objects × {copies:,} copies, and the limit is '
            f"{MAX_COPIES:,}: choose a smaller symmetry or leave objects out"
        )
    if collections * copies > MAX_EMPTIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {collections:,} collections × {copies:,} copies, and the limit is '
            f"{MAX_EMPTIES:,}: gather the objects in fewer collections"
        )
