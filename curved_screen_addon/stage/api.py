"""`api.Stage`, and how one is made."""

from collections.abc import Iterable
from pathlib import Path

from bpy.types import Image, Object

from ..add.api import Screen
from ..blender.files import FilePath, absolute_path
from ..core.errors import CurvedScreenError
from ..mirror.desired_state import is_copied
from ..mirror.settings import LEFT_OUT, mirror_parent_of
from ..viewer.preview import rendered_content, show_content
from ..viewer.render import CanvasPart, RenderCanvas, content_shots
from ..viewer.shots import finish
from .members import new_id, record
from .model import ScreenLike, StageModel, arranged, checked_newcomers
from .reconcile import editable_display
from .show import export_stage

_MIRRORED = "Its mirrored copies are not on the canvas: duplicate the screen instead"


class Stage(StageModel):
    """Several screens on one canvas. `Stage(screen)` views the stage that a screen is in."""

    def export(self, filepath: FilePath, target: str | None = None) -> Path:
        """Write the show's folder or one part of it, and return its path. Without a `target`, the suffix decides."""
        return export_stage(self, filepath, target)

    def add_viewer(self) -> Object:
        """Add a camera at a good seat for the largest screen, and make it the viewer of all."""
        self.viewer = viewer = Screen(_largest(self)).add_viewer()
        return viewer

    def render_content(
        self,
        filepath: FilePath | None = None,
        *,
        animation: bool = False,
        method: str = "AUTO",
        percentage: int = 100,
    ) -> Path:
        """Render the whole canvas for the viewer. Returns its file, or the first."""
        return finish(content_shots(content_canvas(self), filepath, animation, method, percentage))

    def preview_content(self, filepath: FilePath | None = None) -> Image | None:
        """Play content across the screens: a file, or what `render_content()` wrote."""
        path, is_animation = (
            rendered_content(_name(self)) if filepath is None else (absolute_path(filepath), False)
        )
        for screen in self.screens:
            screen.use_screen_material()
            show_content(screen, path, is_animation)
        return self.picture

    @property
    def warnings(self) -> list[str]:
        """What can't be built as planned."""
        return [
            f'"{screen.object.name}": {each}'
            for screen in self.screens
            for each in (*screen.warnings, *[_MIRRORED] * _has_copies(screen.object))
        ]


def _has_copies(obj: Object) -> bool:
    parent = mirror_parent_of(obj.parent)
    return bool(parent and is_copied(obj, parent) and not obj.get(LEFT_OUT))


def _largest(stage: StageModel) -> Object:
    return max(stage.members, key=lambda each: each.region.area).object


def _name(stage: StageModel) -> str:
    return f"{_largest(stage).name} Stage"


def content_canvas(stage: StageModel) -> RenderCanvas:
    """A screen without a viewer or a Leave Out takes the stage's."""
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
    """Lay the screens out on one canvas, and show its pixel map on those that have our material."""
    if not isinstance(screens, Iterable) or isinstance(screens, str):
        raise CurvedScreenError(f"Expected a list of screens, not {screens!r}")
    key, objects = new_id(), checked_newcomers(screens)
    for member in arranged(objects):
        record(member, key, {})
    for obj in filter(editable_display, objects):
        Screen(obj).show_test_picture()
    return Stage(objects[0])
