"""A stage's screens, canvas, picture and figures."""

from collections.abc import Iterable, Mapping
from itertools import chain, count, islice
from typing import TypeVar

from bpy.types import Collection, Image, Object

from ..add.api import Screen
from ..blender.checks import is_local
from ..blender.context import current
from ..blender.evaluation import showing
from ..blender.files import FilePath, file_name
from ..core.arrays import Array
from ..core.cabling import CORNERS, DIRECTIONS, PORT_PIXELS, Run, as_corner
from ..core.canvas import (
    MAX_SIDE,
    Output,
    Rect,
    Size,
    Tile,
    bounds,
    checked_canvas,
    free_place,
    in_rows,
    pack,
)
from ..core.errors import CurvedScreenError, checked_count
from ..nodes.setting import Computed, View, computed
from ..nodes.socket_spec import Choice, SocketSpec, Stored
from ..picture.display import find_display
from ..picture.files import open_picture
from ..picture.generated import is_test_picture
from ..picture.groups import CROP, FIT
from ..screen.model import ScreenModel
from ..screen.ui import STAGE
from ..viewer.viewer_refs import eye_of
from .audience import rows_as_seen
from .members import Member, all_stages, canvas_of, laid_out, measured, record, shared, stage_id
from .reconcile import editable_display, members_of, settle

MAX_SCREENS = 256
T = TypeVar("T")
ScreenLike = Screen | Object


def _pixels(name: str, description: str, default: tuple[int, int], low: int = 1) -> list[SocketSpec]:
    return [
        SocketSpec(f"{name} {axis}", "Int", each, description, low, MAX_SIDE, ui_options={"subtype": "XYZ"})
        for axis, each in zip("XY", default, strict=True)
    ]


def _choices(names: Iterable[str]) -> tuple[Choice, ...]:
    return tuple(Choice(name, name.replace("_", " ").title()) for name in names)


class _Shared(Computed[T]):
    """A setting of the whole stage."""

    def __init__(self, *ports: SocketSpec, **options: Stored) -> None:
        super().__init__(self._look_up, "", *ports, **options)

    def _look_up(self, stage: "StageModel") -> T:
        settings = shared(stage.objects[0])
        values = [settings.get(port.name, port.default) for port in self.socket_specs]
        value: T = values[0] if len(values) == 1 else tuple(values)  # type: ignore[assignment]
        return value

    def write(self, view: View, value: Stored) -> None:
        assert isinstance(view, StageModel)
        view.share(self.spread(view, value))


class StageModel(View):
    """Holds only the stage's id. With `is_drawn`, for panels, nothing is written."""

    key: str
    read_only: bool

    output_size = _Shared[Size](
        *_pixels("Output", "The pixels of each video output", (3840, 2160)), label="Output"
    )
    port_pixels = _Shared[int](
        SocketSpec("Port Pixels", "Int", PORT_PIXELS, "What one data port carries", 1, 2**31 - 1)
    )
    cable_corner = _Shared[str](
        SocketSpec(
            "Start", "Int", CORNERS[0], "Where cabling starts, seen from the front", choices=_choices(CORNERS)
        ),
        parse=as_corner,
    )
    cable_direction = _Shared[str](
        SocketSpec(
            "Direction",
            "Int",
            DIRECTIONS[0],
            "Whether cables follow columns or rows",
            choices=_choices(DIRECTIONS),
        )
    )

    def __init__(self, screen: ScreenLike, read_only: bool = False) -> None:
        obj = object_of(screen)
        if not read_only and (key := stage_id(obj)):
            # A copy in another scene gets a stage of its own.
            members_of(key)
        if not (key := stage_id(obj)):
            raise CurvedScreenError(f'"{obj.name}" is in no stage')
        self.key, self.read_only = key, read_only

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
        return (None if self.read_only else members_of(self.key)) or laid_out(self.objects)

    @property
    def screens(self) -> list[Screen]:
        """As they lie on the canvas, from the left."""
        return [Screen(each.object, self.read_only) for each in self.members]

    def share(self, settings: Mapping[str, Stored]) -> None:
        members = self._editable_members()
        settings = {**shared(members[0].object), **settings}
        for member in members:
            record(member, self.key, dict(settings))
        settle()

    @computed(
        *_pixels("Canvas", "The pixels of the whole picture. 0 is just enough", (0, 0), 0), label="Canvas"
    )
    def canvas(self) -> Size:
        return checked_canvas(*canvas_of(self.members))

    @canvas.setter
    def _set_canvas(self, size: Size) -> None:
        least = bounds([each.region for each in self.members])
        if any(0 < side < needed for side, needed in zip(size, least, strict=True)):
            raise CurvedScreenError("The screens need a canvas of at least {:,} × {:,}".format(*least))
        checked_canvas(*map(max, size, least))
        self.share({"Canvas X": size[0], "Canvas Y": size[1]})

    def region(self, screen: ScreenLike) -> Rect:
        """(x, y, width, height), from the canvas's upper left."""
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
        checked_canvas(*canvas_of([*others, moved := member._replace(region=region)]))
        record(moved, self.key, shared(member.object))
        settle()

    def arrange(self) -> None:
        """Lay all screens out anew, as the audience sees them, on the smallest canvas."""
        members = self._editable_members()
        settings = {**shared(members[0].object), "Canvas X": 0, "Canvas Y": 0}
        numbers = {each.object: each.number for each in members}
        for member in arranged(list(numbers)):
            record(member._replace(number=numbers[member.object]), self.key, settings)
        settle()

    def add(self, screen: ScreenLike) -> None:
        """In a free place. It shows the stage's picture, and takes its viewer and Leave Out."""
        members, [obj] = self._editable_members(), checked_newcomers([screen], len(self.objects))
        new = measured(obj, 1 + max(each.number for each in members), 0, 0)
        new = new._replace(
            region=free_place(new.region, [each.region for each in members], canvas_of(members))
        )
        checked_canvas(*canvas_of([*members, new]))
        image, viewer, left_out = self.picture, self.viewer, self.leave_out
        record(new, self.key, shared(members[0].object))
        Screen(obj).viewer, Screen(obj).leave_out = viewer if viewer != obj else None, left_out
        self._show(None if is_test_picture(image) else image)

    def remove(self, screen: ScreenLike | None = None) -> None:
        """Take one screen out or, without one, all. Each shows its own test picture again."""
        members = self._editable_members()
        for obj in [each.object for each in (members if screen is None else [self._member(screen)])]:
            del obj[STAGE]
            if display := editable_display(obj):
                display.write({name: FIT.socket_spec(name).default for name in ("Fit", *CROP)})
                Screen(obj).show_test_picture()
        settle()

    @property
    def picture(self) -> Image | None:
        """What plays across the canvas. Takes an image, the path of an image or a video, or None for the pixel map."""
        shown = (screen.picture for screen in self.screens if find_display(screen.object))
        return next(shown, None)

    @picture.setter
    def picture(self, value: Image | FilePath | None) -> None:
        self._editable_members()
        self._show(value if value is None or isinstance(value, Image) else open_picture(value))

    def _show(self, image: Image | None) -> None:
        for screen in self.screens:
            screen.use_screen_material()
        for screen in self.screens:
            if image:
                screen.picture = image
            else:
                screen.show_test_picture()
        settle()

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
        """For each screen. They differ, also where letter case doesn't count."""
        names: dict[str, str] = {}
        for member in self.members:
            name = "_".join(filter(None, file_name(member.object.name).split("_")))[:24] or "screen"
            choices = chain([name], (f"{name}_{number}" for number in count(2)))
            free = next(each for each in choices if each.casefold() not in names)
            names[free.casefold()] = free
        return list(names.values())

    def outputs(self, size: Size | None = None) -> list[Output]:
        """The canvas cut at cabinet edges, and packed into video outputs."""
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
        """Each wall's runs by port. Ports count from 1 through the whole stage."""
        ports, options = count(1), (self.port_pixels, self.cable_corner, self.cable_direction)
        return {wall: {next(ports): run for run in wall.cabling(*options)} for wall in self.walls}

    def _member(self, screen: ScreenLike) -> Member:
        obj = object_of(screen)
        for member in self.members:
            if member.object == obj:
                return member
        raise CurvedScreenError(f'"{obj.name}" is not in this stage')

    def _editable_members(self) -> list[Member]:
        members = laid_out(self.objects) if self.read_only else self.members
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


def arranged(objects: list[Object]) -> list[Member]:
    viewer = next(filter(None, (Screen(obj).viewer for obj in objects)), None)
    with showing([*objects, *filter(None, [viewer])]):
        rows = rows_as_seen([Screen(obj).surface() for obj in objects], eye_of(viewer) if viewer else None)
    members = [measured(objects[index], number, 0, 0) for number, index in enumerate(chain(*rows))]
    sizes = iter(each.region[2:] for each in members)
    regions = in_rows([list(islice(sizes, len(row))) for row in rows])
    checked_canvas(*bounds(regions))
    return [member._replace(region=region) for member, region in zip(members, regions, strict=True)]
