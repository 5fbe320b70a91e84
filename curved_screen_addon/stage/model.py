"""A stage's screens, canvas, picture and figures."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, count

import numpy as np
from bpy.types import Collection, Image, Object

from ..add.api import Screen
from ..blender.checks import is_local, require_local
from ..blender.context import current, sure
from ..blender.files import FilePath, file_name
from ..blender.handlers import cache_of, is_listening, is_paused
from ..core.arrays import Array
from ..core.cabling import CORNERS, DIRECTIONS, PORT_PIXELS, Run, as_corner
from ..core.canvas import MAX_SIDE, Orientation, Rect, Size, bounds, checked_canvas
from ..core.errors import CurvedScreenError, checked_count
from ..core.outputs import Output
from ..core.patch import Patch
from ..nodes.dict_store import DictStore
from ..nodes.setting import Setting, View, computed
from ..nodes.socket_spec import Choice, SocketSpec, Stored
from ..picture.display import find_display
from ..picture.files import open_picture
from ..screen.measures import Measures
from ..screen.ui import STAGE
from ..viewer.viewer_refs import leave_out_of
from .displays import hand_back, play_across, take_over
from .layout import arranged, joining, shared_eye, shared_viewer
from .members import (
    Member,
    ScreenLike,
    all_stages,
    canvas_of,
    checked_newcomers,
    find_stage,
    laid_out,
    objects_of,
    record,
    recorded,
    shared_settings,
)
from .reconcile import sync_stages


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
_LAYOUTS = (
    Choice(
        "AUDIENCE",
        "Audience",
        "As the audience sees it: real gaps, heights and sizes, so that one picture runs unbroken",
    ),
    Choice("PACKED", "Packed", "Side by side without gaps, pixel for pixel"),
)
_LAYOUT = SocketSpec("Layout", "Int", "PACKED", "How the screens lie on the canvas", choices=_LAYOUTS)
_SERVERS = (
    Choice("RESOLUME", "Resolume", "A preset for Arena's Advanced Output"),
    Choice("DISGUISE", "disguise", "A mesh for each screen"),
    Choice("NDISPLAY", "Unreal nDisplay", "A configuration and its meshes"),
    Choice("ALL", "All Three", "The files of Resolume, disguise and Unreal"),
)
_SERVER = SocketSpec("Media Server", "Int", "ALL", "Whose files go into the show's folder", choices=_SERVERS)
_REVISION = SocketSpec("Revision", "String", "A", "Printed on each sheet of the plan and of the wiring map")
_SHARED = (*_CANVAS, *_OUTPUT, _PORT, _START, _DIRECTION, _LAYOUT, _SERVER, _REVISION)


class _Latest:
    """Holds the last patch with what it has worked out, as panels ask for it at each step of a drag."""

    patch: Patch | None = None


class _SharedSettings(DictStore):
    """The settings of the whole stage. A write goes to every screen's record."""

    def __init__(self, stage: "StageModel") -> None:
        self.stage, self.objects = stage, stage.objects
        super().__init__(self.objects[0], "The stage", _SHARED, STAGE)

    def load(self) -> dict[str, Stored]:
        return shared_settings(list(map(recorded, self.objects)))

    def save(self, values: dict[str, Stored]) -> None:
        record(self.stage._editable_members(), self.stage.key, values)
        sync_stages((), ())


class StageModel(View):
    """A view that holds only the stage's id. With `read_only`, for panels, its screens evaluate nothing."""

    key: str
    read_only: bool

    output_size = Setting[Size](*_OUTPUT, store="_shared", label="Output")
    port_pixels = Setting[int](_PORT, store="_shared")
    cable_corner = Setting[str](_START, store="_shared", parse=as_corner)
    cable_direction = Setting[str](_DIRECTION, store="_shared")
    media_server = Setting[str](_SERVER, store="_shared")
    revision = Setting[str](_REVISION, store="_shared")

    def __init__(self, screen: ScreenLike, read_only: bool = False) -> None:
        obj = objects_of([screen])[0]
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
        objects = self.objects
        if is_paused() or not is_listening():
            return laid_out(objects)
        # The reconcile keeps a record true if it may write it, and if only an edit that it sees can outdate it.
        kept = {obj for obj in objects if is_local(obj) and obj.visible_get() and not obj.animation_data}
        return laid_out(objects, set(objects) - kept)

    @property
    def screens(self) -> list[Screen]:
        """The screens as they lie on the canvas, from the left."""
        return [Screen(each.object, self.read_only) for each in self.members]

    @property
    def orientations(self) -> dict[Measures, Orientation]:
        return {screen: member.orientation for screen, member in zip(self.screens, self.members, strict=True)}

    @property
    def _shared(self) -> _SharedSettings:
        return _SharedSettings(self)

    def _keep(self, members: list[Member], settings: Mapping[str, Stored]) -> None:
        """Gives each screen the place where it is shown, so that a change to the layout moves no other."""
        record([member.placed_at(member.region) for member in members], self.key, settings)
        sync_stages(())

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

    @computed(_LAYOUT)
    def layout(self) -> str:
        return str(self._shared["Layout"])

    @layout.setter
    def _set_layout(self, layout: str) -> None:
        if layout != self.layout:
            self._arrange(layout)

    def region(self, screen: ScreenLike) -> Rect:
        """Returns (x, y, width, height), from the canvas's upper left."""
        return self._among([screen])[0].region

    def place(self, screen: ScreenLike, x: int, y: int) -> None:
        [member], members = self._among([screen]), self._editable_members()
        region = member.region._replace(
            x=checked_count("X", x, 0, MAX_SIDE), y=checked_count("Y", y, 0, MAX_SIDE)
        )
        others = [each for each in members if each.picture != member.picture]
        # As the audience sees it, one screen can stand in front of another.
        for other in others if self.layout == "PACKED" else ():
            if region.overlaps(other.region):
                raise CurvedScreenError(
                    f'At {region.x}, {region.y}, "{member.object.name}" would overlap "{other.object.name}"'
                )
        sharing = (each for each in members if each.picture == member.picture)
        moved = [*others, *(each.placed_at(Rect(*region[:2], *each.region[2:])) for each in sharing)]
        checked_canvas(*canvas_of(moved))
        self._keep(moved, {**shared_settings(members), "By Hand": 1})

    def arrange(self) -> None:
        """Lays all screens out anew, on the smallest canvas."""
        self._arrange(self.layout)

    def _arrange(self, layout: str) -> None:
        members = self._editable_members()
        moved, settings = arranged([member.object for member in members], layout, members)
        self._keep(moved, shared_settings(members) | settings)

    def add(self, screen: ScreenLike | Iterable[ScreenLike]) -> None:
        """Puts one screen or several where the audience sees them, and lays the others out anew.

        If the stage is packed, or was laid out by hand, they get free places instead. They show the stage's
        picture, and take its viewer and Leave Out.
        """
        members = [member.placed_at(member.region) for member in self._editable_members()]
        newcomers, settings, grown = (
            checked_newcomers(screen, len(members)),
            shared_settings(members),
            members,
        )
        if self.layout == "AUDIENCE" and not settings.get("By Hand"):
            grown, changed = arranged([*self.objects, *newcomers], "AUDIENCE", members)
            settings |= changed
        else:
            for obj in newcomers:
                grown = [*grown, joining(obj, grown)]
            checked_canvas(*canvas_of(grown))
        image, viewer, left_out = self.picture, self.viewer, self.leave_out
        take_over(newcomers)
        self._keep(grown, settings)
        for obj in newcomers:
            Screen(obj).viewer, Screen(obj).leave_out = viewer if viewer != obj else None, left_out
        self._show(image, members[0].object)

    def remove(self, screen: ScreenLike | Iterable[ScreenLike] | None = None) -> None:
        """Takes one screen or several out or, without any, all. Each gets back the picture that it had."""
        members = self._editable_members()
        leaving, settings = members if screen is None else self._among(screen), shared_settings(members)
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
        members = self.members
        play_across(self.key, members, shared_settings(members), image, leader)

    @property
    def viewer(self) -> Object | None:
        """The eye of all screens, or None."""
        return shared_viewer(self.objects)

    @viewer.setter
    def viewer(self, eye: Object | None) -> None:
        if eye in (objects := [each.object for each in self._editable_members()]):
            raise CurvedScreenError("A stage's screen can't be its viewer")
        for obj in objects:
            Screen(obj).viewer = eye

    @property
    def leave_out(self) -> Collection | None:
        """A collection of real surroundings, which the content doesn't show. Or None."""
        return next(filter(None, map(leave_out_of, self.objects)), None)

    @leave_out.setter
    def leave_out(self, collection: Collection | None) -> None:
        for member in self._editable_members():
            Screen(member.object).leave_out = collection

    @property
    def eye(self) -> Array | None:
        return shared_eye(self.objects)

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

    @property
    def patch(self) -> Patch:
        """Where each screen lies on the outputs, and which port feeds each cabinet."""
        members, shared = self.members, self._shared
        checked_canvas(*canvas_of(members))
        width, height, *cabling = shared.read(*(spec.name for spec in (*_OUTPUT, _PORT, _START, _DIRECTION)))
        patch, latest = Patch([each.feed for each in members], (width, height), *cabling), cache_of(_Latest)
        if patch != latest.patch:
            latest.patch = patch
        return sure(latest.patch)

    def outputs(self, size: Size | None = None) -> list[Output]:
        """Cuts the screens at cabinet edges, and packs them into video outputs."""
        if size is None:
            return self.patch.outputs
        return replace(self.patch, output_size=self.setting("output_size").checked(size)).outputs

    @property
    def walls(self) -> list[Screen]:
        return [screen for screen in self.screens if screen.is_wall]

    @property
    def totals(self) -> list[float]:
        """The walls' cabinets, their kilograms, and their largest and typical watts."""
        totals = np.zeros(4)
        for member in self.members:
            if (wall := Screen(member.object, self.read_only)).is_wall:
                totals += member.feed.present.sum() * np.array([1, wall.cabinet_weight, *wall.cabinet_power])
        return totals.tolist()

    @property
    def weight(self) -> float:
        return self.totals[1]

    @property
    def power(self) -> tuple[float, float]:
        """The largest and the typical watts."""
        return self.totals[2], self.totals[3]

    def cabling(self) -> dict[Screen, dict[int, Run]]:
        """Returns each wall's runs by port. Ports count from 1 through the whole stage."""
        ports = self.patch.ports
        return {
            Screen(member.object, self.read_only): {
                port.number: list(port.run) for port in ports[member.feed]
            }
            for member in self.members
            if member.feed in ports
        }

    def _among(self, screens: ScreenLike | Iterable[ScreenLike]) -> list[Member]:
        objects, members = objects_of(screens), {member.object: member for member in self.members}
        if strangers := [obj for obj in objects if obj not in members]:
            raise CurvedScreenError(f'"{strangers[0].name}" is not in this stage')
        return [members[obj] for obj in objects]

    def _editable_members(self) -> list[Member]:
        for obj in self.objects:
            require_local(obj, "stage")
        return self.members


class FrozenStage(StageModel):
    """A stage that is read once: for the length of an export, or for the panels until the next change."""

    objects = cached_property(vars(StageModel)["objects"].fget)
    members = cached_property(vars(StageModel)["members"].fget)
    screens = cached_property(vars(StageModel)["screens"].fget)
    patch = cached_property(vars(StageModel)["patch"].fget)
    totals = cached_property(vars(StageModel)["totals"].fget)
