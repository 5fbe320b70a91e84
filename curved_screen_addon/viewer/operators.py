"""The viewer's buttons."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..core.errors import CurvedScreenError
from ..facade.screen import Screen
from ..screen.ui import ScreenOperator
from .job import Job
from .links import viewer_of
from .output import default_output
from .scratch import is_rendering
from .seat import look_through


class _ViewerOperator(ScreenOperator):
    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if obstacle := super().obstacle(context):
            return obstacle
        if is_rendering():
            return "A render is running"
        return (
            None if viewer_of(context.object) else "The screen has no viewer: add one, or choose any object"
        )


def _filepath(description: str) -> Any:
    return StringProperty(
        name="File Path", description=description, subtype="FILE_PATH", options={"SKIP_SAVE"}
    )


class CURVED_SCREEN_OT_add_viewer(ScreenOperator):
    """Add a camera at a good seat in front of the screen, and make it the viewer"""

    bl_idname = "curved_screen.add_viewer"
    bl_label = "Add Viewer"

    def run(self, context: Any) -> None:
        Screen(context.object).add_viewer()


class CURVED_SCREEN_OT_look_through_viewer(_ViewerOperator):
    """Frame the screen from the viewer's eye. A camera from Add Viewer is aimed anew, unless it is animated"""

    bl_idname = "curved_screen.look_through_viewer"
    bl_label = "Look Through Viewer"

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        is_in_view = context.area and context.area.type == "VIEW_3D"
        return super().obstacle(context) or (None if is_in_view else "Use this in a 3D view")

    def run(self, context: Any) -> None:
        look_through(Screen(context.object), context.area)


class CURVED_SCREEN_OT_render_content(_ViewerOperator):
    """Render the flat picture that makes the scene look undistorted from the viewer, and save it"""

    bl_idname = "curved_screen.render_content"
    bl_label = "Render Content"
    bl_options = set()

    filepath: _filepath("Where to save. If empty, the scene's output path with the screen's name in it")
    animation: BoolProperty(
        name="Animation", description="Render the scene's frame range", options={"SKIP_SAVE"}
    )
    method: EnumProperty(
        name="Method",
        description="How the picture is made",
        items=[
            ("AUTO", "Automatic", "One exact pass in Cycles, and perspective views in other engines"),
            ("VIEWS", "Views", "Perspective views, in Cycles too. For a viewer inside a volume object"),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.animation:
            return "Render the content of every frame. To resume later, turn off Overwrite"
        return str(cls.__doc__)

    def run(self, context: Any) -> None:
        screen = Screen(context.object)
        path = screen.render_content(self.filepath or None, animation=self.animation, method=self.method)
        self.report({"INFO"}, f'Saved "{path}"')

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if bpy.app.background:
            return self.execute(context)
        try:
            self.job = Job(
                context, Screen(context.object), self.filepath or None, self.animation, self.method
            )
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        # The first shot waits for the timer: it opens the render window, which would take this handler.
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[Any]:
        if event.type == "ESC" and event.value == "PRESS":
            self.job.is_cancelled = True
        return self._advance(context) if event.type == "TIMER" else {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        self.job.close()

    def _advance(self, context: Any) -> set[Any]:
        try:
            if self.job.advance(context):
                return {"PASS_THROUGH"}
        except CurvedScreenError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not self.job.path:
            self.report({"WARNING"}, "The content's render was stopped")
            return {"CANCELLED"}
        self.report({"INFO"}, f'Saved "{self.job.path}"')
        return {"FINISHED"}


class CURVED_SCREEN_OT_preview_content(ScreenOperator):
    """Show the rendered content on the screen, in place of its picture"""

    bl_idname = "curved_screen.preview_content"
    bl_label = "Preview"

    filepath: _filepath("The content. If empty, what Render Content saved")

    def run(self, context: Any) -> None:
        Screen(context.object).preview_content(self.filepath or None)
        space = context.space_data
        if space and space.type == "VIEW_3D" and space.shading.type == "SOLID":
            space.shading.color_type = "TEXTURE"


class CURVED_SCREEN_OT_set_up_content_scene(_ViewerOperator):
    """Make or update a Cycles scene that renders the content with F12, or on a farm without this add-on"""

    bl_idname = "curved_screen.set_up_content_scene"
    bl_label = "Set Up Content Scene"

    def run(self, context: Any) -> None:
        scene = Screen(context.object).set_up_content_scene()
        if context.window:
            context.window.scene = scene
        self.report({"INFO"}, f'The scene "{scene.name}" renders the content')


class CURVED_SCREEN_OT_export_st_map(_ViewerOperator):
    """Save the map with which a compositor warps footage from the viewer's camera into the content"""

    bl_idname = "curved_screen.export_st_map"
    bl_label = "Export ST Map"
    bl_options = {"REGISTER"}

    filepath: _filepath("The OpenEXR file")
    filter_glob: StringProperty(default="*.exr", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: Any) -> str | None:
        if obstacle := super().obstacle(context):
            return obstacle
        return None if viewer_of(context.object).type == "CAMERA" else "The viewer must be a camera"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        name = Path(default_output(context.scene, context.object)).name
        self.filepath = self.filepath or f"{name}st_map.exr"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        self.report({"INFO"}, f'Saved "{Screen(context.object).export_st_map(self.filepath)}"')
