"""The sections of a screen or a wall. The first on each side, the wing, is on the modifier, and takes keyframes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from ..blender.versions import animated_paths
from ..core.bend import curvature
from ..core.errors import CurvedScreenError, checked_choice
from ..core.segments import MOST_COLUMNS, SECTION_KEYS, joint_angle, joint_curvature, whole_columns
from ..nodes.dict_store import DictStore
from ..nodes.setting import SettingOf, View, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import Store
from .groups.inputs import MOST_PIXELS, MOST_SECTIONS, SIDES, wing_names
from .groups.profile import SECTION
from .groups.smooth import SCREEN
from .groups.wall import WALL
from .model import ScreenModel, as_radius, radius_of
from .store import require_few_cabinets
from .table import read_table, write_table

# On a screen: its size and pixels after the last drag of a section's width, and before it.
_DRAG = "curved_screen_width_drag"


class _Row(DictStore):
    """A further section's row of the table, under the names of the wing's inputs."""

    def __init__(self, screen: ScreenModel, number: int) -> None:
        super().__init__(
            screen.object, "A section", map(SCREEN.socket_spec, wing_names(SIDES[number > 0])), ""
        )
        self.inputs, self.row = screen.inputs, (SECTION, number, 0)

    def make_slots(self, names: Iterable[str]) -> None:
        raise CurvedScreenError(
            "Only the first section on each side takes keyframes: Amount animates them all"
        )

    def load(self) -> dict[str, Stored]:
        if not (row := self.inputs.table.get(self.row)):
            raise CurvedScreenError("The section has been removed")
        return dict(zip(self.socket_specs, row, strict=True))

    def save(self, values: dict[str, Stored]) -> None:
        table = self.inputs.table | {self.row: tuple(values.values())}
        if self.inputs.spec is WALL:
            require_few_cabinets(self.object, self.inputs.real_values(), table)
        self.inputs.table = table


class _SectionSetting(SettingOf["Wing", float]):
    """A section's width, radius, hinge or gap. The centre's are the screen's own, and it has no hinge or gap."""

    def __init__(self, name: str, **options: Stored) -> None:
        super().__init__(SCREEN.socket_spec(f"Left {name}")._replace(name=name), **options)

    def keyed(self, view: "Wing") -> tuple[Store, list[str]]:
        return super().keyed(view) if view.number else view.screen.setting(self.name).keyed(view.screen)

    def is_stored(self, view: "Wing") -> bool:
        return abs(view.number) == 1

    def read(self, view: "Wing") -> float:
        return super().read(view) if view.number else getattr(view.screen, self.name, 0.0)

    def write(self, view: "Wing", value: Stored) -> None:
        if view.number:
            if view.screen.is_wall and self.name == "radius":
                view.screen.even_out(view.number)
            super().write(view, value)
        elif self.name in ("hinge", "gap"):
            raise CurvedScreenError(f"The center has no {self.name}: set that of the section beside it")
        else:
            setattr(view.screen, self.name, value)


class _SectionWidth(_SectionSetting):
    """A section's width. Setting it changes the pixels across, so the panel draws the stored one only once keyed."""

    def is_stored(self, view: "Wing") -> bool:
        return abs(view.number) == 1 and view.inputs.path(*self.names(view)) in animated_paths(
            view.screen.object
        )

    def write(self, view: "Wing", value: Stored) -> None:
        if not view.number:
            super().write(view, value)
            return
        if view.is_in_panel and not value:
            # The field would pass to another section in the middle of a drag.
            raise CurvedScreenError("A section needs some width: click X to remove it")
        with square_pixels(view.screen, is_drag=view.is_in_panel):
            super().write(view, value)


class Wing(View):
    """One section. `number` counts outward from the centre, which is 0, and is negative on the left."""

    screen: ScreenModel
    inputs: Store
    number: int
    is_in_panel: bool

    width = _SectionWidth("Width")
    radius = _SectionSetting("Radius", parse=as_radius)
    hinge = _SectionSetting("Hinge")
    gap = _SectionSetting("Gap")

    def __init__(self, screen: ScreenModel, number: int, *, is_in_panel: bool = False) -> None:
        screen.require_profile("sections")
        self.screen, self.number, self.is_in_panel = screen, number, is_in_panel
        self.inputs = _Row(screen, number) if abs(number) > 1 else screen.inputs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wing) and (other.screen, other.number) == (self.screen, self.number)

    def __hash__(self) -> int:
        return hash((self.screen, self.number))

    def stored_name(self, spec: SocketSpec) -> str:
        return f"{SIDES[self.number > 0]} {spec.name}"

    @property
    def side(self) -> str:
        return "CENTER" if not self.number else SIDES[self.number > 0].upper()

    @computed(SocketSpec("Columns", "Int", 4, "Cabinets across the section", 0, MOST_COLUMNS), keys="width")
    def columns(self) -> int:
        return int(whole_columns(self.width, self.screen.cabinet_size[0]))

    @columns.setter
    def _set_columns(self, count: int) -> None:
        self.width = count * self.screen.cabinet_size[0]

    @computed(WALL.socket_spec("Joint Angle")._replace(default=0.0), keys="radius")
    def joint_angle(self) -> float:
        return float(joint_angle(curvature(self.radius), self.screen.cabinet_size[0]))

    @joint_angle.setter
    def _set_joint_angle(self, angle: float) -> None:
        self.radius = radius_of(joint_curvature(angle, self.screen.cabinet_size[0]))

    def remove(self) -> None:
        """Removes the section. Those beyond it close up, and keep their single joints and holes."""
        if not self.number:
            raise CurvedScreenError("The center can't be removed")
        way = 1 if self.number > 0 else -1
        with square_pixels(self.screen):
            table = {}
            for (kind, place, row), values in read_table(self.screen.inputs).items():
                step = 1 if kind == SECTION else SECTION_KEYS
                beyond = (place // step - self.number) * way
                if beyond > 0 and abs(self.number) > 1:
                    table[kind, place - way * step, row] = values
                elif beyond:
                    table[kind, place, row] = values
            write_table(self.screen.inputs, table)
            if abs(self.number) == 1:
                self.inputs.update(dict.fromkeys(wing_names(SIDES[way > 0]), 0))


def _numbers(screen: ScreenModel) -> list[int]:
    wings = [number for number in (-1, 1) if Wing(screen, number).width > 0]
    return sorted([0, *wings, *(number for kind, number, _ in read_table(screen.inputs) if kind == SECTION)])


def sections_of(screen: ScreenModel) -> list[Wing]:
    """Lists the sections from left to right."""
    return [Wing(screen, number) for number in _numbers(screen)]


@contextmanager
def all_or_nothing(screen: ScreenModel) -> Iterator[None]:
    """Puts the modifier's inputs and the table back if the work fails."""
    before = {name: value for name, value in screen.inputs.clamped().items() if name != "Table"}
    with ExitStack() as undo:
        undo.callback(screen.inputs.stored.update, before)
        undo.callback(write_table, screen.inputs, read_table(screen.inputs))
        yield
        undo.pop_all()


def _like_others(last: Wing, number: int) -> dict[str, float]:
    """Returns the settings of a new section's opposite, or else of its neighbour, unless that would pass 360°."""
    screen = last.screen
    model = Wing(screen, -number) if -number in _numbers(screen) else last
    settings = {name: getattr(model, name) for name in ("width", "radius", "hinge", "gap")}
    turn = screen.profile_at_rest().turn + model.width * float(curvature(model.radius))
    if abs(turn) > math.tau * (1 + 1e-6):
        return {}
    if model.number:
        return settings
    # The centre has no hinge or gap to copy, so its curve goes on, with room for two bezels.
    return settings | ({"hinge": screen.joint_angle} if screen.is_wall else {"gap": 2 * screen.bezel})


def add_section(
    screen: ScreenModel, side: str, settings: Mapping[str, object], *, like_others: bool = False
) -> Wing:
    """Adds a section at the end of a side. It is flat and as wide as its neighbour, or `like_others`."""
    way = 1 if checked_choice("Side", side, ("LEFT", "RIGHT")) == "RIGHT" else -1
    if len(numbers := _numbers(screen)) >= MOST_SECTIONS:
        raise CurvedScreenError(f"A screen has at most {MOST_SECTIONS} sections")
    for pair in (("width", "columns"), ("radius", "joint_angle")):
        if set(pair) <= set(settings):
            raise CurvedScreenError("Give either {} or {}, not both".format(*pair))
    last = Wing(screen, numbers[-1 if way > 0 else 0])
    section = Wing(screen, last.number + way)
    start = {"radius": 0.0, "hinge": 0.0, "gap": 0.0, "width": last.width}
    if like_others:
        start |= _like_others(last, section.number)
    if "columns" in settings:
        del start["width"]
    with all_or_nothing(screen):
        if last.number:
            blank = {(SECTION, section.number, 0): (0.0,) * 4}
            write_table(screen.inputs, read_table(screen.inputs) | blank)
        section.update({**start, **settings})
        if not (section.columns if screen.is_wall else section.width):
            raise CurvedScreenError("A section needs some width: on a wall, at least one column")
    return section


class _Pixels(NamedTuple):
    width: float
    height: float
    across: float
    down: float


def _pixels(screen: ScreenModel) -> _Pixels:
    return _Pixels(screen.profile_at_rest().total_width, screen.height, *screen.resolution)


@contextmanager
def square_pixels(screen: ScreenModel, *, is_drag: bool = False) -> Iterator[None]:
    """Keeps square pixels square while sections change.

    A field sets many widths in one drag, and the first one again if that is cancelled. So the object records
    where the drag began, and each width counts from there.
    """
    if screen.is_wall:
        yield
        return
    obj, start = screen.object, _pixels(screen)
    if is_drag and tuple(record := list(obj.get(_DRAG, ())))[:4] == start:
        start = _Pixels(*record[4:])
    yield
    width, across, per_length = _pixels(screen).width, round(start.across), start.down / start.height
    if width != start.width and abs(start.width * per_length - across) <= 1 + across * 0.002:
        across = min(max(round(width * per_length), 1), MOST_PIXELS)
    if across != screen.resolution[0]:
        screen.inputs["Resolution X"] = across
    if is_drag:
        obj[_DRAG] = [float(number) for number in (*_pixels(screen), *start)]
