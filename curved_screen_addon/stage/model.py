"""A stage's screens, canvas, picture and figures."""

from collections.abc import Iterable, Mapping
from itertools import chain, count, islice

from bpy.types import Collection, Image, Object

from ..add.api import Screen
from ..blender.checks import is_local
from ..blender.context import current
from ..blender.evaluation import showing
from ..blender.files import FilePath, file_name
from ..core.arrays import Array
from ..core.cabling import CORNERS, DIRECTIONS, PORT_PIXELS, Run, as_corner
from ..core.canvas import MAX_SIDE, Rect, Size, bounds, checked_canvas, in_rows
from ..core.errors import CurvedScreenError, checked_count
from ..core.outputs import Output, Tile, pack
from ..nodes.dict_store import DictStore
from ..nodes.setting import Setting, View, computed
from ..nodes.socket_spec import Choice, SocketSpec, Stored
from ..picture.display import find_display
from ..picture.files import open_picture
from ..screen.model import ScreenModel
from ..screen.ui import STAGE
from ..viewer.viewer_refs import eye_of
from .audience import rows_as_seen
from .displays import hand_back, play_across, take_over
from .members import (
    Member,
    all_stages,
    canvas_of,
    find_stage,
    in_free_place,
    laid_out,
    measured,
    record,
    recorded,
    shared_settings,
    stage_id,
)
from .reconcile import sync_stages

MAX_SCREENS = 256
ScreenLike = Screen | Object


def _pixels(name: str, description: str, default: tuple[int, int], low: int = 1) -> list[SocketSpec]:
    return [
        SocketSpec(f"{name} {axis}", "Int", each, description, low, MAX_SIDE, ui_options={"subtype": "XYZ"})
        for axis, each in zip("XY", default, strict=True)
    ]


def _menu(name: str, description: str, values: tuple[str, ...]) -> SocketSpec:
    choices = tuple(Choice(value, value.replace("_", " ").title()) for value in values)
    return SocketSpec(name, "Int", values[0], description, choices=choices)


_CANVAS = _pixels("Canvas", "The pixels of the whole picture. 0 is just enough", (0, 0), 0)
_OUTPUT = _pixels("Output", "The pixels of each video output", (3840, 2160))
_PORT = SocketSpec("Port Pixels", "Int", PORT_PIXELS, "What one data port carries", 1, 2**31 - 1)
_START = _menu("Start", "Where cabling starts, seen from the front", CORNERS)
_DIRECTION = _menu("Direction", "Whether cables follow columns or rows", DIRECTIONS)


class _SharedSettings(DictStore):
    """The settings of the whole stage. A write goes to every screen's record."""

    def __init__(self, stage: "StageModel") -> None:
        self.stage, self.objects = stage, stage.objects
        super().__init__(self.objects[0], "The stage", (*_CANVAS, *_OUTPUT, _PORT, _START, _DIRECTION), STAGE)

    def load(self) -> dict[str, Stored]:
        return shared_settings(list(map(recorded, self.objects)))

    def save(self, values: dict[str, Stored]) -> None:
        record(self.stage._editable_members(), self.stage.key, values)
        sync_stages()


class StageModel(View):
    """A view that holds only the stage's id. With `read_only`, for panels, its screens evaluate nothing."""

    key: str
    read_only: bool

    output_size = Setting[Size](*_OUTPUT, store="_shared", label="Output")
    port_pixels = Setting[int](_PORT, store="_shared")
    cable_corner = Setting[str](_START, store="_shared", parse=as_corner)
    cable_direction = Setting[str](_DIRECTION, store="_shared")

    def __init__(self, screen: ScreenLike, read_only: bool = False) -> None:
        obj = object_of(screen)
        if not (stage := find_stage(obj)):
            raise CurvedScreenError(f'"{obj.name}" is in no stage')
        self.key, self.read_only = stage[0], read_only

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StageModel) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def objects(self) -> list[Object]:
        if not (objects := all_stages().get(self.key)):
            raise CurvedScreenError("The stage has no screens left")
        return objects

    @property
    def members(self) -> list[Member]:
        if not self.read_only:
            # A driver may set a screen's size.
            current().view_layer.update()
        return laid_out(self.objects)

    @property
    def screens(self) -> list[Screen]:
        """The screens as they lie on the canvas, from the left."""
        return [Screen(each.object, self.read_only) for each in self.members]

    @property
    def _shared(self) -> _SharedSettings:
        return _SharedSettings(self)

    def _keep(self, members: list[Member], settings: Mapping[str, Stored]) -> None:
        """Gives each screen the place where it is shown, so that a change to the layout moves no other."""
        record([member.placed_at(member.region) for member in members], self.key, settings)
        sync_stages()

    @computed(*_CANVAS, label="Canvas")
    def canvas(self) -> Size:
        return checked_canvas(*canvas_of(self.members))

    @canvas.setter
    def _set_canvas(self, size: Size) -> None:
        least = bounds([each.region for each in self.members])
        if any(0 < side < needed for side, needed in zip(size, least, strict=True)):
            raise CurvedScreenError("The screens need a canvas of at least {:,} × {:,}".format(*least))
        checked_canvas(*map(max, size, least))
        self._shared.update({"Canvas X": size[0], "Canvas Y": size[1]})

    def region(self, screen: ScreenLike) -> Rect:
        """Returns (x, y, width, height), from the canvas's upper left."""
        return self._member(screen).region

    def place(self, screen: ScreenLike, x: int, y: int) -> None:
        member, members = self._member(screen), self._editable_members()
        region = member.region._replace(
            x=checked_count("X", x, 0, MAX_SIDE), y=checked_count("Y", y, 0, MAX_SIDE)
        )
        others = [each for each in members if each.object != member.object]
        for other in others:
            if region.overlaps(other.region):
                raise CurvedScreenError(
                    f'At {region.x}, {region.y}, "{member.object.name}" would overlap "{other.object.name}"'
                )
        moved = [*others, member.placed_at(region)]
        checked_canvas(*canvas_of(moved))
        self._keep(moved, shared_settings(members))

    def arrange(self) -> None:
        """Lays all screens out anew, as the audience sees them, on the smallest canvas."""
        members = self._editable_members()
        numbers = {member.object: member.number for member in members}
        moved = [member._replace(number=numbers[member.object]) for member in arranged(list(numbers))]
        self._keep(moved, {**shared_settings(members), "Canvas X": 0, "Canvas Y": 0})

    def add(self, screen: ScreenLike) -> None:
        """Puts a screen in a free place. It shows the stage's picture, and takes its viewer and Leave Out."""
        members = [member.placed_at(member.region) for member in self._editable_members()]
        [obj] = checked_newcomers([screen], len(members))
        grown = [*members, in_free_place(measured(obj), members)]
        checked_canvas(*canvas_of(grown))
        image, viewer, left_out = self.picture, self.viewer, self.leave_out
        ready_displays([obj])
        self._keep(grown, shared_settings(members))
        Screen(obj).viewer, Screen(obj).leave_out = viewer if viewer != obj else None, left_out
        self._show(image, members[0].object)

    def remove(self, screen: ScreenLike | None = None) -> None:
        """Takes one screen out or, without one, all. Each gets back the picture that it had."""
        members = self._editable_members()
        leaving, settings = members if screen is None else [self._member(screen)], shared_settings(members)
        for member in leaving:
            del member.object[STAGE]
            hand_back(member.object)
        self._keep([member for member in members if member not in leaving], settings)

    @property
    def picture(self) -> Image | None:
        """What plays across the canvas. Takes an image, the path of an image or a video, or None for the pixel map."""
        displays = filter(None, (find_display(member.object) for member in self.members))
        return next((display.image for display in displays), None)

    @picture.setter
    def picture(self, value: Image | FilePath | None) -> None:
        first = self._editable_members()[0].object
        self._show(value if value is None or isinstance(value, Image) else open_picture(value), first)

    def _show(self, image: Image | None, leader: Object) -> None:
        for obj in self.objects:
            Screen(obj).use_screen_material()
        play_across(self.key, self.objects, image, leader)

    @property
    def viewer(self) -> Object | None:
        """The eye of all screens, or None."""
        return next(filter(None, (Screen(obj).viewer for obj in self.objects)), None)

    @viewer.setter
    def viewer(self, eye: Object | None) -> None:
        if eye in (objects := [each.object for each in self._editable_members()]):
            raise CurvedScreenError("A stage's screen can't be its viewer")
        for obj in objects:
            Screen(obj).viewer = eye

    @property
    def leave_out(self) -> Collection | None:
        """A collection of real surroundings, which the content doesn't show. Or None."""
        return next(filter(None, (Screen(obj).leave_out for obj in self.objects)), None)

    @leave_out.setter
    def leave_out(self, collection: Collection | None) -> None:
        for member in self._editable_members():
            Screen(member.object).leave_out = collection

    @property
    def eye(self) -> Array | None:
        if not (viewer := self.viewer):
            return None
        with showing([viewer]):
            return eye_of(viewer)

    @property
    def file_names(self) -> list[str]:
        """A name for each screen's files. They differ, also where letter case doesn't count."""
        names: dict[str, str] = {}
        for member in self.members:
            name = "_".join(filter(None, file_name(member.object.name).split("_")))[:24] or "screen"
            choices = chain([name], (f"{name}_{number}" for number in count(2)))
            free = next(each for each in choices if each.casefold() not in names)
            names[free.casefold()] = free
        return list(names.values())

    def outputs(self, size: Size | None = None) -> list[Output]:
        """Cuts the canvas at cabinet edges, and packs it into video outputs."""
        members = self.members
        checked_canvas(*canvas_of(members))
        size = self.output_size if size is None else self.setting("output_size").checked(size)
        return pack([Tile(each.object.name, each.region, each.cell) for each in members], size)

    @property
    def walls(self) -> list[Screen]:
        return [screen for screen in self.screens if screen.is_wall]

    @property
    def weight(self) -> float:
        return sum(wall.weight for wall in self.walls)

    @property
    def power(self) -> tuple[float, float]:
        """The largest and the typical watts."""
        powers = [wall.power for wall in self.walls]
        return sum(largest for largest, _ in powers), sum(typical for _, typical in powers)

    def cabling(self) -> dict[Screen, dict[int, Run]]:
        """Returns each wall's runs by port. Ports count from 1 through the whole stage."""
        ports, options = count(1), (self.port_pixels, self.cable_corner, self.cable_direction)
        return {wall: {next(ports): run for run in wall.cabling(*options)} for wall in self.walls}

    def _member(self, screen: ScreenLike) -> Member:
        obj = object_of(screen)
        for member in self.members:
            if member.object == obj:
                return member
        raise CurvedScreenError(f'"{obj.name}" is not in this stage')

    def _editable_members(self) -> list[Member]:
        members = self.members
        for member in members:
            _require_local(member.object)
        return members


def object_of(screen: ScreenLike) -> Object:
    return Screen(screen.object if isinstance(screen, ScreenModel) else screen).object


def _require_local(obj: Object) -> None:
    if not is_local(obj):
        raise CurvedScreenError(
            f'"{obj.name}" is linked from another file: make it local, or change its stage there'
        )


def checked_newcomers(screens: Iterable[ScreenLike], present: int = 0) -> list[Object]:
    objects = list(dict.fromkeys(map(object_of, screens)))
    if not 0 < len(objects) + present <= MAX_SCREENS:
        raise CurvedScreenError(f"A stage has 1 to {MAX_SCREENS} screens, not {len(objects) + present:,}")
    for obj in objects:
        _require_local(obj)
        if stage_id(obj):
            raise CurvedScreenError(f'"{obj.name}" is in a stage already: take it out of that first')
        if current().scene not in obj.users_scene:
            raise CurvedScreenError(f'"{obj.name}" is not in this scene')
    return objects


def ready_displays(objects: list[Object]) -> None:
    """Readies displays for a stage. The update gives a script's fresh duplicate a material of its own."""
    current().view_layer.update()
    for obj in objects:
        take_over(obj)


def arranged(objects: list[Object]) -> list[Member]:
    """Lays screens out in rows as the audience sees them, and numbers them in that order."""
    viewer = next(filter(None, (Screen(obj).viewer for obj in objects)), None)
    with showing([*objects, *filter(None, [viewer])]):
        rows = rows_as_seen([Screen(obj).surface() for obj in objects], eye_of(viewer) if viewer else None)
    members = [measured(objects[index], number) for number, index in enumerate(chain(*rows))]
    sizes = iter(each.region[2:] for each in members)
    regions = in_rows([list(islice(sizes, len(row))) for row in rows])
    checked_canvas(*bounds(regions))
    return [member.placed_at(region) for member, region in zip(members, regions, strict=True)]
