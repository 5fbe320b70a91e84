"""The settings of a screen of any kind, and the surface that they describe."""

import builtins
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
from bpy.types import Mesh, Object

from ..core.arrays import Array, Value
from ..core.bend import curvature
from ..core.curve_views import arc_angle, parse_rating
from ..core.errors import CurvedScreenError, checked_number
from ..core.plan import Shape
from ..core.plan_surface import PlanSurface
from ..core.shape import LARGEST_JOINT, SECTION_KEYS, joint_angle, joint_curvature
from ..core.surface import Surface
from ..host.checks import require_object
from ..host.context import current
from ..host.evaluation import showing
from ..host.meshes import items_of, mesh_of, read, vectors
from ..host.scene import metres_per_unit
from ..nodes.modifier import Inputs
from ..nodes.port import Port, Stored
from ..nodes.setting import Setting, View, computed
from ..nodes.store import Store
from .cage import applied_transform
from .groups.plan import JOINT, SECTION
from .groups.ports import LARGEST_RADIUS, MOST_CABINETS
from .groups.screen_mesh import FORMAT, UV_MAP
from .groups.sheet import sheet_source
from .groups.wall import WALL
from .kinds import DOME_KIND, KINDS, WALL_KIND, Kind, Values, kind_of
from .mesh_surface import MeshSurface, triangles_of
from .table import Rows, read_table, write_table

T = TypeVar("T")
# Modifiers that leave the display where it is.
_HARMLESS = {"PARTICLE_SYSTEM", "COLLISION", "WEIGHTED_NORMAL", "TRIANGULATE", "EDGE_SPLIT", "DYNAMIC_PAINT"}
# By session UID, until the object changes: panels would read a large mesh anew at each redraw.
DRAWN_MESHES: dict[int, Surface] = {}


def is_screen(obj: Object | None) -> bool:
    """Walls, domes and meshes that have been made screens are screens too."""
    return kind_of(obj) is not None


def as_radius(value: object) -> float:
    """A length, or a data sheet's rating such as "1000R"."""
    return (
        parse_rating(value) / metres_per_unit() if isinstance(value, str) else checked_number("Radius", value)
    )


def radius_of(k: Value) -> float:
    return float(1 / k) if np.abs(k) * LARGEST_RADIUS > 1 else 0.0


def ports(*names: str) -> list[Port]:
    known = {port.name: port for kind in reversed(KINDS.values()) for port in kind.spec.inputs}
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
    row: Kind
    is_drawn: bool

    width = _ByKind[float](*ports("Width"))
    height = _ByKind[float](*ports("Height"))
    radius = _ByKind[float](*ports("Radius"), parse=as_radius)
    resolution = _ByKind[tuple[int, int]](*ports("Resolution X", "Resolution Y"), label="Pixels")
    amount = Setting[float](*ports("Amount"))
    radius_vertical = Setting[float](*ports("Vertical Radius"))
    thickness = Setting[float](*ports("Thickness"))
    corner_radius = Setting[float](*ports("Corner Radius"))
    segments = Setting[int](*ports("Segments"))
    keep_radius = Setting[bool](*ports("Keep Radius"))
    columns = Setting[int](*ports("Columns"))
    rows = Setting[int](*ports("Rows"))
    joint_angle = _JointAngle(*ports("Joint Angle"))
    joint_step = Setting[float](*ports("Joint Step"))
    standing = Setting[bool](*ports("Standing"))
    cabinet_size = Setting[tuple[float, float]](
        *ports("Cabinet Width", "Cabinet Height"), label="Cabinet Size"
    )
    cabinet_pixels = Setting[tuple[int, int]](
        *ports("Cabinet Pixels X", "Cabinet Pixels Y"), label="Cabinet Pixels"
    )
    joint_limits = Setting[tuple[float, float]](*ports("Concave Limit", "Convex Limit"), label="Joint Limits")
    cabinet_model = Setting[str](*ports("Cabinet Model"))
    cabinet_weight = Setting[float](*ports("Cabinet Weight"))
    cabinet_power = Setting[tuple[float, float]](
        *ports("Largest Power", "Typical Power"), label="Cabinet Power"
    )
    diameter = Setting[float](*ports("Diameter"))
    aperture = Setting[float](*ports("Aperture"))
    tilt = Setting[float](*ports("Tilt"))
    master_size = Setting[int](*ports("Resolution"), label="Pixels")

    def __init__(self, obj: Object | None, is_drawn: bool = False) -> None:
        obj = require_object(obj)
        if not (kind := kind_of(obj)):
            raise CurvedScreenError(f'"{obj.name}" is not a curved screen or an LED wall')
        self.row, self.inputs, self.is_drawn = kind, ScreenInputs(obj, kind.spec), is_drawn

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
        return self.row.name

    @property
    def is_wall(self) -> bool:
        return self.row is WALL_KIND

    @property
    def has_flat_state(self) -> bool:
        """Whether it has an Amount, and a plan."""
        return "Amount" in self.inputs.ports

    @computed(*ports("Width"), keys="columns")
    def _wall_width(self) -> float:
        return self.columns * self.cabinet_size[0]

    @_wall_width.setter
    def _set_wall_width(self, width: float) -> None:
        self.columns = max(1, round(width / self.cabinet_size[0]))

    @computed(*ports("Height"), keys="rows")
    def _wall_height(self) -> float:
        return self.rows * self.cabinet_size[1]

    @_wall_height.setter
    def _set_wall_height(self, height: float) -> None:
        self.rows = max(1, round(height / self.cabinet_size[1]))

    @computed(*ports("Radius"), keys="joint_angle")
    def _wall_radius(self) -> float:
        shape = self.plan_at_rest()
        return radius_of(joint_curvature(arc_angle(shape) / self.columns, shape.cabinet))

    @_wall_radius.setter
    def _set_wall_radius(self, radius: float) -> None:
        self.joint_angle = self.joint_for(radius)

    @computed(*ports("Resolution X"), keys="cabinet_pixels")
    def _wall_resolution(self) -> tuple[int, int]:
        return self._described(np.identity(4)).resolution

    @_wall_resolution.setter
    def _set_wall_resolution(self, _: tuple[int, int]) -> None:
        raise CurvedScreenError("A wall's resolution follows from its cabinets: set cabinet_pixels")

    @computed(*ports("Resolution X"), keys="master_size")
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
            if not (self.is_drawn and is_mesh_shaped(shown)):
                return shown_surface(shown)
            if (uid := self.object.session_uid) not in DRAWN_MESHES:
                DRAWN_MESHES[uid] = shown_surface(shown)
            return DRAWN_MESHES[uid]

    def ideal(self, **instead: float) -> Surface:
        """The display that the settings describe, with some of those replaced."""
        if not self.row.surface:
            return self.surface()
        with self._evaluated() as shown:
            return ScreenModel(shown)._described(_matrix(shown), **instead)

    def plan(self, **instead: float) -> PlanSurface:
        self.inputs.port("Amount")
        surface = self.ideal(**instead)
        assert isinstance(surface, PlanSurface)
        return surface

    def plan_at_rest(self) -> Shape:
        """Before scale, and at full Amount."""
        self.inputs.port("Amount")
        surface = self._described(np.identity(4), Amount=1.0)
        assert isinstance(surface, PlanSurface)
        return surface.shape

    def _described(self, matrix: Array, **instead: float) -> Surface:
        assert self.row.surface
        table = read_table(self.inputs) if self.has_flat_state else {}
        return self.row.surface({**self.inputs.clamped(), **instead}, table, matrix)

    @contextmanager
    def _evaluated(self) -> Iterator[Object]:
        obj = require_object(self.object)
        if obj.is_evaluated:
            yield obj
        elif self.is_drawn:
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
    return not screen.row.surface or any(each.show_viewport and each.type not in _HARMLESS for each in later)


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
    if not ScreenModel(screen).row.surface or not len(starts):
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
    side = np.linalg.det(applied_transform(mesh_of(obj))) if screen.row.surface else 0
    source = sheet_source(screen.row is DOME_KIND, is_mesh_shaped(obj), side)
    return {**link_to(obj), "Columns": columns, "Rows": rows, "Source": source}
