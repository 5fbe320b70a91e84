"""`api.Stage`, and how one is made."""

from collections.abc import Iterable
from pathlib import Path

from bpy.types import Image

from ..core.errors import CurvedScreenError
from ..facade.screen import Screen
from ..host.paths import FilePath, absolute_path
from ..viewer.links import set_viewer, viewer_of
from ..viewer.preview import rendered_content, show_content
from ..viewer.render import Canvas, Part, content_shots
from ..viewer.shots import finish
from .members import new_id, record
from .model import ScreenLike, StageModel, arranged, checked_newcomers
from .show import export_stage
from .watch import editable_display


class Stage(StageModel):
    """Several screens on one canvas. `Stage(screen)` views the stage that a screen is in."""

    def export(self, filepath: FilePath, target: str | None = None) -> Path:
        """Write the show's folder or one part of it, and return its path. Without a `target`, the suffix decides."""
        return export_stage(self, filepath, target)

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
        return [f'"{screen.object.name}": {each}' for screen in self.screens for each in screen.warnings]


def _name(stage: StageModel) -> str:
    return f"{max(stage.members, key=lambda each: each.region.area).object.name} Stage"


def content_canvas(stage: StageModel) -> Canvas:
    """A screen without a viewer takes the stage's."""
    if not (viewer := stage.viewer):
        raise CurvedScreenError("The stage has no viewer: choose any object as its viewer")
    parts = [Part(Screen(each.object), *each.region[:2]) for each in stage.members]
    for part in parts:
        if not viewer_of(part.screen.object):
            set_viewer(part.screen.object, viewer)
    return Canvas(_name(stage), stage.canvas, parts)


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
