"""The buttons of the Stage panel."""

from typing import Any, cast

import bpy
from bpy.props import IntProperty
from bpy.types import Object, SpaceImageEditor

from ..blender import ui
from ..blender.context import Context, sure
from ..blender.handlers import cache_of
from ..core.errors import CurvedScreenError
from ..export.operators import ScriptExport, target_property
from ..export.targets import write_target
from ..nodes.fields import takes
from ..picture.operators import PictureBrowser
from ..screen.model import is_screen
from ..screen.ui import active_screen
from ..viewer.operators import PreviewOperator, RenderOperator
from ..viewer.render import RenderCanvas
from .api import Stage, add_stage, content_canvas
from .members import find_stage, stage_id
from .model import FrozenStage, StageModel
from .reconcile import DrawnStages


def active_stage(context: Context) -> StageModel | None:
    """Returns the active screen's stage for a panel or a poll, which must not evaluate the scene."""
    if not ((screen := active_screen(context)) and stage_id(screen)):
        return None
    # A script can remove a screen, and poll before the next update.
    drawn, key = cache_of(DrawnStages), (screen.session_uid, len(bpy.data.objects))
    if key not in drawn:
        drawn[key] = FrozenStage(screen, read_only=True) if find_stage(screen) else None
    return cast(StageModel | None, drawn[key])


def newcomers(context: Context) -> list[Object]:
    return [obj for obj in context.selected_objects if is_screen(obj) and not stage_id(obj)]


class _OnStage(ui.ActiveOperator):
    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if active_stage(context) else "Select a screen of a stage"

    @classmethod
    def active(cls, context: Context) -> Stage:
        return Stage(sure(active_screen(context)))


class _WithFile(_OnStage):
    """Opens the file browser of the next base class, unless it was given a path."""

    def invoke(self, context: Any, event: Any) -> ui.Result:
        if self.properties.is_property_set("filepath", ghost=False):
            return self.execute(context)
        return super().invoke(context, event)


@ui.in_object_menu(14, "NODE_COMPOSITING")
@takes(Stage, "layout", "media_server")
class CURVED_SCREEN_OT_add_stage(ui.Operator):
    """Lay the selected screens out on one canvas, so that one picture plays across them all"""

    bl_idname = "curved_screen.add_stage"
    bl_label = "Make Stage"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        return None if newcomers(context) else "Select the screens of the stage"

    def invoke(self, context: Any, event: Any) -> ui.Result:
        """The button starts with the first choice of each menu. A script gets the API's defaults."""
        for name in ("layout", "media_server"):
            if not self.properties.is_property_set(name):
                setattr(self.properties, name, Stage.setting(name).socket_specs[0].choices[0].name)
        return self.execute(context)

    def run(self, context: Context) -> None:
        # An operator has a `layout` of its own.
        layout, server = (getattr(self.properties, name) for name in ("layout", "media_server"))
        stage = add_stage(screens := [obj for obj in context.selected_objects if is_screen(obj)], layout)
        if server != stage.media_server:
            stage.media_server = server
        if context.object not in screens:
            context.view_layer.objects.active = screens[0]
        self.report_info(
            f"{ui.counted(len(screens), 'screen')} on a canvas of " + "{} × {}".format(*stage.canvas)
        )


class CURVED_SCREEN_OT_stage_add(_OnStage):
    """Put the selected screens on the canvas of the active screen's stage"""

    bl_idname = "curved_screen.stage_add"
    bl_label = "Add Selected to Stage"

    def work(self, context: Context, stage: Stage) -> None:
        stage.add(newcomers(context))


class CURVED_SCREEN_OT_stage_remove(_OnStage):
    """Take the selected screens off the canvas. The others keep their pixels"""

    bl_idname = "curved_screen.stage_remove"
    bl_label = "Take Out of Stage"

    def work(self, context: Context, stage: Stage) -> None:
        chosen = {active_screen(context), *context.selected_objects}
        stage.remove([obj for obj in stage.objects if obj in chosen])


class CURVED_SCREEN_OT_stage_place(_OnStage):
    """Move this screen's region on the canvas"""

    bl_idname = "curved_screen.stage_place"
    bl_label = "Place on Canvas"

    x: IntProperty(name="X", description="Pixels from the canvas's left edge to the screen's", min=0)
    y: IntProperty(name="Y", description="Pixels from the canvas's upper edge to the screen's", min=0)

    def invoke(self, context: Any, event: Any) -> ui.Result:
        """Asks for both numbers at once, since the place halfway may be taken."""
        self.x, self.y = sure(active_stage(context)).region(sure(active_screen(context)))[:2]
        return cast(ui.Result, context.window_manager.invoke_props_dialog(self))

    def work(self, context: Context, stage: Stage) -> None:
        stage.place(sure(active_screen(context)), self.x, self.y)


class CURVED_SCREEN_OT_stage_arrange(_OnStage):
    """Lay all screens out anew, as they stand now, on the smallest canvas"""

    bl_idname = "curved_screen.stage_arrange"
    bl_label = "Arrange Again"

    def work(self, context: Context, stage: Stage) -> None:
        stage.arrange()


class CURVED_SCREEN_OT_stage_picture(_WithFile, PictureBrowser):
    """Play one image or video across all screens"""

    bl_idname = "curved_screen.stage_picture"
    bl_label = "Open Picture"

    def work(self, context: Context, stage: Stage) -> None:
        stage.picture = self.filepath


class CURVED_SCREEN_OT_stage_pixel_map(_OnStage):
    """Show each screen's name, color and cabinets"""

    bl_idname = "curved_screen.stage_pixel_map"
    bl_label = "Pixel Map"

    def work(self, context: Context, stage: Stage) -> None:
        stage.picture = None


class CURVED_SCREEN_OT_stage_show_canvas(_OnStage):
    """Show the whole canvas in a window of its own"""

    bl_idname = "curved_screen.stage_show_canvas"
    bl_label = "View Canvas"
    bl_options = set()

    def work(self, context: Context, stage: Stage) -> None:
        if not (image := stage.picture):
            raise CurvedScreenError("The screens have no picture of ours: click Pixel Map")
        bpy.ops.wm.window_new()
        window = context.window_manager.windows[-1]
        [area] = window.screen.areas
        area.ui_type = "IMAGE_EDITOR"
        cast(SpaceImageEditor, area.spaces.active).image = image
        region = next(each for each in area.regions if each.type == "WINDOW")
        with context.temp_override(window=window, area=area, region=region):
            bpy.ops.image.view_all(fit_view=True)


class CURVED_SCREEN_OT_export_show(ScriptExport, _OnStage):
    """Write what the media server, the engine and the crew need"""

    bl_idname = "curved_screen.export_show"
    bl_label = "Export Show"

    target: target_property(Stage, "Write")

    def work(self, context: Context, stage: Stage) -> None:
        target = self.target if self.properties.is_property_set("target") else None
        path, notes = write_target(stage, self.filepath, target, None)
        self.report_info(f'Saved "{path}"')
        self.warn(notes)


class CURVED_SCREEN_OT_stage_add_viewer(_OnStage):
    """Add a camera at a good place in front of the largest screen, and make it the viewer of all"""

    bl_idname = "curved_screen.stage_add_viewer"
    bl_label = "Add Viewer"

    def work(self, context: Context, stage: Stage) -> None:
        stage.add_viewer()


class CURVED_SCREEN_OT_stage_render_content(RenderOperator):
    """Render the whole canvas, so that the scene looks undistorted from the viewer across all screens"""

    bl_idname = "curved_screen.stage_render_content"
    bl_label = "Render Content"

    @classmethod
    def poll_reason(cls, context: Context) -> str | None:
        stage = active_stage(context)
        return None if stage and stage.viewer else "Select a screen of a stage that has a viewer"

    def canvas(self, context: Context) -> RenderCanvas:
        return content_canvas(_OnStage.active(context))


class CURVED_SCREEN_OT_stage_preview_content(PreviewOperator, _OnStage):
    """Play the rendered content across all screens"""

    bl_idname = "curved_screen.stage_preview_content"
    bl_label = "Preview on Screens"
