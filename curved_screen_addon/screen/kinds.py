"""The table of the kinds of screen: each one's node group, and the surface that its settings describe."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import NodesModifier, Object

from ..core.arrays import Array
from ..core.dome import DomeSurface
from ..core.profile import Profile
from ..core.profile_surface import ProfileSurface
from ..core.segments import Section, fitting_corner
from ..core.surface import Surface
from ..nodes.socket_spec import Stored
from ..nodes.tree import KIND, TreeSpec
from .groups.dome import DOME
from .groups.frame import LEAST_SCALE
from .groups.inputs import ScreenFigures, screen_figures, shown_rows, wall_figures
from .groups.profile import JOINT, MISSING, SECTION
from .groups.screen_mesh import OWN_MESH
from .groups.smooth import SCREEN
from .groups.wall import WALL
from .table import Rows

Values = Mapping[str, Stored]


class Kind(NamedTuple):
    """One kind of screen.

    `surface` takes the settings, the table and the matrix to the world. Without it, the mesh is the surface.
    `rows` are the settings in the first panel, `details` the rare ones, and `lengths` the inputs
    that Apply Scale changes, by axis.
    """

    name: str
    label: str
    spec: TreeSpec
    surface: Callable[[Values, Rows, Array], Surface] | None
    rows: tuple[tuple[str, ...], ...]
    lengths: tuple[tuple[str, ...], ...] = ((), (), ())
    details: tuple[str, ...] = ()
    presets: str = ""


def _scale(values: Values, matrix: Array) -> Array:
    return np.linalg.norm(matrix[:3, :3], axis=0).clip(LEAST_SCALE) if values["Keep Radius"] else np.ones(3)


def _profile(figures: ScreenFigures, table: Rows) -> Profile:
    further = {number: row for (kind, number, _), row in table.items() if kind == SECTION}
    scaled = np.array(figures.scaling.section(*np.reshape(list(further.values()), (-1, 4)).T)).T
    numbered = dict(zip(further, map(Section._make, scaled.tolist()), strict=True))
    numbered |= {-1: figures.left, 0: Section(figures.width, figures.k), 1: figures.right}
    numbers = sorted(number for number, section in numbered.items() if section.width > 0)
    sections = tuple(Section(*map(float, numbered[number])) for number in numbers)
    return Profile(sections, tuple(numbers), float(figures.height), float(figures.k_vertical))


def _smooth_surface(values: Values, table: Rows, matrix: Array) -> Surface:
    scale = _scale(values, matrix)
    figures = screen_figures(values.__getitem__, scale[0], scale[2])
    profile = _profile(figures, table)
    first, last = profile.sections[0].width, profile.sections[-1].width
    corner = fitting_corner(figures.corner, profile.height, first, last)
    resolution = values["Resolution X"], values["Resolution Y"]
    return ProfileSurface(matrix / [*scale, 1], resolution, replace(profile, corner=float(corner)))


def _wall_surface(values: Values, table: Rows, matrix: Array) -> Surface:
    scale = _scale(values, matrix)
    figures = wall_figures(values.__getitem__, scale[0], scale[2])
    profile = _profile(figures, table)
    columns = round(profile.total_width / float(figures.cabinet))
    rows = max(int(shown_rows(values["Rows"], columns)), 1)
    joints = {column: row[0] for (kind, column, _), row in table.items() if kind == JOINT}
    angles = np.asarray(figures.scaling.joint(np.array(list(joints.values())))).tolist()
    profile = replace(
        profile,
        height=float(rows * values["Cabinet Height"] * scale[2]),
        cabinet=float(figures.cabinet),
        rows=rows,
        joints=tuple(zip(joints, angles, strict=True)),
        missing=tuple((column, row) for kind, column, row in table if kind == MISSING),
    )
    matrix = matrix / [*scale, 1]
    matrix[:, 3] += matrix[:, 2] * profile.height / 2 * values["Standing"]
    resolution = columns * values["Cabinet Pixels X"], rows * values["Cabinet Pixels Y"]
    return ProfileSurface(matrix, resolution, profile)


def _dome_surface(values: Values, table: Rows, matrix: Array) -> Surface:
    resolution = values["Resolution"], values["Resolution"]
    return DomeSurface(matrix, resolution, values["Diameter"] / 2, values["Aperture"], values["Tilt"])


_WINGS = ("Left Width", "Left Gap", "Right Width", "Right Gap")
SMOOTH_KIND = Kind(
    "SCREEN", "Screen", SCREEN, _smooth_surface, (("width", "height"), ("arc_angle", "radius", "amount")),
    (("Width", *_WINGS), ("Thickness",), ("Height",)),
    ("radius_vertical", "thickness", "segments", "corner_radius", "bezel", "chin"), "curved_screen/monitor",
)  # fmt: skip
WALL_KIND = Kind(
    "WALL", "LED Wall", WALL, _wall_surface,
    (("columns", "rows"), ("arc_angle", "joint_angle", "amount"), ("standing",)),
    (("Cabinet Width", "Section Cabinet", *_WINGS), ("Thickness",), ("Cabinet Height",)),
    presets="curved_screen/cabinet",
)  # fmt: skip
DOME_KIND = Kind(
    "DOME", "Dome", DOME, _dome_surface, (("diameter", "aperture", "tilt"), ("master_size",)),
    (("Diameter",), (), ()), ("segments",),
)  # fmt: skip
MESH_KIND = Kind("MESH", "Mesh Screen", OWN_MESH, None, (("resolution",),))
KINDS = {kind.spec.name: kind for kind in (SMOOTH_KIND, WALL_KIND, DOME_KIND, MESH_KIND)}


def kind_of(obj: Object | None) -> Kind | None:
    if not isinstance(obj, Object) or obj.type != "MESH":
        return None
    for modifier in obj.modifiers:
        tree = modifier.node_group if isinstance(modifier, NodesModifier) else None
        if tree and (kind := KINDS.get(tree.get(KIND))):
            return kind
    return None
