"""The settings of a screen of any kind, and the surface that they describe."""

import builtins
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
from bpy.types import Mesh, Object

from ..blender.checks import require_object
from ..blender.context import current, metres_per_unit
from ..blender.evaluation import showing
from ..blender.handlers import cache_of
from ..blender.meshes import items_of, mesh_of, read, vectors
from ..core.arrays import Array, Value
from ..core.bend import curvature
from ..core.conversions import arc_angle, parse_rating
from ..core.errors import CurvedScreenError, checked_number
from ..core.profile import Profile
from ..core.profile_surface import ProfileSurface
from ..core.segments import LARGEST_JOINT, SECTION_KEYS, joint_angle, joint_curvature
from ..core.surface import Surface
from ..nodes.modifier import Inputs
from ..nodes.setting import Setting, View, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import Store
from .base_mesh import applied_transform
from .groups.inputs import LARGEST_RADIUS, MOST_CABINETS
from .groups.profile import JOINT, SECTION
from .groups.screen_mesh import FORMAT, UV_MAP
from .groups.sheet import sheet_source
from .groups.wall import WALL
from .kinds import DOME_KIND, KINDS, SMOOTH_KIND, WALL_KIND, Kind, Values, kind_of
from .mesh_surface import MeshSurface, triangles_of
from .table import Rows, read_table, write_table

T = TypeVar("T")
# Modifiers that leave the display where it is.
_HARMLESS = {"PARTICLE_SYSTEM", "COLLISION", "WEIGHTED_NORMAL", "TRIANGULATE", "EDGE_SPLIT", "DYNAMIC_PAINT"}


class DrawnSurfaces(dict[int, Surface]):
    """Surfaces by session UID, until the object changes. Panels would read a large mesh at each redraw."""


def is_screen(obj: Object | None) -> bool:
    """Walls, domes and meshes that have been made screens are screens too."""
    return kind_of(obj) is not None


def is_wall(obj: Object | None) -> bool:
    return kind_of(obj) is WALL_KIND


def as_radius(value: object) -> float:
    """A length, or a data sheet's rating such as "1000R"."""
    return (
        parse_rating(value) / metres_per_unit() if isinstance(value, str) else checked_number("Radius", value)
    )


def radius_of(k: Value) -> float:
    return float(1 / k) if np.abs(k) * LARGEST_RADIUS > 1 else 0.0


def socket_specs(*names: str) -> list[SocketSpec]:
    known = {
        socket_spec.name: socket_spec for kind in reversed(KINDS.values()) for socket_spec in kind.spec.inputs
    }
    return [known[name] for name in names]


class ScreenInputs(Inputs):
    def check(self, values: Mapping[str, Stored]) -> None:
        if self.spec is WALL and any(name in ("Columns", "Rows") or "Width" in name for name in values):
            require_few_cabinets({**self.clamped(), **values}, read_table(self))


def require_few_cabinets(values: Values, table: Rows) -> None:
    widths = [
        values["Left Width"],
        values["Right Width"],
        *(row[0] for key, row in table.items() if key[0] == SECTION),
    ]
    columns = values["Columns"] + sum(round(width / values["Cabinet Width"]) for width in widths)
    if columns * values["Rows"] > MOST_CABINETS:
        raise CurvedScreenError(
            f"A wall has at most {MOST_CABINETS:,} cabinets, not {columns * values['Rows']:,}"
        )


class _ByKind(Setting[T]):
    """Stored, unless the screen's kind has another setting in its place, named as in `_wall_radius`."""

    def _instead(self, view: View) -> Setting[T] | None:
        assert isinstance(view, ScreenModel)
        return getattr(type(view), f"_{view.kind.lower()}_{self.name}", None)

    def is_stored(self, view: View) -> bool:
        return not self._instead(view)

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        return (self._instead(view) or super()).keyed(view)

    def read(self, view: View) -> T:
        return (self._instead(view) or super()).read(view)

    def write(self, view: View, value: Stored) -> None:
        (self._instead(view) or super()).write(view, value)


class _JointAngle(Setting[float]):
    def write(self, view: View, value: Stored) -> None:
        assert isinstance(view, ScreenModel)
        super().write(view, value)
        view.even_out(0)


class ScreenModel(View):
    """Holds nothing but the object: every value is read from its modifier when it is asked for.

    With `is_drawn`, for panels, gizmos and overlays, nothing evaluates the scene.
    """

    inputs: ScreenInputs
    kind_info: Kind
    read_only: bool

    width = _ByKind[float](*socket_specs("Width"))
    height = _ByKind[float](*socket_specs("Height"))
    radius = _ByKind[float](*socket_specs("Radius"), parse=as_radius)
    resolution = _ByKind[tuple[int, int]](*socket_specs("Resolution X", "Resolution Y"), label="Pixels")
    amount = Setting[float](*socket_specs("Amount"))
    radius_vertical = Setting[float](*socket_specs("Vertical Radius"))
    thickness = Setting[float](*socket_specs("Thickness"))
    corner_radius = Setting[float](*socket_specs("Corner Radius"))
    segments = Setting[int](*socket_specs("Segments"))
    keep_radius = Setting[bool](*socket_specs("Keep Radius"))
    columns = Setting[int](*socket_specs("Columns"))
    rows = Setting[int](*socket_specs("Rows"))
    joint_angle = _JointAngle(*socket_specs("Joint Angle"))
    joint_step = Setting[float](*socket_specs("Joint Step"))
    standing = Setting[bool](*socket_specs("Standing"))
    cabinet_size = Setting[tuple[float, float]](
        *socket_specs("Cabinet Width", "Cabinet Height"), label="Cabinet Size"
    )
    cabinet_pixels = Setting[tuple[int, int]](
        *socket_specs("Cabinet Pixels X", "Cabinet Pixels Y"), label="Cabinet Pixels"
    )
    joint_limits = Setting[tuple[float, float]](
        *socket_specs("Concave Limit", "Convex Limit"), label="Joint Limits"
    )
    cabinet_model = Setting[str](*socket_specs("Cabinet Model"))
    cabinet_weight = Setting[float](*socket_specs("Cabinet Weight"))
    cabinet_power = Setting[tuple[float, float]](
        *socket_specs("Largest Power", "Typical Power"), label="Cabinet Power"
    )
    diameter = Setting[float](*socket_specs("Diameter"))
    aperture = Setting[float](*socket_specs("Aperture"))
    tilt = Setting[float](*socket_specs("Tilt"))
    master_size = Setting[int](*socket_specs("Resolution"), label="Pixels")

    def __init__(self, obj: Object | None, read_only: bool = False) -> None:
        obj = require_object(obj)
        if not (kind := kind_of(obj)):
            raise CurvedScreenError(f'"{obj.name}" is not a curved screen or an LED wall')
        self.kind_info, self.inputs, self.read_only = kind, ScreenInputs(obj, kind.spec), read_only

    def __eq__(self, other: builtins.object) -> bool:
        return isinstance(other, ScreenModel) and other.object == self.object

    def __hash__(self) -> int:
        return hash(self.object)

    @property
    def object(self) -> Object:
        return self.inputs.object

    @property
    def kind(self) -> str:
        """SCREEN, WALL, DOME or MESH."""
        return self.kind_info.name

    @property
    def is_wall(self) -> bool:
        return self.kind_info is WALL_KIND

    @property
    def is_smooth(self) -> bool:
        return self.kind_info is SMOOTH_KIND

    @property
    def is_dome(self) -> bool:
        return self.kind_info is DOME_KIND

    @property
    def is_own_mesh(self) -> bool:
        """Whether the display is a mesh of the user's own."""
        return not self.kind_info.surface

    @property
    def noun(self) -> str:
        """What a message calls this kind of screen."""
        return self.kind_info.label.lower()

    @property
    def has_flat_state(self) -> bool:
        """Whether it has an Amount, and a profile."""
        return "Amount" in self.inputs.socket_specs

    @computed(*socket_specs("Width"), keys="columns")
    def _wall_width(self) -> float:
        return self.columns * self.cabinet_size[0]

    @_wall_width.setter
    def _set_wall_width(self, width: float) -> None:
        self.columns = max(1, round(width / self.cabinet_size[0]))

    @computed(*socket_specs("Height"), keys="rows")
    def _wall_height(self) -> float:
        return self.rows * self.cabinet_size[1]

    @_wall_height.setter
    def _set_wall_height(self, height: float) -> None:
        self.rows = max(1, round(height / self.cabinet_size[1]))

    @computed(*socket_specs("Radius"), keys="joint_angle")
    def _wall_radius(self) -> float:
        profile = self.profile_at_rest()
        return radius_of(joint_curvature(arc_angle(profile) / self.columns, profile.cabinet))

    @_wall_radius.setter
    def _set_wall_radius(self, radius: float) -> None:
        self.joint_angle = self.joint_for(radius)

    @computed(*socket_specs("Resolution X"), keys="cabinet_pixels")
    def _wall_resolution(self) -> tuple[int, int]:
        return self._described(np.identity(4)).resolution

    @_wall_resolution.setter
    def _set_wall_resolution(self, _: tuple[int, int]) -> None:
        raise CurvedScreenError("A wall's resolution follows from its cabinets: set cabinet_pixels")

    @computed(*socket_specs("Resolution X"), keys="master_size")
    def _dome_resolution(self) -> tuple[int, int]:
        return self.master_size, self.master_size

    @_dome_resolution.setter
    def _set_dome_resolution(self, pixels: tuple[int, int]) -> None:
        if pixels[0] != pixels[1]:
            raise CurvedScreenError("A dome master is square, and can't be {} × {}".format(*pixels))
        self.master_size = pixels[0]

    def joint_for(self, radius: float) -> float:
        """The angle between a wall's cabinets on this circle."""
        tightest = radius_of(joint_curvature(LARGEST_JOINT, self.cabinet_size[0]))
        if 0 < abs(radius) < tightest * (1 - 1e-6):
            raise CurvedScreenError(f"Cabinets of this width need a radius of at least {tightest:.5g}")
        return float(joint_angle(curvature(radius), self.cabinet_size[0]))

    def even_out(self, section: int) -> None:
        """Forget its single joints."""
        table = read_table(self.inputs)
        kept = {
            key: row for key, row in table.items() if (key[0], key[1] // SECTION_KEYS) != (JOINT, section)
        }
        if kept != table:
            write_table(self.inputs, kept)

    def surface(self) -> Surface:
        """The display as it stands, also while it is hidden, and after any modifiers of the user's own."""
        with self._evaluated() as shown:
            if not (self.read_only and is_mesh_shaped(shown)):
                return shown_surface(shown)
            drawn, uid = cache_of(DrawnSurfaces), self.object.session_uid
            if uid not in drawn:
                drawn[uid] = shown_surface(shown)
            return drawn[uid]

    def ideal(self, **instead: float) -> Surface:
        """The display that the settings describe, with some of those replaced."""
        if not self.kind_info.surface:
            return self.surface()
        with self._evaluated() as shown:
            return ScreenModel(shown)._described(_matrix(shown), **instead)

    def profile_surface(self, **instead: float) -> ProfileSurface:
        self.inputs.socket_spec("Amount")
        surface = self.ideal(**instead)
        assert isinstance(surface, ProfileSurface)
        return surface

    plan = profile_surface

    def profile_at_rest(self) -> Profile:
        """Before scale, and at full Amount."""
        self.inputs.socket_spec("Amount")
        surface = self._described(np.identity(4), Amount=1.0)
        assert isinstance(surface, ProfileSurface)
        return surface.profile

    def _described(self, matrix: Array, **instead: float) -> Surface:
        assert self.kind_info.surface
        table = read_table(self.inputs) if self.has_flat_state else {}
        return self.kind_info.surface({**self.inputs.clamped(), **instead}, table, matrix)

    @contextmanager
    def _evaluated(self) -> Iterator[Object]:
        obj = require_object(self.object)
        if obj.is_evaluated:
            yield obj
        elif self.read_only:
            depsgraph = current().view_layer.depsgraph
            yield obj.evaluated_get(depsgraph) if depsgraph and is_mesh_shaped(obj) else obj
        else:
            with showing([obj]) as depsgraph:
                yield obj.evaluated_get(depsgraph)


def _matrix(shown: Object) -> Array:
    return np.array(shown.matrix_world) @ applied_transform(mesh_of(shown.original or shown))


def is_mesh_shaped(obj: Object) -> bool:
    """Whether only the evaluated mesh tells where the display is."""
    screen = ScreenModel(obj)
    later = obj.modifiers.values()[obj.modifiers.find(screen.inputs.modifier.name) + 1 :]
    return not screen.kind_info.surface or any(
        each.show_viewport and each.type not in _HARMLESS for each in later
    )


def shown_surface(shown: Object) -> Surface:
    """Of an evaluated screen."""
    screen = ScreenModel(shown)
    if not is_mesh_shaped(shown):
        return screen._described(_matrix(shown))
    mesh = shown.to_mesh()
    assert mesh
    triangles = triangles_of(mesh, display_faces(mesh, shown.original or shown))
    shown.to_mesh_clear()
    return MeshSurface(triangles, np.array(shown.matrix_world), screen.resolution)


def own_faces(mesh: Mesh) -> Array:
    """Which faces are the screen's, and not of something that the user has joined to it."""
    starts = read(mesh.polygons, "loop_start", dtype=np.int32)
    vertices = read(mesh.loops, "vertex_index", dtype=np.int32)[starts]
    return vectors(items_of(mesh, FORMAT), "vector")[vertices, 1] > 0.5


def display_faces(mesh: Mesh, screen: Object) -> Array:
    """Which faces of the screen's evaluated or plain mesh show the picture.

    Materials can't tell, for both slots may hold the same. The back's UVs run the other way round.
    """
    if UV_MAP not in mesh.uv_layers or FORMAT not in mesh.attributes:
        return np.zeros(len(mesh.polygons), bool)
    starts = read(mesh.polygons, "loop_start", dtype=np.int32)
    is_ours = own_faces(mesh)
    if not ScreenModel(screen).kind_info.surface or not len(starts):
        return is_ours
    uv = read(mesh.uv_layers[UV_MAP].uv, "vector", 2).astype(float)
    following = np.arange(len(uv)) + 1
    following[np.roll(starts, -1) - 1] = starts
    areas = np.add.reduceat(uv[:, 0] * uv[following, 1] - uv[:, 1] * uv[following, 0], starts)
    areas *= np.sign(np.linalg.det(applied_transform(mesh_of(screen))))
    return is_ours & (areas > abs(areas).max() * 1e-5)


def link_to(screen: Object) -> dict[str, Object | None]:
    """The inputs of a modifier that reads the screen's shape."""
    model = ScreenModel(screen)
    return {"Screen": screen, "Table": model.inputs["Table"] if model.has_flat_state else None}


def sheet_values(screen: ScreenModel) -> dict[str, object]:
    """The inputs of a modifier that lays the display flat."""
    obj, (columns, rows) = screen.object, screen.resolution
    side = np.linalg.det(applied_transform(mesh_of(obj))) if screen.kind_info.surface else 0
    source = sheet_source(screen.kind_info is DOME_KIND, is_mesh_shaped(obj), side)
    return {**link_to(obj), "Columns": columns, "Rows": rows, "Source": source}
