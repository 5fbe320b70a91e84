"""What should exist."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bpy.types import Object

from ..blender.checks import has, is_local
from ..blender.hierarchy import ancestors
from ..blender.versions import gltf_needs_topmost_parent
from ..core.errors import CurvedScreenError
from ..core.symmetry import MAX_OPERATIONS, Symmetry
from .look import Look
from .settings import MIRROR, SYMMETRIC, Options, mirror_parent_of, settings_of
from .survey import NOWHERE, Homes, Layers, Survey, editable, rendered_collections, view_layers

MAX_COPIES = 2_000_000
# Each batch of strokes takes an empty for each copy.
MAX_EMPTIES = MAX_OPERATIONS
MAX_LOOKS = 256
# Blender draws instances eight levels deep. A mirror takes one, and a stroke's own geometry may take some.
MAX_NESTING = 4
# Blender lists the objects of an instanced collection in quadratic time.
RIG_SIZE = 1024

_GEOMETRY = {"MESH", "CURVE", "CURVES", "SURFACE", "FONT", "GREASEPENCIL", "POINTCLOUD", "VOLUME"}


class Place(NamedTuple):
    """A mirror has rigs for each set of collections that holds strokes, and they stand in that set.

    So whatever hides, excludes, links or appends a collection does the same to its strokes' copies.
    """

    parent: Object
    homes: Homes
    number: int


class Batch(NamedTuple):
    """What the strokes of one rig have in common."""

    homes: Homes
    look: Look
    hidden_in: Layers
    hide_render: bool
    # Apart, so that an outer mirror without lights can leave their copies out.
    are_lamps: bool


class RigPlan(NamedTuple):
    symmetry: Symmetry
    hue_shift: float
    batch: Batch
    strokes: list[Object]
    # The rigs of the mirrors inside this one, whose copies are mirrored again.
    inner: list[Place]
    holds_parent: bool


class DesiredState(NamedTuple):
    """Inner rigs come first. A mirror that is past a limit or damaged has a refusal, and no rigs."""

    rigs: dict[Place, RigPlan]
    copies: dict[Object, int]
    refusals: dict[Object, str]
    families: dict[Object, list[Object]]


def is_stroke(obj: Object, lights: bool = False) -> bool:
    kind = obj.type
    if kind in _GEOMETRY or (lights and kind == "LIGHT"):
        return True
    return bool(obj.instance_type == "COLLECTION" and obj.instance_collection)


def is_copied(obj: Object, parent: Object, lights: bool | None = None) -> bool:
    """Whether a mirror shows this one of its descendants again."""
    if has(obj, SYMMETRIC) and mirror_parent_of(obj.parent) == parent:
        return False
    return is_stroke(obj, settings_of(parent)[1].lights if lights is None else lights)


def desired_state(
    survey: Survey, proposed: dict[Object, tuple[Symmetry, Options]] | None = None
) -> DesiredState:
    """The rigs of every mirror in the file, or as they would be with the `proposed` settings."""
    proposed = proposed or {}
    result = DesiredState({}, {}, {}, {})
    places: dict[Object, list[Place]] = {}
    levels: dict[Object, int] = {}
    parents = [obj for obj in survey.children if (has(obj, MIRROR) or obj in proposed) and survey.homes(obj)]
    for parent in sorted(parents, key=lambda obj: len(ancestors(obj)), reverse=True):
        family = list(survey.descendants(parent))
        inner = [obj for obj in family if places.get(obj)]
        level = 1 + max((levels[obj] for obj in inner), default=0)
        try:
            symmetry, options = proposed.get(parent) or settings_of(parent)
            each = len(symmetry.operations()) - 1
            strokes = strokes_by_homes(survey, parent, family, options.lights)
            count = sum(map(len, strokes.values())) + sum(result.copies[obj] for obj in inner)
            _require_within_limits(parent, count, len(strokes), each, level)
        except CurvedScreenError as error:
            result.refusals[parent] = str(error)
            continue
        levels[parent], result.copies[parent], places[parent] = level, count * each, []
        result.families[parent] = family
        inside: dict[Object, list[Place]] = defaultdict(list)
        for place in (place for obj in inner for place in places[obj]):
            inside[result.rigs[place].strokes[0]].append(place)
        for number, batch, members in _batches(survey, parent, strokes, each) if each else ():
            leads = number == 0 and batch.homes == survey.homes(parent) and _can_lead_export(parent)
            within = [place for stroke in members for place in inside.get(stroke, ())]
            places[parent].append(place := Place(parent, batch.homes, number))
            result.rigs[place] = RigPlan(symmetry, options.hue_shift, batch, members, within, leads)
    return result


def strokes_by_homes(
    survey: Survey, parent: Object, family: list[Object], lights: bool = False
) -> dict[Homes, list[Object]]:
    """A linked sketch brings its rigs along; a linked stroke of a local sketch is shown beside the parent."""
    in_scene = survey.is_in_scene(parent)
    beside_parent = editable(survey.homes(parent)) if is_local(parent) else NOWHERE
    editable_part = cache(editable)
    strokes = defaultdict(list)
    for obj in family:
        if (
            is_copied(obj, parent, lights)
            and (homes := survey.homes(obj))
            and survey.is_in_scene(obj) == in_scene
        ):
            # An instance could hold the parent's collection, and so its own copy.
            strokes[editable_part(homes) or (NOWHERE if obj.type == "EMPTY" else beside_parent)].append(obj)
    strokes.pop(NOWHERE, None)
    return strokes


def _batches(
    survey: Survey, parent: Object, strokes: dict[Homes, list[Object]], each: int
) -> Iterator[tuple[int, Batch, list[Object]]]:
    """Strokes that can share a rig, numbered within their homes, those in plain sight first."""
    alike: dict[Batch, list[Object]] = defaultdict(list)
    for homes, members in strokes.items():
        for batch, stroke in _standing(survey, parent, homes, members):
            alike[batch].append(stroke)
    if len(alike) > min(MAX_LOOKS, MAX_EMPTIES / each):
        exact, alike = alike, defaultdict(list)
        for batch, members in exact.items():
            alike[batch._replace(look=Look(batch.look.switches))] += members
    counts: dict[Homes, int] = defaultdict(int)
    for batch in sorted(alike, key=lambda batch: bool(batch.hidden_in)):
        for start in range(0, len(alike[batch]), RIG_SIZE):
            yield counts[batch.homes], batch, alike[batch][start : start + RIG_SIZE]
            counts[batch.homes] += 1


def _standing(
    survey: Survey, parent: Object, homes: Homes, strokes: list[Object]
) -> Iterator[tuple[Batch, Object]]:
    """Copies stay out of a Boolean's collection, and are then hidden whenever that hides their strokes."""
    roots = frozenset(scene.collection for home in homes for scene in survey.scenes.get(home, ()))
    own = homes - survey.cutters
    stands = own or editable(survey.homes(parent) - survey.cutters) or editable(roots) or homes
    hide_render = not own and homes.isdisjoint(rendered_collections())
    layers = [] if own else view_layers()
    in_sight: Layers = frozenset()
    for obj in strokes:
        hidden_in = survey.hidden_in.get(obj, in_sight)
        if layers:
            hidden_in = frozenset(layer for layer in layers if not obj.visible_get(view_layer=layer))
        yield Batch(stands, Look.of(obj), hidden_in, hide_render, obj.type == "LIGHT"), obj


def _can_lead_export(obj: Object) -> bool:
    """Whether glTF needs the parent in the instance, and a copy of it would show nothing and do nothing."""
    has_effect = (
        obj.instance_collection
        or obj.empty_display_type == "IMAGE"
        or (obj.field and obj.field.type != "NONE")
    )
    return gltf_needs_topmost_parent() and obj.type == "EMPTY" and not (obj.parent or has_effect)


def _require_within_limits(parent: Object, strokes: int, collections: int, each: int, level: int) -> None:
    if level > MAX_NESTING:
        raise CurvedScreenError(
            f'"{parent.name}" would nest mirrors {level} deep, and the limit is {MAX_NESTING}: '
            "bake an inner mirror"
        )
    if strokes * each > MAX_COPIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {strokes:,} objects × {each:,} copies, and the limit is '
            f"{MAX_COPIES:,}: choose a smaller symmetry or leave objects out"
        )
    if collections * each > MAX_EMPTIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {collections:,} collections × {each:,} copies, and the limit is '
            f"{MAX_EMPTIES:,}: gather the objects in fewer collections"
        )
