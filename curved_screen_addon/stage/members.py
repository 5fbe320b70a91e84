"""Which screens make a stage, and where each lies. A stage has no data-block: each screen keeps a record."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import chain
from typing import NamedTuple, cast

import bpy
from bpy.types import Object, Scene

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.hierarchy import HELPER
from ..core.canvas import Orientation, Rect, Size, bounds, free_place
from ..core.patch import Feed, as_built
from ..core.profile_surface import ProfileSurface
from ..nodes.socket_spec import Stored
from ..screen.measures import Measures
from ..screen.model import is_screen, is_wall
from ..screen.ui import STAGE


class Member(NamedTuple):
    """A screen on the canvas.

    `given` is the region that a command gave it, and `region` is where it is shown at its present size.
    `scale` is the object's when it was measured. The rest are those of its `Feed`.
    """

    object: Object
    number: int
    picture: int
    given: Rect
    region: Rect
    pixels: Size
    orientation: Orientation
    scale: tuple[float, ...]
    cell: Size = (1, 1)
    missing: tuple[tuple[int, int], ...] = ()
    gaps: tuple[int, ...] = ()

    def placed_at(self, region: Rect) -> "Member":
        return self._replace(given=region, region=region)

    @property
    def feed(self) -> Feed:
        cell, turn = self.cell if is_wall(self.object) else None, self.orientation.quarter_turns
        return Feed(
            self.object.name, self.picture, self.region, self.pixels, turn, cell, self.missing, self.gaps
        )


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


def recorded(obj: Object) -> Member:
    """Reads a screen as of the last reconcile. Format 2 has only a number, a region, a cell and the holes."""
    record = obj[STAGE].to_dict()
    number, region, holes = record["number"], record["region"], record.get("missing", ())
    flip_u, flip_v, turn = record.get("orientation", (0, 0, 0))
    return Member(
        obj,
        number,
        record.get("picture", number),
        Rect(*record.get("given", region)),
        Rect(*region),
        tuple(record.get("pixels", region[2:])),
        Orientation(bool(flip_u), bool(flip_v), turn),
        tuple(record.get("scale", ())),
        tuple(record["cell"]),
        tuple(zip(holes[::2], holes[1::2], strict=True)),
        tuple(record.get("gaps", ())),
    )


def shared_settings(members: list[Member]) -> dict[str, Stored]:
    """Reads the settings of the whole stage. Each screen has a copy, so that any can be deleted."""
    first = min(members, key=lambda member: member.number)
    settings: dict[str, Stored] = first.object[STAGE]["shared"].to_dict()
    return settings


def record(members: list[Member], key: str, settings: Mapping[str, Stored]) -> bool:
    """Writes the records that differ, and returns whether there were any."""
    is_changed = False
    for member in members:
        wanted: dict[str, object] = {"id": key, "number": member.number, "picture": member.picture}
        for name in ("given", "region", "pixels", "orientation", "cell", "gaps"):
            wanted[name] = list(map(int, getattr(member, name)))
        wanted |= {"missing": [*chain(*member.missing)], "scale": [*member.scale], "shared": dict(settings)}
        obj = member.object
        if is_local(obj) and (not hasattr(obj.get(STAGE), "to_dict") or obj[STAGE].to_dict() != wanted):
            obj[STAGE], is_changed = wanted, True
    return is_changed


def scale_of(obj: Object) -> tuple[float, ...]:
    return tuple(round(each, 5) for each in obj.matrix_world.to_scale()[:])


def measured(obj: Object, old: Member | None = None, density: float = 0) -> Member:
    """Returns the screen at its present size, at the corner that it was given or else the canvas's.

    With a `density`, in pixels for each unit of length, its region has its true size.
    """
    screen = Measures(obj, read_only=True)
    surface = None if screen.is_own_mesh else screen.ideal()
    pixels = surface.resolution if surface else screen.resolution
    orientation = Orientation.of(surface.matrix) if surface and screen.has_flat_state else Orientation()
    whole = Rect(0, 0, *pixels)
    member = Member(obj, 0, 0, whole, whole, pixels, orientation, scale_of(obj))
    if screen.is_wall:
        wall = as_built(cast(ProfileSurface, surface))
        member = member._replace(cell=screen.cabinet_pixels, missing=wall.missing, gaps=wall.gaps)
    if not old:
        return member
    orientation = orientation._replace(quarter_turns=old.orientation.quarter_turns)
    size = pixels
    if density:
        # Only a command can measure a user's mesh, as that takes evaluating it.
        size = orientation.turned(old.given[2:])
        if surface:
            size = max(round(surface.size[0] * density), 1), max(round(surface.size[1] * density), 1)
    region = Rect(*old.given[:2], *orientation.turned(size))
    return member._replace(
        number=old.number, picture=old.picture, given=old.given, region=region, orientation=orientation
    )


def laid_out(objects: list[Object], unchanged: Container[Object] = ()) -> list[Member]:
    """Works out where the screens are shown now, from left to right. The `unchanged` aren't measured again."""
    originals: dict[int, Member] = {}
    duplicates, olds = [], list(map(recorded, objects))
    density = shared_settings(olds).get("Density", 0)
    for old in olds:
        member = old if old.object in unchanged else measured(old.object, old, density)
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
