"""Which screens make a stage, and where each lies. A stage has no data-block: each screen keeps a record."""

import os
from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import chain
from typing import NamedTuple

import bpy
from bpy.types import Object, Scene

from ..blender.checks import has, is_local
from ..blender.context import sure
from ..blender.hierarchy import HELPER
from ..core.canvas import Rect, Size, bounds, free_place
from ..nodes.socket_spec import Stored
from ..screen.measures import Measures
from ..screen.model import is_screen
from ..screen.ui import STAGE


class Member(NamedTuple):
    """A screen on the canvas.

    `given` is the region that a command gave it, and `region` is where it is shown at its present size.
    `number` chooses its colour. `cell` is a cabinet's pixels, or (1, 1). `missing` are its holes.
    """

    object: Object
    number: int
    given: Rect
    region: Rect
    cell: Size
    missing: tuple[tuple[int, int], ...]

    def placed_at(self, region: Rect) -> "Member":
        return self._replace(given=region, region=region)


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
    """Reads a screen as of the last reconcile. In format 2, the region is the one that was given."""
    record = obj[STAGE]
    (across, down), holes = record["cell"], list(record.get("missing", ()))
    missing = tuple(zip(holes[::2], holes[1::2], strict=True))
    given = Rect(*record.get("given", record["region"]))
    return Member(obj, record["number"], given, Rect(*record["region"]), (across, down), missing)


def shared_settings(members: list[Member]) -> dict[str, Stored]:
    """Reads the settings of the whole stage. Each screen has a copy, so that any can be deleted."""
    first = min(members, key=lambda member: member.number)
    settings: dict[str, Stored] = first.object[STAGE]["shared"].to_dict()
    return settings


def record(members: list[Member], key: str, settings: Mapping[str, Stored]) -> bool:
    """Writes the records that differ, and returns whether there were any."""
    is_changed = False
    for obj, number, given, region, cell, missing in members:
        places = {"given": [*given], "region": [*region], "cell": [*cell], "missing": [*chain(*missing)]}
        wanted = {"id": key, "number": number, **places, "shared": dict(settings)}
        if is_local(obj) and (stage_id(obj) is None or obj[STAGE].to_dict() != wanted):
            obj[STAGE], is_changed = wanted, True
    return is_changed


def measured(obj: Object, number: int = 0, given: Rect | None = None) -> Member:
    """Returns the screen at its present size, at the corner that it was given or else the canvas's."""
    screen = Measures(obj, read_only=True)
    cell, missing = (screen.cabinet_pixels, screen.missing_cabinets) if screen.is_wall else ((1, 1), [])
    x, y = given[:2] if given else (0, 0)
    region = Rect(x, y, *screen.resolution)
    return Member(obj, number, given or region, region, cell, tuple(missing))


def laid_out(objects: list[Object], unchanged: Container[Object] = ()) -> list[Member]:
    """Works out where the screens are shown now, from left to right. The `unchanged` aren't measured again."""
    originals: dict[int, Member] = {}
    duplicates = []
    for old in map(recorded, objects):
        member = old if old.object in unchanged else measured(old.object, old.number, old.given)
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
    return newcomer.placed_at(region)._replace(number=1 + max(member.number for member in members))


def _fitted(members: list[Member]) -> list[Member]:
    """Shows each screen at its given corner. One that has grown into a neighbour is shown in a free place."""

    def rank(member: Member) -> tuple[bool, int]:
        has_grown = member.region.width > member.given.width or member.region.height > member.given.height
        return has_grown, member.number

    shown: list[Member] = []
    displaced: list[Member] = []
    for member in sorted(members, key=rank):
        region = member.region._replace(x=member.given.x, y=member.given.y)
        if any(region.overlaps(other.region) for other in shown):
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
