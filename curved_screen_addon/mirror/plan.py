"""What should exist."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ..core.errors import CurvedScreenError
from ..core.symmetry import Symmetry
from ..host.scene import ancestors
from ..host.versions.gltf import gltf_needs_topmost_parent
from .settings import MIRROR, is_editable, symmetry_of
from .survey import NOWHERE, Homes, Survey, editable

MAX_COPIES = 2_000_000
# Each collection of strokes takes an empty for each copy.
MAX_EMPTIES = 10_000
# Blender draws instances eight levels deep. A mirror takes one, and a stroke's own geometry may take some.
MAX_NESTING = 4
# Blender lists the objects of an instanced collection in quadratic time.
RIG_SIZE = 1024

_GEOMETRY = {"MESH", "CURVE", "CURVES", "SURFACE", "FONT", "GREASEPENCIL", "POINTCLOUD", "VOLUME"}


class Place(NamedTuple):
    """A mirror has rigs for each set of collections that holds strokes, and they stand in that set.

    So whatever hides, excludes, links or appends a collection does the same to its strokes' copies.
    """

    parent: Any
    homes: Homes
    number: int


class RigPlan(NamedTuple):
    symmetry: Symmetry
    strokes: list[Any]
    # The view layers in which the eye hides these strokes.
    hidden_in: frozenset[Any]
    # The rigs of the mirrors inside this one, whose copies are mirrored again.
    inner: list[Place]
    holds_parent: bool


class Plan(NamedTuple):
    """Inner rigs come first. A mirror that is past a limit or damaged has a refusal, and no rigs."""

    rigs: dict[Place, RigPlan]
    copies: dict[Any, int]
    refusals: dict[Any, str]


def is_stroke(obj: Any) -> bool:
    return obj.type in _GEOMETRY or bool(obj.instance_type == "COLLECTION" and obj.instance_collection)


def plan(survey: Survey, proposed: dict[Any, Symmetry] | None = None) -> Plan:
    """The rigs of every mirror in the file, or as they would be with the `proposed` settings."""
    proposed = proposed or {}
    result = Plan({}, {}, {})
    places: dict[Any, list[Place]] = {}
    levels: dict[Any, int] = {}
    parents = [obj for obj in survey.children if (MIRROR in obj or obj in proposed) and survey.homes(obj)]
    for parent in sorted(parents, key=lambda obj: len(ancestors(obj)), reverse=True):
        family = list(survey.descendants(parent))
        strokes = strokes_by_homes(survey, parent, family)
        inner = [obj for obj in family if places.get(obj)]
        level = 1 + max((levels[obj] for obj in inner), default=0)
        count = sum(map(len, strokes.values())) + sum(result.copies[obj] for obj in inner)
        try:
            symmetry = proposed.get(parent) or symmetry_of(parent)
            copies = _checked_copies(parent, count, len(strokes), symmetry, level)
        except CurvedScreenError as error:
            result.refusals[parent] = str(error)
            continue
        levels[parent], result.copies[parent] = level, copies
        places[parent] = []
        inside = {place: result.rigs[place] for obj in inner for place in places[obj]}
        for homes, members in strokes.items() if copies else ():
            for number, (hidden_in, batch) in enumerate(_batches(survey, members)):
                alike = [
                    each for each, rig in inside.items() if (each.homes, rig.hidden_in) == (homes, hidden_in)
                ]
                inside = {place: rig for place, rig in inside.items() if place not in alike}
                holds_parent = number == 0 and homes == survey.homes(parent) and _can_lead_export(parent)
                places[parent].append(Place(parent, homes, number))
                result.rigs[places[parent][-1]] = RigPlan(symmetry, batch, hidden_in, alike, holds_parent)
    return result


def strokes_by_homes(survey: Survey, parent: Any, family: list[Any]) -> dict[Homes, list[Any]]:
    """A linked sketch brings its rigs along; a linked stroke of a local sketch is shown beside the parent."""
    in_scene = survey.is_in_scene(parent)
    beside_parent = editable(survey.homes(parent)) if is_editable(parent) else NOWHERE
    editable_part = cache(editable)
    strokes = defaultdict(list)
    for obj in family:
        if is_stroke(obj) and (homes := survey.homes(obj)) and survey.is_in_scene(obj) == in_scene:
            # An instance could hold the parent's collection, and so its own copy.
            strokes[editable_part(homes) or (NOWHERE if obj.type == "EMPTY" else beside_parent)].append(obj)
    strokes.pop(NOWHERE, None)
    return strokes


def _batches(survey: Survey, strokes: list[Any]) -> Iterator[tuple[frozenset[Any], list[Any]]]:
    """Strokes that can share a rig, those in plain sight first."""
    alike: dict[frozenset[Any], list[Any]] = {frozenset(): []}
    for stroke in strokes:
        alike.setdefault(survey.hidden_in.get(stroke, NOWHERE), []).append(stroke)
    for hidden_in, members in alike.items():
        for start in range(0, len(members), RIG_SIZE):
            yield hidden_in, members[start : start + RIG_SIZE]


def _can_lead_export(obj: Any) -> bool:
    """Whether glTF needs the parent in the instance, and a copy of it would show nothing and do nothing."""
    has_effect = (
        obj.instance_collection
        or obj.empty_display_type == "IMAGE"
        or (obj.field and obj.field.type != "NONE")
    )
    return gltf_needs_topmost_parent() and obj.type == "EMPTY" and not (obj.parent or has_effect)


def _checked_copies(parent: Any, strokes: int, collections: int, symmetry: Symmetry, level: int) -> int:
    each = len(symmetry.operations()) - 1
    if level > MAX_NESTING:
        raise CurvedScreenError(
            f'"{parent.name}" would nest mirrors {level} deep, and the limit is {MAX_NESTING}: '
            "bake an inner mirror"
        )
    if strokes * each > MAX_COPIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {strokes:,} strokes × {each:,} copies, and the limit is '
            f"{MAX_COPIES:,}: choose a smaller symmetry or leave strokes out"
        )
    if collections * each > MAX_EMPTIES:
        raise CurvedScreenError(
            f'"{parent.name}" would show {collections:,} collections × {each:,} copies, and the limit is '
            f"{MAX_EMPTIES:,}: gather the strokes in fewer collections"
        )
    return strokes * each
