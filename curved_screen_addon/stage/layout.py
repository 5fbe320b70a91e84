"""Lays screens out on a canvas: packed in rows, or as the audience sees them."""

import zlib
from collections.abc import Iterable
from itertools import chain, count, islice

import numpy as np
from bpy.types import Object

from ..add.api import Screen
from ..blender.evaluation import showing
from ..core.arrays import Array, unit
from ..core.audience import Samples, rows_as_seen, unrolled
from ..core.canvas import Rect, bounds, checked_canvas, in_rows, stretch
from ..core.errors import CurvedScreenError
from ..core.surface import uv_grid
from ..nodes.socket_spec import Stored
from ..viewer.viewer_refs import eye_of, viewer_of
from .members import Member, in_free_place, measured, remeasured


def arranged(
    objects: list[Object], layout: str, before: Iterable[Member] = ()
) -> tuple[list[Member], dict[str, Stored]]:
    """Lays screens out, and returns them with the settings that this changes.

    Those from `before` keep their numbers, and so their colours. The others count from the audience's left.
    """
    with showing(objects):
        groups = by_picture([measured(obj, as_seen=layout == "AUDIENCE")[0] for obj in objects])
        samples = list(map(samples_of, groups))
    rows = rows_as_seen(samples, shared_eye(objects))
    order = list(chain(*rows))
    groups, samples = [groups[index] for index in order], [samples[index] for index in order]
    if layout == "AUDIENCE":
        sizes = [np.multiply(first.pixels, (stretch(first.orientation.spaces), 1)) for first, *_ in groups]
        density = float(np.divide(sizes, [each.size for each in samples]).max())
        regions, turns = _at_true_size(samples, density)
    else:
        waiting, density, turns = (group[0].pixels for group in groups), 0.0, [0] * len(groups)
        regions = in_rows([list(islice(waiting, len(row))) for row in rows])
        checked_canvas(*bounds(regions))
    kept = {member.object: member.number for member in before}
    spare, members = count(max(kept.values(), default=-1) + 1), []
    for group, region, turn in zip(groups, regions, turns, strict=True):
        numbers = [kept[each.object] if each.object in kept else next(spare) for each in group]
        for number, member in zip(numbers, group, strict=True):
            member = member._replace(orientation=member.orientation._replace(quarter_turns=turn))
            members.append(member.placed_at(region)._replace(number=number, picture=numbers[0]))
    # The places are kept as they were worked out, to tell later whether screens have moved since.
    places = sorted([*region, turn] for region, turn in zip(regions, turns, strict=True))
    settings = {"Layout": layout, "Density": density, "Arranged": zlib.crc32(repr(places).encode()) // 2}
    return members, {**settings, "Canvas X": 0, "Canvas Y": 0, "By Hand": 0}


def shared_viewer(objects: list[Object]) -> Object | None:
    return next(filter(None, map(viewer_of, objects)), None)


def shared_eye(objects: list[Object]) -> Array | None:
    if not (viewer := shared_viewer(objects)):
        return None
    with showing([viewer]):
        return eye_of(viewer)


def joining(obj: Object, members: list[Member]) -> Member:
    """Gives a screen the region of the meshes whose UV layout it shares, or else a free place."""
    placed = in_free_place(remeasured(measured(obj)[0], members), members)
    first = next(group for group in by_picture([*members, placed]) if placed in group)[0]
    return placed.placed_at(first.region)._replace(picture=first.picture)


def _at_true_size(samples: list[Samples], density: float) -> tuple[list[Rect], list[int]]:
    laid = unrolled(samples)
    pixels = np.array([each[:4] for each in laid]) * density
    pixels[:, :2] -= pixels[:, :2].min(axis=0)
    regions = [Rect(*each) for each in np.maximum(np.rint(pixels), (0, 0, 1, 1)).astype(int).tolist()]
    try:
        checked_canvas(*bounds(regions))
    except CurvedScreenError as error:
        raise CurvedScreenError(f"{error}: the Packed layout leaves out the gaps") from error
    return regions, [each.turn for each in laid]


def samples_of(group: list[Member]) -> Samples:
    """Samples the screens that share one picture."""
    parts = []
    for member in group:
        screen = Screen(member.object)
        if not (surface := screen.ideal()).is_solid:
            raise CurvedScreenError(f'"{member.object.name}" is scaled to nothing')
        uv = uv_grid(17, 3) if screen.has_flat_state else surface.samples(17, 9)
        # On a joint, the cabinets on both sides count.
        shifts = np.array([(-1e-6, 0), (1e-6, 0)]) * screen.is_wall
        normals = unit(surface.normal_at(uv + shifts[0]) + surface.normal_at(uv + shifts[1]))
        # A sample on a gap is just past it, for the screen and for its picture alike.
        spaces = member.orientation.spaces
        uv = np.add(uv, (1e-7 * bool(spaces), 0))
        u, v = member.orientation.flipped_uv(uv).T
        u = (u + sum(width * (u > place) for place, width in spaces)) / stretch(spaces)
        parts.append((np.column_stack([u, v]), surface.point_at(uv), normals))
    uv, points, normals = map(np.vstack, zip(*parts, strict=True))
    return Samples(uv, points, normals, (surface.size[0] * stretch(spaces), surface.size[1]))


def by_picture(members: list[Member]) -> list[list[Member]]:
    """Groups the user's meshes that have the same pixels, and each another part of the UV square."""
    groups: list[list[Member]] = []
    used: dict[int, Array] = {}
    # Off the simple fractions, where two meshes may meet.
    uv = (uv_grid(96, 96) * 95 + 0.437) / 96
    for member in members:
        screen = Screen(member.object)
        if not screen.is_own_mesh:
            groups.append([member])
            continue
        covered = screen.surface().covers(uv)
        free = (index for index, taken in used.items() if not (taken & covered).any())
        index = next((each for each in free if groups[each][0].pixels == member.pixels), len(groups))
        if index == len(groups):
            groups.append([])
        groups[index].append(member)
        used[index] = used.get(index, False) | covered
    return groups
