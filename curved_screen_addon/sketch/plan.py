"""What should exist."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from ..core.errors import CurvedScreenError
from ..core.symmetry import Symmetry
from .settings import MIRROR, is_editable, symmetry_of
from .survey import NOWHERE, Homes, Survey, editable

MAX_COPIES = 2_000_000
# Blender draws instances eight levels deep. A mirror takes two, and a stroke's own geometry may take two.
MAX_NESTING = 3
# Blender lists the objects of an instanced collection in quadratic time.
RIG_SIZE = 1024

_GEOMETRY = {"MESH", "CURVE", "CURVES", "SURFACE", "FONT", "META", "GREASEPENCIL", "POINTCLOUD", "VOLUME"}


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
    # The rigs of the mirrors inside this one, whose copies are mirrored again.
    inner: list[Place]
    # The glTF exporter finds the strokes of an instance only by way of their topmost parent.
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
            copies = _checked_copies(parent, count, symmetry, level)
        except CurvedScreenError as error:
            result.refusals[parent] = str(error)
            continue
        levels[parent], result.copies[parent] = level, copies
        places[parent] = []
        for homes, members in strokes.items() if copies else ():
            inside = [place for obj in inner for place in places[obj] if place.homes == homes]
            leads_export = not (parent.parent or is_stroke(parent)) and homes == survey.homes(parent)
            for number, start in enumerate(range(0, len(members), RIG_SIZE)):
                places[parent].append(Place(parent, homes, number))
                result.rigs[places[parent][-1]] = RigPlan(
                    symmetry,
                    members[start : start + RIG_SIZE],
                    inner=inside if number == 0 else [],
                    holds_parent=leads_export and number == 0,
                )
    return result


def ancestors(obj: Any) -> list[Any]:
    found = []
    while obj := obj.parent:
        found.append(obj)
    return found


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


def _checked_copies(parent: Any, strokes: int, symmetry: Symmetry, level: int) -> int:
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
    return strokes * each
