"""Lays screens out on a canvas: packed in rows, or as the audience sees them."""

import zlib
from itertools import chain, islice

import numpy as np
from bpy.types import Object

from ..add.api import Screen
from ..blender.evaluation import showing
from ..core.arrays import Array
from ..core.audience import Samples, rows_as_seen, unrolled
from ..core.canvas import Rect, bounds, checked_canvas, in_rows
from ..core.errors import CurvedScreenError
from ..core.surface import spread, unit
from ..nodes.socket_spec import Stored
from ..viewer.viewer_refs import eye_of
from .members import Member, in_free_place, measured


def arranged(objects: list[Object], layout: str) -> tuple[list[Member], dict[str, Stored]]:
    """Lays screens out, and numbers them from the audience's left. Also returns the stage's settings."""
    viewer = next(filter(None, (Screen(obj).viewer for obj in objects)), None)
    with showing([*objects, *filter(None, [viewer])]):
        groups = by_picture(list(map(measured, objects)))
        samples = list(map(samples_of, groups))
        rows = rows_as_seen(samples, eye_of(viewer) if viewer else None)
    order = list(chain(*rows))
    groups, samples = [groups[index] for index in order], [samples[index] for index in order]
    sizes = [group[0].pixels for group in groups]
    if layout == "AUDIENCE":
        density = float(np.divide(sizes, [each.size for each in samples]).max())
        regions, turns = _at_true_size(samples, density)
    else:
        waiting, density, turns = iter(sizes), 0.0, [0] * len(sizes)
        regions = in_rows([list(islice(waiting, len(row))) for row in rows])
        checked_canvas(*bounds(regions))
    members: list[Member] = []
    for group, region, turn in zip(groups, regions, turns, strict=True):
        first = len(members)
        for number, member in enumerate(group, first):
            orientation = member.orientation._replace(quarter_turns=turn)
            members.append(
                member.placed_at(region)._replace(number=number, picture=first, orientation=orientation)
            )
    # The places are kept as they were worked out, to tell later whether screens have moved since.
    places = sorted([*region, turn] for region, turn in zip(regions, turns, strict=True))
    return members, {"Layout": layout, "Density": density, "Arranged": zlib.crc32(repr(places).encode()) // 2}


def joining(newcomer: Member, members: list[Member]) -> Member:
    """Gives a screen the region of the meshes whose UV layout it shares, or else a free place."""
    placed = in_free_place(newcomer, members)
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
        uv = spread(17, 3) if screen.has_flat_state else surface.samples(17, 9)
        # On a joint, the cabinets on both sides count.
        shifts = np.array([(-1e-6, 0), (1e-6, 0)]) * screen.is_wall
        normals = unit(surface.normal_at(uv + shifts[0]) + surface.normal_at(uv + shifts[1]))
        parts.append((member.orientation.flipped_uv(uv), surface.point_at(uv), normals))
    uv, points, normals = map(np.vstack, zip(*parts, strict=True))
    return Samples(uv, points, normals, surface.size)


def by_picture(members: list[Member]) -> list[list[Member]]:
    """Groups the user's meshes that have the same pixels, and each another part of the UV square."""
    groups: list[list[Member]] = []
    used: dict[int, Array] = {}
    # Off the simple fractions, where two meshes may meet.
    uv = (spread(96, 96) * 95 + 0.437) / 96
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
