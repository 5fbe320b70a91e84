"""The settings of a screen of any kind, and the surface that they describe."""

import builtins
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar, cast

import numpy as np
from bpy.types import Mesh, Object

from ..blender.checks import require_object
from ..blender.context import current, metres_per_unit, sure
from ..blender.evaluation import showing
from ..blender.handlers import cache_of
from ..blender.meshes import integers, items_of, mesh_of, read, vectors
from ..core.arrays import Array, Value
from ..core.bend import curvature
from ..core.conversions import arc_angle, parse_rating
from ..core.errors import CurvedScreenError, Length, checked_number
from ..core.profile import Profile
from ..core.profile_surface import ProfileSurface
from ..core.segments import LARGEST_JOINT, SECTION_KEYS, joint_angle, joint_curvature
from ..core.surface import Surface
from ..nodes.setting import Computed, SettingOf, View, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import Store
from .base_mesh import applied_transform
from .groups.inputs import LARGEST_RADIUS
from .groups.profile import JOINT
from .groups.screen_mesh import FORMAT, UV_MAP, display_uv_map
from .kinds import DOME_KIND, KINDS, SMOOTH_KIND, WALL_KIND, Kind, kind_of
from .mesh_surface import MeshSurface, corner_vertices, triangles_of
from .store import ScreenInputs
from .table import read_table, write_table

T = TypeVar("T")
# Modifiers that leave the display where it is.
_HARMLESS = {"PARTICLE_SYSTEM", "COLLISION", "WEIGHTED_NORMAL", "TRIANGULATE", "EDGE_SPLIT", "DYNAMIC_PAINT"}


class DrawnSurfaces(dict[int, Surface]):
    """Surfaces by session UID, until the object changes. Panels would read a large mesh at each redraw."""


def is_screen(obj: Object | None) -> bool:
    """Whether the object is a screen of any kind: also a wall, a dome or a mesh that was made one."""
    return kind_of(obj) is not None


def is_wall(obj: Object | None) -> bool:
    return kind_of(obj) is WALL_KIND


def as_radius(value: object) -> float:
    """Reads a length, or a data sheet's rating such as "1000R"."""
    if isinstance(value, str):
        return parse_rating(value) / metres_per_unit()
    return checked_number("Radius", value)


def radius_of(k: Value) -> float:
    return float(1 / k) if np.abs(k) * LARGEST_RADIUS > 1 else 0.0


def _inputs(*names: str) -> list[SocketSpec]:
    """Finds inputs by name, in the first kind of screen that has each."""
    known = {spec.name: spec for kind in reversed(KINDS.values()) for spec in kind.spec.inputs}
    return [known[name] for name in names]


class _Input(SettingOf["ScreenModel", T]):
    """A setting in these inputs of the modifier. A kind of screen in `computed_for` has a computed one instead."""

    def __init__(self, *names: str, computed_for: Mapping[str, Computed[T]] = {}, **options: Stored) -> None:
        super().__init__(*_inputs(*names), **options)
        self.computed_for = computed_for

    def is_stored(self, view: "ScreenModel") -> bool:
        return view.kind not in self.computed_for

    def keyed(self, view: "ScreenModel") -> tuple[Store, list[str]]:
        return super().keyed(view) if self.is_stored(view) else self.computed_for[view.kind].keyed(view)

    def read(self, view: "ScreenModel") -> T:
        return super().read(view) if self.is_stored(view) else self.computed_for[view.kind].read(view)

    def write(self, view: "ScreenModel", value: Stored) -> None:
        if self.is_stored(view):
            super().write(view, value)
        else:
            self.computed_for[view.kind].write(view, value)


class _JointAngle(_Input[float]):
    def write(self, view: "ScreenModel", value: Stored) -> None:
        super().write(view, value)
        view.even_out(0)


class ScreenModel(View):
    """A screen's settings. It holds only the object, and reads each value when it is asked for.

    With `read_only`, for panels, gizmos and overlays, nothing evaluates the scene.
    """

    inputs: ScreenInputs
    kind_info: Kind
    read_only: bool

    amount = _Input[float]("Amount")
    radius_vertical = _Input[float]("Vertical Radius")
    thickness = _Input[float]("Thickness")
    corner_radius = _Input[float]("Corner Radius")
    bezel = _Input[float]("Bezel")
    chin = _Input[float]("Chin")
    segments = _Input[int]("Segments")
    keep_radius = _Input[bool]("Keep Radius")
    columns = _Input[int]("Columns")
    rows = _Input[int]("Rows")
    joint_angle = _JointAngle("Joint Angle")
    joint_step = _Input[float]("Joint Step")
    standing = _Input[bool]("Standing")
    cabinet_size = _Input[tuple[float, float]]("Cabinet Width", "Cabinet Height", label="Cabinet Size")
    cabinet_pixels = _Input[tuple[int, int]]("Cabinet Pixels X", "Cabinet Pixels Y", label="Cabinet Pixels")
    joint_limits = _Input[tuple[float, float]]("Concave Limit", "Convex Limit", label="Joint Limits")
    cabinet_model = _Input[str]("Cabinet Model")
    cabinet_weight = _Input[float]("Cabinet Weight")
    cabinet_power = _Input[tuple[float, float]]("Largest Power", "Typical Power", label="Cabinet Power")
    diameter = _Input[float]("Diameter")
    aperture = _Input[float]("Aperture")
    tilt = _Input[float]("Tilt")
    master_size = _Input[int]("Resolution")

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

    @computed(*_inputs("Width"), keys="columns")
    def _wall_width(self) -> float:
        return self.columns * self.cabinet_size[0]

    @_wall_width.setter
    def _set_wall_width(self, width: float) -> None:
        self.columns = max(1, round(width / self.cabinet_size[0]))

    @computed(*_inputs("Height"), keys="rows")
    def _wall_height(self) -> float:
        return self.rows * self.cabinet_size[1]

    @_wall_height.setter
    def _set_wall_height(self, height: float) -> None:
        self.rows = max(1, round(height / self.cabinet_size[1]))

    @computed(*_inputs("Radius"), keys="joint_angle")
    def _wall_radius(self) -> float:
        profile = self.profile_at_rest()
        return radius_of(joint_curvature(arc_angle(profile) / self.columns, profile.cabinet))

    @_wall_radius.setter
    def _set_wall_radius(self, radius: float) -> None:
        self.joint_angle = self.joint_for(radius)

    @computed(*_inputs("Resolution X"), keys="cabinet_pixels")
    def _wall_pixels(self) -> tuple[int, int]:
        return self._described(np.identity(4)).resolution

    @_wall_pixels.setter
    def _set_wall_pixels(self, _: tuple[int, int]) -> None:
        raise CurvedScreenError(
            f'The pixels of "{self.object.name}" follow from its cabinets: set cabinet_pixels'
        )

    @computed(*_inputs("Resolution X"), keys="master_size")
    def _dome_pixels(self) -> tuple[int, int]:
        return self.master_size, self.master_size

    @_dome_pixels.setter
    def _set_dome_pixels(self, pixels: tuple[int, int]) -> None:
        if pixels[0] != pixels[1]:
            raise CurvedScreenError("A dome master is square, and can't be {} × {}".format(*pixels))
        self.master_size = pixels[0]

    width = _Input("Width", computed_for={"WALL": _wall_width})
    height = _Input("Height", computed_for={"WALL": _wall_height})
    radius = _Input("Radius", computed_for={"WALL": _wall_radius}, parse=as_radius)
    resolution = _Input(
        "Resolution X", "Resolution Y", label="Pixels", computed_for={"WALL": _wall_pixels, "DOME": _dome_pixels}
    )  # fmt: skip

    def joint_for(self, radius: float) -> float:
        """Returns the angle between a wall's cabinets on this circle."""
        tightest = radius_of(joint_curvature(LARGEST_JOINT, self.cabinet_size[0]))
        if 0 < abs(radius) < tightest * (1 - 1e-6):
            raise CurvedScreenError(
                f'The cabinets of "{self.object.name}" are too wide for a radius of {Length(radius)}: '
                f"the tightest is {Length(math.copysign(tightest, radius))}"
            )
        return float(joint_angle(curvature(radius), self.cabinet_size[0]))

    def even_out(self, section: int) -> None:
        """Forgets a section's single joints."""
        table = read_table(self.inputs)
        if own := {key for key in table if key[0] == JOINT and key[1] // SECTION_KEYS == section}:
            write_table(self.inputs, {key: row for key, row in table.items() if key not in own})

    def surface(self) -> Surface:
        """Returns the display as it stands, also while it is hidden, and after the user's own modifiers."""
        with self._evaluated() as shown:
            if not (self.read_only and is_mesh_shaped(shown)):
                return shown_surface(shown)
            drawn, uid = cache_of(DrawnSurfaces), self.object.session_uid
            if uid not in drawn:
                drawn[uid] = shown_surface(shown)
            return drawn[uid]

    def ideal(self, **instead: float) -> Surface:
        """Returns the display that the settings describe, with some stored inputs replaced."""
        if self.is_own_mesh:
            return self.surface()
        with self._evaluated() as shown:
            return ScreenModel(shown)._described(_matrix(shown), **instead)

    def require_profile(self, what: str = "flat state") -> None:
        if not self.has_flat_state:
            raise CurvedScreenError(f'"{self.object.name}" is a {self.noun}, which has no {what}')

    def profile_surface(self, **instead: float) -> ProfileSurface:
        """Returns the ideal display of a screen or a wall."""
        self.require_profile()
        return cast(ProfileSurface, self.ideal(**instead))

    def profile_at_rest(self) -> Profile:
        """Returns the profile before the object's scale, and at full Amount."""
        self.require_profile()
        values = self.inputs.real_values() | {"Amount": 1.0}
        surface = sure(self.kind_info.surface)(values, self.inputs.table, np.identity(4))
        return cast(ProfileSurface, surface).profile

    def _described(self, matrix: Array, **instead: float) -> Surface:
        table = read_table(self.inputs.stored) if self.has_flat_state else {}
        return sure(self.kind_info.surface)({**self.inputs.clamped(), **instead}, table, matrix)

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
    later = list(obj.modifiers)[obj.modifiers.find(screen.inputs.modifier.name) + 1 :]
    return screen.is_own_mesh or any(each.show_viewport and each.type not in _HARMLESS for each in later)


def shown_surface(shown: Object) -> Surface:
    """Returns the display of an evaluated screen."""
    screen = ScreenModel(shown)
    if not is_mesh_shaped(shown):
        return screen._described(_matrix(shown))
    mesh = sure(shown.to_mesh())
    triangles = triangles_of(mesh, display_faces(mesh, shown.original or shown))
    shown.to_mesh_clear()
    return MeshSurface(triangles, np.array(shown.matrix_world), screen.resolution)


def own_faces(mesh: Mesh) -> Array:
    """Picks the faces that are the screen's, and not of something that the user has joined to it."""
    starts = integers(mesh.polygons, "loop_start")
    return vectors(items_of(mesh, FORMAT), "vector")[corner_vertices(mesh)[starts], 1] > 0.5


def display_faces(mesh: Mesh, screen: Object) -> Array:
    """Picks the faces of the screen's evaluated or plain mesh that show the picture.

    Materials can't tell, for both slots may hold the same. The back's UVs run the other way round.
    """
    if display_uv_map(mesh) not in mesh.uv_layers or FORMAT not in mesh.attributes:
        return np.zeros(len(mesh.polygons), bool)
    starts = integers(mesh.polygons, "loop_start")
    is_ours = own_faces(mesh)
    if ScreenModel(screen).is_own_mesh or not len(starts):
        return is_ours
    uv = read(mesh.uv_layers[UV_MAP].uv, "vector", 2).astype(float)
    following = np.arange(len(uv)) + 1
    following[np.roll(starts, -1) - 1] = starts
    areas = np.add.reduceat(uv[:, 0] * uv[following, 1] - uv[:, 1] * uv[following, 0], starts)
    areas *= np.sign(np.linalg.det(applied_transform(mesh_of(screen))))
    return is_ours & (areas > abs(areas).max() * 1e-5)


def link_to(screen: Object) -> dict[str, Object | None]:
    """Returns the inputs for a modifier that reads the screen's shape."""
    model = ScreenModel(screen)
    return {"Screen": screen, "Table": model.inputs["Table"] if model.has_flat_state else None}
