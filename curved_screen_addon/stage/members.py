"""Which screens make a stage, and where each lies. A stage has no data-block: each screen keeps a record."""

import os
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..blender.checks import has, is_local, require_local, require_object
from ..blender.context import current, sure
from ..blender.hierarchy import HELPER
from ..core.canvas import Orientation, Rect, Size, Spaces, bounds, free_place, stretch
from ..core.errors import CurvedScreenError
from ..core.patch import Feed, as_built
from ..core.profile_surface import ProfileSurface
from ..nodes.socket_spec import Stored
from ..screen.measures import Measures
from ..screen.model import ScreenModel, is_screen, is_wall
from ..screen.ui import STAGE

T = TypeVar("T")
MAX_SCREENS = 256
ScreenLike = ScreenModel | Object


class Member(NamedTuple):
    """A screen on the canvas.

    `given` is the region that a command gave it, and `region` is where it is shown at its present size.
    The rest are those of its `Feed`.
    """

    object: Object
    number: int
    picture: int
    given: Rect
    region: Rect
    pixels: Size
    orientation: Orientation
    cell: Size = (1, 1)
    missing: tuple[tuple[int, int], ...] = ()
    gaps: tuple[int, ...] = ()

    def placed_at(self, region: Rect) -> "Member":
        return self._replace(given=region, region=region)

    @property
    def feed(self) -> Feed:
        name, cell = self.object.name, self.cell if is_wall(self.object) else None
        *_, turn, spaces = self.orientation
        return Feed(name, self.picture, self.region, self.pixels, turn, cell, self.missing, self.gaps, spaces)


def stage_id(obj: Object) -> str | None:
    """Returns the id in a screen's record. A library may be an earlier version of this file, so its name counts."""
    record = obj.get(STAGE)
    if not hasattr(record, "get") or not is_screen(obj) or has(obj, HELPER):
        return None
    source = sure(obj.override_library.reference) if obj.override_library else obj
    return f"{record['id']} in {source.library.name}" if source.library else str(record["id"])


def new_id() -> str:
    return os.urandom(8).hex()


def all_stages() -> dict[str, list[Object]]:
    """Lists each stage's screens, oldest first. Screens that share no scene, as after Full Copy, are not one stage."""
    scenes: dict[Object, set[Scene]] = defaultdict(set)
    for scene in bpy.data.scenes:
        for obj in scene.objects:
            if has(obj, STAGE):
                scenes[obj].add(scene)
    ids = {obj: key for obj in sorted(scenes, key=lambda obj: obj.session_uid) if (key := stage_id(obj))}
    stages: dict[str, list[Object]] = {}
    for obj, key in ids.items():
        while key in stages and not scenes[obj] & scenes[stages[key][0]]:
            key += "+"
            while key in ids.values():
                key += "+"
        stages.setdefault(key, []).append(obj)
    return stages


def find_stage(obj: Object) -> tuple[str, list[Object]] | None:
    """Returns the id and the screens of the stage that an object is in."""
    stages = all_stages() if has(obj, STAGE) else {}
    return next(((key, objects) for key, objects in stages.items() if obj in objects), None)


def objects_of(screens: ScreenLike | Iterable[ScreenLike]) -> list[Object]:
    """Takes a screen, its object, or a list of either."""
    each = screens if isinstance(screens, Iterable) and not isinstance(screens, str) else [screens]
    views = (screen if isinstance(screen, ScreenModel) else ScreenModel(screen) for screen in each)
    if not (objects := list(dict.fromkeys(require_object(view.object) for view in views))):
        raise CurvedScreenError(f"Expected 1 to {MAX_SCREENS} screens, not an empty list")
    return objects


def checked_newcomers(screens: ScreenLike | Iterable[ScreenLike], present: int = 0) -> list[Object]:
    objects = objects_of(screens)
    if len(objects) + present > MAX_SCREENS:
        raise CurvedScreenError(f"A stage has 1 to {MAX_SCREENS} screens, not {len(objects) + present:,}")
    in_scene = set(current().scene.objects)
    for obj in objects:
        if stage_id(require_local(obj, "stage")):
            raise CurvedScreenError(f'"{obj.name}" is in a stage already: take it out of that first')
        if is_wall(obj) and not Measures(obj).cabinet_count:
            raise CurvedScreenError(f'"{obj.name}" has no cabinets: put some back')
        if obj not in in_scene:
            raise CurvedScreenError(f'"{obj.name}" is not in this scene')
    return objects


def recorded(obj: Object) -> Member:
    """Reads a screen as of the last reconcile. Format 2 has only a number, a region, a cell and the holes."""
    record = obj[STAGE].to_dict()
    number, region = record["number"], record["region"]
    flip_u, flip_v, turn = record.get("orientation", (0, 0, 0))
    return Member(
        obj,
        number,
        record.get("picture", number),
        Rect(*record.get("given", region)),
        Rect(*region),
        tuple(record.get("pixels", region[2:])),
        Orientation(bool(flip_u), bool(flip_v), turn, _in_pairs(record.get("spaces", ()))),
        tuple(record["cell"]),
        _in_pairs(record.get("missing", ())),
        tuple(record.get("gaps", ())),
    )


def _in_pairs(values: Sequence[T]) -> tuple[tuple[T, T], ...]:
    return tuple(zip(values[::2], values[1::2], strict=True))


def shared_settings(members: list[Member]) -> dict[str, Stored]:
    """Reads the settings of the whole stage. Each screen has a copy, so that any can be deleted."""
    first = min(members, key=lambda member: member.number)
    return first.object[STAGE]["shared"].to_dict()


def record(members: list[Member], key: str, settings: Mapping[str, Stored]) -> None:
    """Writes the records that differ."""
    for member in members:
        wanted: dict[str, object] = {"id": key, "number": member.number, "picture": member.picture}
        for name in ("given", "region", "pixels", "cell", "gaps"):
            wanted[name] = list(map(int, getattr(member, name)))
        wanted["orientation"], wanted["shared"] = list(map(int, member.orientation[:3])), dict(settings)
        wanted["missing"], wanted["spaces"] = [*chain(*member.missing)], [*chain(*member.orientation.spaces)]
        obj = member.object
        if is_local(obj) and (not hasattr(obj.get(STAGE), "to_dict") or obj[STAGE].to_dict() != wanted):
            obj[STAGE] = wanted


def measured(obj: Object, *, as_seen: bool = False) -> tuple[Member, tuple[float, float] | None]:
    """Returns a screen with its own pixels at the canvas's corner, and its true size. `as_seen` keeps its gaps.

    Only a command can measure the size of a user's mesh, as that takes evaluating it.
    """
    screen = Measures(obj, read_only=True)
    surface = None if screen.is_own_mesh else screen.ideal()
    pixels = surface.resolution if surface else screen.resolution
    member = Member(obj, 0, 0, Rect(0, 0, *pixels), Rect(0, 0, *pixels), pixels, Orientation())
    if not isinstance(surface, ProfileSurface):
        return member, surface.size if surface else None
    if screen.is_wall:
        wall = as_built(surface)
        member = member._replace(cell=screen.cabinet_pixels, missing=wall.missing, gaps=wall.gaps)
    orientation = Orientation.of(surface.matrix)
    spaces = _spaces(surface, orientation) if as_seen else ()
    width, height = surface.size
    return member._replace(orientation=orientation._replace(spaces=spaces)), (width * stretch(spaces), height)


def _spaces(surface: ProfileSurface, orientation: Orientation) -> Spaces:
    """Lists a screen's gaps from the audience's left, each as wide as a whole number of its pixels."""
    across, profile = surface.resolution[0], surface.profile
    widths = np.rint(profile.gaps / profile.total_width * across) / across
    places = 1 - surface.seams[1:-1] if orientation.flip_u else surface.seams[1:-1]
    return tuple(sorted(zip(places[widths > 0].tolist(), widths[widths > 0].tolist(), strict=True)))


def remeasured(old: Member, stage: list[Member] | None = None) -> Member:
    """Returns a screen at its present size, at the corner that it was given. A newcomer needs its `stage`."""
    # In pixels for each unit of length. A packed stage has none.
    density = shared_settings(stage or [old]).get("Density", 0)
    member, true_size = measured(old.object, as_seen=bool(density))
    orientation = member.orientation._replace(quarter_turns=old.orientation.quarter_turns)
    size = old.given[2:] if density else orientation.turned(member.pixels)
    if density and true_size:
        width, height = (max(round(side * density), 1) for side in true_size)
        size = orientation.turned((width, height))
    region = Rect(*old.given[:2], *size)
    return member._replace(
        number=old.number, picture=old.picture, given=old.given, region=region, orientation=orientation
    )


def laid_out(objects: list[Object], changed: Container[Object] | None = None) -> list[Member]:
    """Works out where the screens are shown now, from left to right. With `changed`, only those are measured."""
    originals: dict[int, Member] = {}
    duplicates = []
    for old in map(recorded, objects):
        member = remeasured(old) if changed is None or old.object in changed else old
        if originals.setdefault(member.number, member) is not member:
            duplicates.append(member)
    members = _fitted(list(originals.values()))
    for duplicate in duplicates:
        members.append(in_free_place(duplicate, members))
    return sorted(_fitted(members) if duplicates else members, key=lambda member: member.region)


def in_free_place(newcomer: Member, members: list[Member]) -> Member:
    """Gives a screen the next number, and a place that no other is shown at or will come back to."""
    taken = list(dict.fromkeys(rect for member in members for rect in (member.region, member.given)))
    region = free_place(newcomer.region, taken, canvas_of(members))
    number = 1 + max(member.number for member in members)
    return newcomer.placed_at(region)._replace(number=number, picture=number)


def _fitted(members: list[Member]) -> list[Member]:
    """Shows each screen at its given corner. One that has grown into a neighbour is shown in a free place."""

    def rank(member: Member) -> tuple[bool, int]:
        has_grown = member.region.width > member.given.width or member.region.height > member.given.height
        return has_grown, member.number

    shown: list[Member] = []
    displaced: list[Member] = []
    for member in sorted(members, key=rank):
        region = member.region._replace(x=member.given.x, y=member.given.y)
        # Screens that were given the same pixels go on sharing them.
        if rank(member)[0] and any(
            region.overlaps(other.region) and not member.given.overlaps(other.given) for other in shown
        ):
            displaced.append(member._replace(region=region))
        else:
            shown.append(member._replace(region=region))
    for member in displaced:
        region = free_place(member.region, [other.region for other in shown], canvas_of(shown))
        shown.append(member._replace(region=region))
    return shown


def canvas_of(members: list[Member]) -> Size:
    """Returns the size that holds all regions, or the size that was set if that is larger."""
    (width, height), settings = bounds([member.region for member in members]), shared_settings(members)
    return max(width, settings.get("Canvas X", 0)), max(height, settings.get("Canvas Y", 0))
