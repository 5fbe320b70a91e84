"""Which screens make a stage, and where each lies. A stage has no data-block: each screen keeps a record."""

import os
from collections import defaultdict
from itertools import chain
from typing import NamedTuple

import bpy
from bpy.types import Object

from ..blender.checks import has, is_local
from ..blender.hierarchy import HELPER
from ..core.canvas import Rect, Size, bounds, free_place
from ..nodes.socket_spec import Stored
from ..screen.measures import Measures
from ..screen.model import is_screen
from ..screen.ui import STAGE


class Member(NamedTuple):
    """`number` gives it its colour. `cell` is a cabinet's pixels, or (1, 1). `missing` are its holes."""

    object: Object
    number: int
    region: Rect
    cell: Size
    missing: tuple[tuple[int, int], ...]


def stage_id(obj: Object) -> str | None:
    record = obj.get(STAGE)
    return record.get("id") if hasattr(record, "get") and is_screen(obj) and not has(obj, HELPER) else None


def new_id() -> str:
    return os.urandom(8).hex()


def all_stages() -> dict[str, list[Object]]:
    """Originals come before their duplicates. A deleted screen that something points at is in no scene."""
    stages = defaultdict(list)
    for obj in sorted((obj for obj in bpy.data.objects if has(obj, STAGE)), key=lambda obj: obj.session_uid):
        if (key := stage_id(obj)) and obj.users_scene:
            stages[key].append(obj)
    return stages


def recorded(obj: Object) -> Member:
    record = obj[STAGE]
    (across, down), holes = record["cell"], list(record.get("missing", ()))
    missing = tuple(zip(holes[::2], holes[1::2], strict=True))
    return Member(obj, record["number"], Rect(*record["region"]), (across, down), missing)


def shared(obj: Object) -> dict[str, Stored]:
    """The settings of the whole stage. Each screen has them all, so that any can be deleted."""
    settings: dict[str, Stored] = obj[STAGE]["shared"].to_dict()
    return settings


def record(member: Member, key: str, settings: dict[str, Stored]) -> None:
    entries = {"region": list(member.region), "cell": list(member.cell), "missing": [*chain(*member.missing)]}
    wanted = {"id": key, "number": member.number, **entries, "shared": settings}
    if is_local(obj := member.object) and (stage_id(obj) is None or obj[STAGE].to_dict() != wanted):
        obj[STAGE] = wanted


def measured(obj: Object, number: int, x: int, y: int) -> Member:
    screen = Measures(obj, read_only=True)
    cell, missing = (screen.cabinet_pixels, screen.missing_cabinets) if screen.is_wall else ((1, 1), [])
    return Member(obj, number, Rect(x, y, *screen.resolution), cell, tuple(missing))


def laid_out(objects: list[Object]) -> list[Member]:
    """As the screens are now, from left to right. Only one that was resized or duplicated ever moves."""
    before = {obj: recorded(obj) for obj in objects}
    now = [measured(obj, old.number, *old.region[:2]) for obj, old in before.items()]
    placed: list[Member] = []
    homeless: list[Member] = []
    for member in sorted(now, key=lambda each: each.region != before[each.object].region):
        is_free = not any(member.region.overlaps(other.region) for other in placed)
        (placed if is_free else homeless).append(member)
    for member in homeless:
        region = free_place(member.region, [each.region for each in placed], canvas_of(placed))
        placed.append(member._replace(region=region))
    numbers: set[int] = set()
    for index, member in enumerate(placed):
        if member.number in numbers:
            placed[index] = member._replace(number=1 + max(each.number for each in placed))
        numbers.add(member.number)
    return sorted(placed, key=lambda each: each.region)


def canvas_of(members: list[Member]) -> Size:
    """Round all regions, or as large as it has been set."""
    (width, height), settings = bounds([each.region for each in members]), shared(members[0].object)
    return max(width, settings.get("Canvas X", 0)), max(height, settings.get("Canvas Y", 0))
