"""`api.Stage`, and how one is made."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bpy.types import Image, Object

from ..add.api import Screen
from ..blender.files import FilePath
from ..core.errors import CurvedScreenError
from ..mirror.desired_state import is_copied
from ..mirror.settings import LEFT_OUT, mirror_parent_of
from ..picture.display import find_display
from ..viewer.api import ContentRendering
from ..viewer.preview import show_content
from ..viewer.render import CanvasPart, RenderCanvas
from .displays import overriding_curves, play_across
from .members import new_id, record
from .model import ScreenLike, StageModel, arranged, checked_newcomers, ready_displays
from .reconcile import sync_stages
from .show import export_stage

_MIRRORED = "Its mirrored copies are not on the canvas: duplicate the screen instead"
_KEYED = "Keyframes or drivers of its fit, crop, tiling, offset or turn move the picture off its region: remove them"


class Stage(ContentRendering, StageModel):
    """Several screens on one canvas. `Stage(screen)` views the stage that a screen is in."""

    def export(self, filepath: FilePath, target: str | None = None) -> Path:
        """Writes the show's folder or one part of it, and return its path. Without a `target`, the suffix decides."""
        return export_stage(self, filepath, target)

    def add_viewer(self) -> Object:
        """Adds a camera at a good place for the largest screen, and makes it the viewer of all."""
        self.viewer = viewer = Screen(_largest(self)).add_viewer()
        return viewer

    def _content_canvas(self) -> RenderCanvas:
        return content_canvas(self)

    def _content_name(self) -> str:
        return _name(self)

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
        return [
            f'"{screen.object.name}": {warning}'
            for screen in self.screens
            for warning in (*screen.warnings, *canvas_warnings(screen.object))
        ]


def canvas_warnings(obj: Object) -> Iterator[str]:
    """Says why a screen doesn't show just its region."""
    parent = mirror_parent_of(obj.parent)
    if parent and is_copied(obj, parent) and not obj.get(LEFT_OUT):
        yield _MIRRORED
    if (display := find_display(obj)) and overriding_curves(display):
        yield _KEYED


def _largest(stage: StageModel) -> Object:
    return max(stage.members, key=lambda each: each.region.area).object


def _name(stage: StageModel) -> str:
    return f"{_largest(stage).name} Stage"


def content_canvas(stage: StageModel) -> RenderCanvas:
    """Readies the stage for a render. A screen without a viewer or a Leave Out takes the stage's."""
    if not (viewer := stage.viewer):
        raise CurvedScreenError("The stage has no viewer: add one, or choose any object as its viewer")
    screens, left_out = stage.screens, stage.leave_out
    for screen in screens:
        if screen.viewer not in (None, viewer):
            raise CurvedScreenError(
                f'"{screen.object.name}" has another viewer than "{viewer.name}": choose one for the whole stage'
            )
    for screen in screens:
        if not screen.viewer or (left_out and not screen.leave_out):
            screen.viewer, screen.leave_out = viewer, screen.leave_out or left_out
    return RenderCanvas(
        _name(stage), stage.canvas, [CanvasPart(Screen(m.object), *m.region[:2]) for m in stage.members]
    )


def add_stage(screens: Iterable[ScreenLike]) -> Stage:
    """Lays the screens out on one canvas, and shows its pixel map on those that have our material."""
    if not isinstance(screens, Iterable) or isinstance(screens, str):
        raise CurvedScreenError(f"Expected a list of screens, not {screens!r}")
    key, objects = new_id(), checked_newcomers(screens)
    members = arranged(objects)
    ready_displays(objects)
    record(members, key, {})
    play_across(key, objects, None, objects[0])
    sync_stages()
    return Stage(objects[0])
