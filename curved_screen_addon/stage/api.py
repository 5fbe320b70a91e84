"""`api.Stage`, and how one is made."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from bpy.types import Image, Object

from ..add.api import Screen
from ..blender.files import FilePath
from ..core.canvas import stretch
from ..core.errors import CurvedScreenError
from ..export.targets import SUBJECTS, SubjectKind, export
from ..mirror.desired_state import is_copied
from ..mirror.settings import LEFT_OUT, chain_to, mirror_parent_of
from ..picture.display import find_display
from ..viewer.api import ContentRendering
from ..viewer.preview import show_content
from ..viewer.render import CanvasPart, RenderCanvas
from . import show as show
from .displays import overriding_curves, play_across, take_over
from .layout import arranged
from .members import Member, ScreenLike, checked_newcomers, find_stage, new_id, shared_settings
from .model import StageModel
from .reconcile import sync_stages

_MIRRORED = "Its mirrored copies are not on the canvas: duplicate the screen instead"
_MOVED = "Screens have moved or changed, so the canvas is not as the audience sees it: click Arrange Again"
_KEYED = "Keyframes or drivers of its fit, crop, tiling, offset or turn move the picture off its region: remove them"


class Stage(ContentRendering, StageModel):
    """Several screens on one canvas. `Stage(screen)` views the stage that a screen is in."""

    def export(self, filepath: FilePath, target: str | None = None) -> Path:
        """Writes the show's folder or one part of it, and returns its path. Without a `target`, the suffix decides."""
        return export(self, filepath, target)

    def add_viewer(self) -> Object:
        """Adds a camera at a good place for the largest screen, and makes it the viewer of all."""
        self.viewer = viewer = Screen(_largest(self)).add_viewer()
        return viewer

    def _content_canvas(self) -> RenderCanvas:
        return content_canvas(self)

    def _content_name(self) -> str:
        return f"{_largest(self).name} Stage"

    def _show_content(self, path: Path, is_animation: bool) -> Image | None:
        for screen in self.screens:
            screen.use_screen_material()
            show_content(screen, path, is_animation=is_animation)
        # Showing content has reset each screen's crop.
        sync_stages()
        return self.picture

    @property
    def warnings(self) -> list[str]:
        """What can't be built or shown as planned."""
        members, found = self.members, []
        sharing = Counter(member.picture for member in members)
        for member in members:
            for warning in (*Screen(member.object, self.read_only).warnings, *canvas_warnings(member.object)):
                # Meshes that share a picture are each meant to use a part of it.
                if sharing[member.picture] == 1 or not warning.startswith("The UVs cover only"):
                    found.append(f'"{member.object.name}": {warning}')
        return [*found, _MOVED] if self.layout == "AUDIENCE" and _has_moved(self) else found


def _has_moved(stage: StageModel) -> bool:
    """Whether the audience's view has changed since the screens were arranged."""
    try:
        _, settings = arranged(stage.objects, "AUDIENCE")
    except CurvedScreenError:
        # They could be arranged then, and can't be now.
        return True
    return settings["Arranged"] != shared_settings(stage.members)["Arranged"]


def canvas_warnings(obj: Object) -> Iterator[str]:
    """Says why a screen doesn't show just its region."""
    parent = mirror_parent_of(obj.parent)
    if parent and is_copied(obj, parent) and not any(each.get(LEFT_OUT) for each in chain_to(parent, obj)):
        yield _MIRRORED
    if (display := find_display(obj)) and overriding_curves(display):
        yield _KEYED


def _largest(stage: StageModel) -> Object:
    return max(stage.members, key=lambda each: each.region.area).object


def content_canvas(stage: Stage) -> RenderCanvas:
    """Readies the stage for a render. A screen without a viewer or a Leave Out takes the stage's."""
    if not (viewer := stage.viewer):
        raise CurvedScreenError("The stage has no viewer: add one, or choose any object as its viewer")
    members, screens, left_out = stage.members, stage.screens, stage.leave_out
    for first, second in combinations(members, 2):
        # Neighbours can share one row of pixels, by rounding.
        if first.picture != second.picture and min(first.region.within(second.region)[2:]) > 1:
            raise CurvedScreenError(
                f'"{first.object.name}" and "{second.object.name}" overlap on the canvas, and a viewer needs '
                "other pixels on each: choose the Packed layout"
            )
    for screen in screens:
        if screen.viewer not in (None, viewer):
            raise CurvedScreenError(
                f'"{screen.object.name}" has another viewer than "{viewer.name}": choose one for the whole stage'
            )
    for screen in screens:
        if not screen.viewer or (left_out and not screen.leave_out):
            screen.viewer, screen.leave_out = viewer, screen.leave_out or left_out
    return RenderCanvas(stage._content_name(), stage.canvas, list(map(_canvas_part, members)))


def _canvas_part(member: Member) -> CanvasPart:
    """Gives a screen its region, less the gaps that are opened in its picture after the render."""
    orientation = member.orientation
    width, height = orientation.turned(member.region[2:])
    size = orientation.turned((round(width / stretch(orientation.spaces)), height))
    return CanvasPart(
        Screen(member.object), *member.region[:2], None if size == member.pixels else size, orientation
    )


def add_stage(screens: Iterable[ScreenLike], layout: str = "PACKED") -> Stage:
    """Lays the screens out on one canvas, and shows its pixel map on those that have our material."""
    if not isinstance(screens, Iterable) or isinstance(screens, str):
        raise CurvedScreenError(f"Expected a list of screens, not {screens!r}")
    key, objects = new_id(), checked_newcomers(screens)
    members, settings = arranged(objects, Stage.setting("layout").checked(layout))
    take_over(objects)
    play_across(key, members, settings, None, objects[0])
    sync_stages((), ())
    return Stage(objects[0])


SUBJECTS.insert(0, SubjectKind(Stage, "STAGE_", lambda obj: Stage(obj) if find_stage(obj) else None))
