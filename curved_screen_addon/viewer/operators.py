"""The viewer's buttons."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Event, OperatorProperties
from bpy_extras.io_utils import ExportHelper

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.files import file_name
from ..core.errors import CurvedScreenError
from ..screen.ui import ScreenOperator, active_screen
from .api import ContentRendering, ViewerView
from .content_scene import screen_of_scene, users_scene
from .render import RenderCanvas, content_shots
from .shots import Job, Shots, finish, is_rendering, show_saved
from .st_map import export_st_map
from .viewer_camera import look_through
from .viewer_refs import viewer_of

_ONCE: set[Any] = {"SKIP_SAVE"}
_METHODS = [
    ("AUTO", "Automatic", "One exact pass where Cycles can show everything so, and else views"),
    ("VIEWS", "Views", "Perspective views, in Cycles too"),
]


def _screen(context: Context) -> ViewerView:
    return ViewerView(active_screen(context))


class _ViewerOperator(ScreenOperator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if not (screen := active_screen(context)):
            return super().poll_reason(context)
        if is_rendering():
            return "A render is running"
        return None if viewer_of(screen) else "The screen has no viewer: add one, or choose any object"


def _filepath(description: str) -> object:
    return StringProperty(name="File Path", description=description, subtype="FILE_PATH", options=_ONCE)


def size_property(description: str, options: set[Any]) -> object:
    limits = {"default": 100, "min": 1, "max": 100}
    return IntProperty(name="Size", description=description, subtype="PERCENTAGE", options=options, **limits)  # type: ignore[arg-type]


class CURVED_SCREEN_OT_add_viewer(ScreenOperator):
    """Add a camera at a good place in front of the screen, and make it the viewer"""

    bl_idname = "curved_screen.add_viewer"
    bl_label = "Add Viewer"

    def run(self, context: Context) -> None:
        _screen(context).add_viewer()


class CURVED_SCREEN_OT_look_through_viewer(_ViewerOperator):
    """See the scene from the viewer's eye, and turn on See Through. A camera from Add Viewer is aimed anew"""

    bl_idname = "curved_screen.look_through_viewer"
    bl_label = "Look Through Viewer"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        is_in_view = context.area and context.area.type == "VIEW_3D"
        return super().poll_reason(context) or (None if is_in_view else "Use this in a 3D view")

    def run(self, context: Context) -> None:
        look_through(_screen(context), context.area)


class RenderOperator(ui.Operator):
    """Renders a canvas, in the render window if there is one."""

    bl_options = set()

    filepath: _filepath("Where to save. If empty, the scene's output path with the screen's name in it")
    animation: BoolProperty(name="Animation", description="Render the scene's frame range", options=_ONCE)
    method: EnumProperty(name="Method", description="How the picture is made", items=_METHODS, options=_ONCE)
    percentage: size_property("Under 100%, a quick draft", _ONCE)

    def canvas(self, context: Context) -> RenderCanvas:
        raise NotImplementedError

    def _shots(self, context: Context) -> Shots:
        options = {"animation": self.animation, "method": self.method, "percentage": self.percentage}
        return content_shots(self.canvas(context), self.filepath or None, **options)

    @classmethod
    def description(cls, context: object, properties: OperatorProperties | None) -> str:
        if sure(properties).animation:
            return "Render the content of every frame. To resume later, turn off Overwrite"
        return str(cls.__doc__)

    def run(self, context: Context) -> None:
        self.report_info(f'Saved "{finish(self._shots(context))}"')

    def invoke(self, context: Context, event: Event) -> ui.Result:  # type: ignore[override]
        if bpy.app.background:
            return self.execute(context)
        try:
            self.job = Job(context, self._shots(context))
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        # The first shot waits for the timer: it opens the render window, which would take this handler.
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> ui.Result:  # type: ignore[override]
        if event.type == "ESC" and event.value == "PRESS":
            self.job.is_cancelled = True
        return self._advance(context) if event.type == "TIMER" else {"PASS_THROUGH"}

    def cancel(self, context: object) -> None:
        self.job.close()

    def _advance(self, context: Context) -> ui.Result:
        try:
            if self.job.advance(context):
                return {"PASS_THROUGH"}
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not self.job.path:
            self.report({"WARNING"}, "The content's render was stopped")
            return {"CANCELLED"}
        if not self.animation:
            show_saved(context, self.job.path)
        self.report_info(f'Saved "{self.job.path}"')
        return {"FINISHED"}


class CURVED_SCREEN_OT_render_content(RenderOperator, _ViewerOperator):
    """Render the flat picture that makes the scene look undistorted from the viewer, and save it"""

    bl_idname = "curved_screen.render_content"
    bl_label = "Render Content"

    def canvas(self, context: Context) -> RenderCanvas:
        return RenderCanvas.of(_screen(context))


class PreviewOperator(ui.ActiveOperator):
    """Plays rendered content on the screen or the stage that `active` finds."""

    filepath: _filepath("The content. If empty, what Render Content saved")

    def work(self, context: Context, active: ContentRendering) -> None:
        active.preview_content(self.filepath or None)


class CURVED_SCREEN_OT_preview_content(PreviewOperator):
    """Show the rendered content on the screen, in place of its picture"""

    bl_idname = "curved_screen.preview_content"
    bl_label = "Preview"
    missing = "Select a curved screen or an LED wall"

    @classmethod
    def active(cls, context: Context) -> ViewerView | None:
        return _screen(context) if active_screen(context) else None


class CURVED_SCREEN_OT_set_up_content_scene(_ViewerOperator):
    """Make or update a Cycles scene that renders the content with F12, or on a farm without this add-on"""

    bl_idname = "curved_screen.set_up_content_scene"
    bl_label = "Set Up Content Scene"

    def run(self, context: Context) -> None:
        scene = ViewerView(screen_of_scene(context) or active_screen(context)).set_up_content_scene()
        if context.window:
            context.window.scene = scene
        self.report_info(f'The scene "{scene.name}" renders the content')


class CURVED_SCREEN_OT_leave_content_scene(ui.Operator):
    """Go back to the scene that the screen is in"""

    bl_idname = "curved_screen.leave_content_scene"
    bl_label = "Back"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if screen_of_scene(context) and context.window else "This is not a content scene"

    def run(self, context: Context) -> None:
        context.window.scene = users_scene()


class CURVED_SCREEN_OT_export_st_map(ExportHelper, _ViewerOperator):
    """Save the map with which a compositor warps footage from the viewer's camera into the content"""

    bl_idname = "curved_screen.export_st_map"
    bl_label = "Export ST Map"
    bl_options = {"REGISTER"}
    filename_ext = ".exr"

    filepath: _filepath("The OpenEXR file")
    filter_glob: StringProperty(default="*.exr", options={"HIDDEN"})

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        if reason := super().poll_reason(context):
            return reason
        return None if sure(_screen(context).viewer).type == "CAMERA" else "The viewer must be a camera"

    def invoke(self, context: Any, event: Any) -> ui.Result:
        self.filepath = self.filepath or f"{file_name(_screen(context).object.name)}_st_map.exr"
        return super().invoke(context, event)

    def run(self, context: Context) -> None:
        path, coverage = export_st_map(_screen(context), self.filepath)
        self.report_info(f'Saved "{path}"')
        if coverage < 1:
            missed = f"{max(1 - coverage, 0.01):.0%} of the screen"
            self.warn([f"The camera's frame misses {missed}: widen its lens, or use Render Content"])
