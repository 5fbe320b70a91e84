"""The part of `api.Screen` that is about its viewer."""

from pathlib import Path

from bpy.types import Collection, Image, Object, Scene

from ..blender.evaluation import showing
from ..blender.files import FilePath
from ..core.view_metrics import Sight, sight
from ..picture.api import PictureSettings
from . import content_scene, preview, st_map, viewer_camera, viewer_refs
from .render import RenderCanvas, content_shots
from .shots import finish


class ViewerView(PictureSettings):
    @property
    def viewer(self) -> Object | None:
        """The object whose origin is the eye, or None."""
        return viewer_refs.viewer_of(self.object)

    @viewer.setter
    def viewer(self, obj: Object | None) -> None:
        viewer_refs.set_viewer(self.object, obj)

    @property
    def leave_out(self) -> Collection | None:
        """A collection of real surroundings, which the content doesn't show. Or None."""
        return viewer_refs.leave_out_of(self.object)

    @leave_out.setter
    def leave_out(self, collection: Collection | None) -> None:
        viewer_refs.set_leave_out(self.object, collection)

    def add_viewer(self) -> Object:
        """Add a camera that frames the screen from a good seat, and make it the viewer."""
        return viewer_camera.add_viewer(self)

    @property
    def sight(self) -> Sight:
        """All that the viewer's seat gives: field of view, distances, sharpness and the steepest angle."""
        viewer = viewer_refs.require_viewer(self.object)
        with showing([self.object, viewer]):
            return sight(self.surface(), viewer_refs.eye_of(viewer))

    @property
    def field_of_view(self) -> tuple[float, float]:
        """Horizontal and vertical, from the viewer."""
        return self.sight.field_of_view

    def render_content(
        self,
        filepath: FilePath | None = None,
        *,
        animation: bool = False,
        method: str = "AUTO",
        percentage: int = 100,
    ) -> Path:
        """Render the picture that makes the scene look right from the viewer. Returns its file, or the first."""
        return finish(content_shots(RenderCanvas.of(self), filepath, animation, method, percentage))

    def set_up_content_scene(self) -> Scene:
        """A Cycles scene whose ordinary render is the content, with or without the add-on."""
        return content_scene.set_up_content_scene(self)

    def export_st_map(self, filepath: FilePath) -> Path:
        """Write the 32-bit EXR that warps this frame's footage from the viewer's camera into the content."""
        return st_map.export_st_map(self, filepath).path

    def preview_content(self, filepath: FilePath | None = None) -> Image:
        """Show content on the screen: a file, or what `render_content()` wrote. Returns the image."""
        return preview.preview_content(self, filepath)
