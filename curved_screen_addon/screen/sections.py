"""The sections of a screen or a wall. The first on each side, the wing, is on the modifier, and takes keyframes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext

from ..core.bend import curvature
from ..core.errors import CurvedScreenError, checked_choice
from ..core.segments import MOST_COLUMNS, SECTION_KEYS, joint_angle, joint_curvature, whole_columns
from ..nodes.setting import Setting, View, computed
from ..nodes.socket_spec import SocketSpec, Stored
from ..nodes.store import Slot, Store
from .groups.inputs import MOST_PIXELS, MOST_SECTIONS, SIDES, wing_names
from .groups.profile import SECTION
from .groups.smooth import SCREEN
from .groups.wall import WALL
from .model import ScreenModel, as_radius, radius_of, require_few_cabinets
from .table import read_table, write_table


class _Row(Store):
    """A further section's row of the table, under the names of the wing's inputs."""

    def __init__(self, screen: ScreenModel, number: int) -> None:
        super().__init__(
            screen.object, "A section", (SCREEN.socket_spec(name) for name in wing_names(SIDES[number > 0]))
        )
        self.inputs, self.key = screen.inputs, (SECTION, number, 0)

    def slots(self, names: Iterable[str]) -> list[Slot | None]:
        return [None for _ in names]

    def make_slots(self, names: Iterable[str]) -> None:
        raise CurvedScreenError(
            "Only the first section on each side takes keyframes: Amount animates them all"
        )

    def read(self, *names: str) -> list[Stored]:
        if not (row := read_table(self.inputs).get(self.key)):
            raise CurvedScreenError("The section has been removed")
        return [dict(zip(self.socket_specs, row, strict=True))[name] for name in names]

    def update(self, values: Mapping[str, object]) -> None:
        row = dict(zip(self.socket_specs, self.read(*self.socket_specs), strict=True)) | self.checked(values)
        table = read_table(self.inputs) | {self.key: tuple(row.values())}
        if self.inputs.spec is WALL:
            require_few_cabinets(self.inputs.clamped(), table)
        write_table(self.inputs, table)


class _Own(Setting[float]):
    """The centre's width and radius are the screen's own, and it has no hinge or gap."""

    def __init__(self, name: str, parse: Callable[[object], object] = lambda value: value) -> None:
        super().__init__(SCREEN.socket_spec(f"Left {name}")._replace(name=name), parse=parse)

    def keyed(self, view: View) -> tuple[Store, list[str]]:
        assert isinstance(view, Wing)
        return super().keyed(view) if view.number else view.screen.setting(self.name).keyed(view.screen)

    def is_stored(self, view: View) -> bool:
        return isinstance(view, Wing) and abs(view.number) == 1

    def read(self, view: View) -> float:
        assert isinstance(view, Wing)
        return super().read(view) if view.number else getattr(view.screen, self.name, 0.0)

    def write(self, view: View, value: Stored) -> None:
        assert isinstance(view, Wing)
        if not view.number and self.name in ("hinge", "gap"):
            raise CurvedScreenError(f"The center has no {self.name}: set that of the section beside it")
        with square_pixels(view.screen) if view.number and self.name == "width" else nullcontext():
            if view.number and view.screen.is_wall and self.name == "radius":
                view.screen.even_out(view.number)
            super().write(view, value) if view.number else setattr(view.screen, self.name, value)


class Wing(View):
    """One section. `number` counts outward from the centre, which is 0, and is negative on the left."""

    screen: ScreenModel
    inputs: Store
    number: int

    width = _Own("Width")
    radius = _Own("Radius", as_radius)
    hinge = _Own("Hinge")
    gap = _Own("Gap")

    def __init__(self, screen: ScreenModel, number: int) -> None:
        if not screen.has_flat_state:
            raise CurvedScreenError(f"A {screen.kind_info.label.lower()} has no sections")
        self.screen, self.number = screen, number
        self.inputs = _Row(screen, number) if abs(number) > 1 else screen.inputs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wing) and (other.screen, other.number) == (self.screen, self.number)

    def __hash__(self) -> int:
        return hash((self.screen, self.number))

    def stored_name(self, socket_spec: SocketSpec) -> str:
        return f"{SIDES[self.number > 0]} {socket_spec.name}"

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
        """The sections beyond it close up, and keep their single joints and holes."""
        if not self.number:
            raise CurvedScreenError("The center can't be removed")
        way = 1 if self.number > 0 else -1
        with square_pixels(self.screen):
            table = {}
            for (kind, place, row), values in read_table(self.screen.inputs).items():
                step = 1 if kind == SECTION else SECTION_KEYS
                if beyond := (place // step - self.number) * way:
                    table[kind, place - way * step * (beyond > 0 and abs(self.number) > 1), row] = values
            write_table(self.screen.inputs, table)
            if abs(self.number) == 1:
                self.inputs.update(dict.fromkeys(wing_names(SIDES[way > 0]), 0))


def _numbers(screen: ScreenModel) -> list[int]:
    wings = [number for number in (-1, 1) if Wing(screen, number).width > 0]
    return sorted([0, *wings, *(number for kind, number, _ in read_table(screen.inputs) if kind == SECTION)])


def sections_of(screen: ScreenModel) -> list[Wing]:
    """From left to right."""
    return [Wing(screen, number) for number in _numbers(screen)]


def add_section(screen: ScreenModel, side: str, settings: Mapping[str, object]) -> Wing:
    """At the end of that side. It is as wide as its neighbour, unless the settings say otherwise."""
    way = 1 if checked_choice("Side", side, ("LEFT", "RIGHT")) == "RIGHT" else -1
    if len(numbers := _numbers(screen)) >= MOST_SECTIONS:
        raise CurvedScreenError(f"A screen has at most {MOST_SECTIONS} sections")
    for pair in (("width", "columns"), ("radius", "joint_angle")):
        if set(pair) <= set(settings):
            raise CurvedScreenError("Give either {} or {}, not both".format(*pair))
    last = Wing(screen, numbers[-1 if way > 0 else 0])
    section, table, before = (
        Wing(screen, last.number + way),
        read_table(screen.inputs),
        screen.inputs.clamped(),
    )
    with ExitStack() as undo:
        undo.callback(screen.inputs.update, {name: before[name] for name in before if name != "Table"})
        undo.callback(write_table, screen.inputs, table)
        if last.number:
            write_table(screen.inputs, table | {(SECTION, section.number, 0): (0, 0, 0, 0)})
        size = {} if "columns" in settings else {"width": last.width}
        section.update({"radius": 0, "hinge": 0, "gap": 0, **size, **settings})
        if not (section.columns if screen.is_wall else section.width):
            raise CurvedScreenError("A section needs some width: on a wall, at least one column")
        undo.pop_all()
    return section


@contextmanager
def square_pixels(screen: ScreenModel) -> Iterator[None]:
    """Pixels that were square stay so while sections change."""
    before = None if screen.is_wall else screen.profile_at_rest().total_width
    yield
    if before:
        keep_pixels_square(screen, before)


def keep_pixels_square(screen: ScreenModel, width_before: float) -> None:
    (across, down), width = screen.resolution, screen.profile_at_rest().total_width
    if width != width_before and abs(width_before / screen.height * down - across) <= 1 + across * 0.002:
        screen.resolution = min(max(round(width / screen.height * down), 1), MOST_PIXELS), down
