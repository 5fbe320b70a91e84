"""The part of `api.Screen` that is about its viewer."""

from pathlib import Path

from bpy.types import Collection, Image, Object, Scene

from ..blender.evaluation import showing
from ..blender.files import FilePath, absolute_path
from ..core.view_metrics import Sight, require_in_front, sight
from ..picture.api import PictureSettings
from . import content_scene, preview, st_map, viewer_camera, viewer_refs
from .render import RenderCanvas, content_shots
from .shots import finish


class ContentRendering:
    """Renders content for a viewer, and plays it back. Screens and stages share this."""

    def _content_canvas(self) -> RenderCanvas:
        raise NotImplementedError

    def _content_name(self) -> str:
        raise NotImplementedError

    def _show_content(self, path: Path, is_animation: bool) -> Image | None:
        raise NotImplementedError

    def render_content(
        self,
        filepath: FilePath | None = None,
        *,
        animation: bool = False,
        method: str = "AUTO",
        percentage: int = 100,
    ) -> Path:
        """Renders the picture that makes the scene look right from the viewer. Returns its file, or the first."""
        canvas = self._content_canvas()
        return finish(
            content_shots(canvas, filepath, animation=animation, method=method, percentage=percentage)
        )

    def preview_content(self, filepath: FilePath | None = None) -> Image | None:
        """Shows content in place of the picture: a file, or what `render_content()` wrote. Returns the image."""
        if filepath is None:
            return self._show_content(*preview.rendered_content(self._content_name()))
        return self._show_content(absolute_path(filepath), is_animation=False)


class ViewerView(ContentRendering, PictureSettings):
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
        """Adds a camera that frames the screen from a good place, and makes it the viewer."""
        return viewer_camera.add_viewer(self)

    @property
    def sight(self) -> Sight:
        """What the viewer sees of the display: field of view, distances, sharpness and the steepest angle."""
        viewer = viewer_refs.require_viewer(self.object)
        with showing([self.object, viewer]):
            surface, eye = self.surface(), viewer_refs.eye_of(viewer)
        require_in_front(surface, eye, self.object.name)
        return sight(surface, eye)

    @property
    def field_of_view(self) -> tuple[float, float]:
        """The horizontal and the vertical angle that the display spans for the viewer."""
        return self.sight.field_of_view

    def set_up_content_scene(self) -> Scene:
        """Makes a Cycles scene whose ordinary render is the content, with or without the add-on."""
        return content_scene.set_up_content_scene(self)

    def export_st_map(self, filepath: FilePath) -> Path:
        """Writes the 32-bit EXR that warps this frame's footage from the viewer's camera into the content."""
        return st_map.export_st_map(self, filepath)[0]

    def _content_canvas(self) -> RenderCanvas:
        return RenderCanvas.of(self)

    def _content_name(self) -> str:
        return self.object.name

    def _show_content(self, path: Path, is_animation: bool) -> Image:
        return preview.show_content(self, path, is_animation=is_animation)
