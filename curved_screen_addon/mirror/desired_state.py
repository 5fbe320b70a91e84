"""Works out which rigs should exist. A source is a descendant that its mirror shows again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bpy.types import Collection, Object

from ..blender.baked import BAKED
from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.hierarchy import HELPER, NOWHERE, Collections, Survey, ancestors
from ..core.errors import CurvedScreenError
from ..core.symmetry import MAX_OPERATIONS, Symmetry
from .look import Look
from .rainbow import spread
from .settings import (
    LEFT_OUT,
    MIRROR,
    SINGLE,
    SYMMETRIC,
    WELD,
    MirrorOptions,
    mirror_parent_of,
    settings_of,
    weld_of,
)
from .visibility import Layers, cutter_collections, hidden_by_the_eye, rendered_collections, view_layers

MAX_COPIES = 2_000_000
# Each batch of sources takes an empty for each copy.
MAX_EMPTIES = MAX_OPERATIONS
MAX_LOOKS = 256
# Blender draws instances eight levels deep. A mirror takes one, and a source's own geometry may take some.
MAX_NESTING = 4
# Blender lists the objects of an instanced collection in quadratic time.
RIG_SIZE = 1024

_GEOMETRY = {"MESH", "CURVE", "CURVES", "SURFACE", "FONT", "GREASEPENCIL", "POINTCLOUD", "VOLUME"}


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


class DesiredRig(NamedTuple):
    symmetry: Symmetry
    # The turn of hue for each operation.
    hues: list[float]
    batch: Batch
    sources: list[Object]
    # The rigs of the mirrors inside this one, whose copies are mirrored again.
    inner: list[RigKey]


@dataclass
class DesiredState:
    """The rigs of a file, inner ones first. A mirror that is past a limit or damaged has a refusal instead."""

    has_mirrors: bool = False
    cutters: set[Collection] = field(default_factory=set)
    hidden_in: dict[Object, Layers] = field(default_factory=dict)
    rigs: dict[RigKey, DesiredRig] = field(default_factory=dict)
    copies: dict[Object, int] = field(default_factory=dict)
    refusals: dict[Object, str] = field(default_factory=dict)
    hierarchies: dict[Object, tuple[Symmetry, list[Object]]] = field(default_factory=dict)
    hues: dict[Object, list[float]] = field(default_factory=dict)


def is_mirrorable(obj: Object, lights: bool = False) -> bool:
    kind = obj.type
    if kind in _GEOMETRY or (lights and kind == "LIGHT"):
        return True
    return bool(obj.instance_type == "COLLECTION" and obj.instance_collection)


def is_copied(obj: Object, parent: Object, lights: bool | None = None) -> bool:
    """Tells whether a mirror shows this one of its descendants again."""
    if _is_single(obj, parent) or not parent[MIRROR].get("enabled", True):
        return False
    return is_mirrorable(obj, settings_of(parent)[1].lights if lights is None else lights)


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


def editable(collections: Collections) -> Collections:
    return frozenset(filter(is_local, collections))


def desired_state(
    survey: Survey, proposed: Mapping[Object, tuple[Symmetry, MirrorOptions]] | None = None
) -> DesiredState:
    """Lists the rigs of every mirror in the file, or as they would be with the `proposed` settings."""
    proposed = proposed or {}
    parents = dict.fromkeys([*survey.marked(MIRROR), *proposed])
    state = DesiredState(bool(parents), cutter_collections())
    keys: dict[Object, list[RigKey]] = {}
    levels: dict[Object, int] = {}
    layers = view_layers()
    in_use = [obj for obj in parents if survey.all_children.get(obj) and survey.collections(obj)]
    for parent in sorted(in_use, key=lambda obj: len(ancestors(obj)), reverse=True):
        hierarchy = mirrored_descendants(survey, parent)
        inner = [obj for obj in hierarchy if keys.get(obj)]
        level = 1 + max((levels[obj] for obj in inner), default=0)
        try:
            symmetry, options = proposed.get(parent) or settings_of(parent)
            copies = len(symmetry.operations()) - 1 if options.enabled else 0
            sources = _sources_by_collections(survey, parent, hierarchy, options)
            count = sum(map(len, sources.values())) + sum(state.copies[obj] for obj in inner)
            _require_within_limits(parent, count, len(sources), copies, level)
        except CurvedScreenError as error:
            state.refusals[parent] = str(error)
            continue
        levels[parent], state.copies[parent], keys[parent] = level, count * copies, []
        state.hierarchies[parent] = symmetry, hierarchy
        state.hidden_in |= hidden_by_the_eye(hierarchy, layers)
        state.hues[parent] = spread(parent, symmetry, options.hue_shift, hierarchy)
        # An inner rig goes where its first source goes.
        inner_rigs: dict[Object, list[RigKey]] = defaultdict(list)
        for key in (key for obj in inner for key in keys[obj]):
            inner_rigs[state.rigs[key].sources[0]].append(key)
        for number, batch, members in _batches(survey, state, parent, sources, copies):
            within = [key for obj in members for key in inner_rigs.get(obj, ())]
            keys[parent].append(key := RigKey(parent, batch.collections, number))
            state.rigs[key] = DesiredRig(symmetry, state.hues[parent], batch, members, within)
    return state


def _sources_by_collections(
    survey: Survey, parent: Object, hierarchy: list[Object], options: MirrorOptions
) -> dict[Collections, list[Object]]:
    """Groups the sources. A linked mirror brings its rigs; a linked source of a local one shows beside the parent."""
    in_scene = survey.is_in_scene(parent)
    beside_parent = editable(survey.collections(parent)) if is_local(parent) else NOWHERE
    editable_part = cache(editable)
    marked = {*survey.marked(SYMMETRIC), *survey.marked(SINGLE), *survey.marked(WELD)}
    singles = {obj for obj in marked.intersection(hierarchy) if _is_single(obj, parent)}
    sources = defaultdict(list)
    for obj in hierarchy:
        if obj in singles or not is_mirrorable(obj, options.lights):
            continue
        collections = survey.collections(obj)
        if collections and survey.is_in_scene(obj) == in_scene:
            # An instance could hold the parent's collection, and so its own copy.
            sources[editable_part(collections) or (NOWHERE if obj.type == "EMPTY" else beside_parent)].append(
                obj
            )
    sources.pop(NOWHERE, None)
    return sources


def _batches(
    survey: Survey, state: DesiredState, parent: Object, sources: dict[Collections, list[Object]], copies: int
) -> Iterator[tuple[int, Batch, list[Object]]]:
    """Yields the sources that can share a rig, numbered within their collections, visible ones first."""
    if not copies:
        return
    alike: dict[Batch, list[Object]] = defaultdict(list)
    for collections, members in sources.items():
        for batch, obj in _batch_of_each(survey, state, parent, collections, members):
            alike[batch].append(obj)
    if len(alike) > min(MAX_LOOKS, MAX_EMPTIES / copies):
        exact, alike = alike, defaultdict(list)
        for batch, members in exact.items():
            alike[batch._replace(look=Look(batch.look.switches))] += members
    counts: dict[Collections, int] = defaultdict(int)
    for batch in sorted(alike, key=lambda batch: bool(batch.hidden_in)):
        for start in range(0, len(alike[batch]), RIG_SIZE):
            yield counts[batch.collections], batch, alike[batch][start : start + RIG_SIZE]
            counts[batch.collections] += 1


def _batch_of_each(
    survey: Survey, state: DesiredState, parent: Object, collections: Collections, sources: list[Object]
) -> Iterator[tuple[Batch, Object]]:
    """Gives each source its batch. Copies stay out of a Boolean's collection, but are hidden along with it."""
    roots = frozenset(sure(scene.collection) for each in collections for scene in survey.scenes.get(each, ()))
    own = collections - state.cutters
    place = own or editable(survey.collections(parent) - state.cutters) or editable(roots) or collections
    hide_render = not own and collections.isdisjoint(rendered_collections())
    layers = [] if own else view_layers()
    in_sight: Layers = frozenset()
    for obj in sources:
        hidden_in = state.hidden_in.get(obj, in_sight)
        if layers:
            hidden_in = frozenset(layer for layer in layers if not obj.visible_get(view_layer=layer))
        yield Batch(place, Look.of(obj), hidden_in, hide_render, obj.type == "LIGHT"), obj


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
