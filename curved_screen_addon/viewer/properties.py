"""Views of a screen's viewer and left-out collection, by name, for the panel's pickers."""

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Object

from ..blender.registry import add_properties
from . import viewer_refs
from .content_scene import users_scene
from .window import is_window, set_window


def _viewer_name(screen: Object) -> str:
    return getattr(viewer_refs.viewer_of(screen), "name", "")


def _set_viewer(screen: Object, name: str) -> None:
    """The picker lists the screen too."""
    viewer = users_scene().objects.get(name)
    if viewer != screen:
        viewer_refs.set_viewer(screen, viewer)


def _leave_out_name(screen: Object) -> str:
    return getattr(viewer_refs.leave_out_of(screen), "name", "")


def _set_leave_out(screen: Object, name: str) -> None:
    viewer_refs.set_leave_out(screen, bpy.data.collections.get(name))


add_properties(
    bpy.types.Object,
    curved_screen_viewer_name=StringProperty(
        name="Viewer",
        description="Any object. Its origin is the eye",
        get=_viewer_name,
        set=_set_viewer,
        options=set(),
    ),
    curved_screen_leave_out_name=StringProperty(
        name="Leave Out",
        description="A collection of real surroundings, such as the building, which the content doesn't show",
        get=_leave_out_name,
        set=_set_leave_out,
        options=set(),
    ),
    curved_screen_see_through=BoolProperty(
        name="See Through",
        description="Draw only the screen's edges while you look through the viewer, to build the scene behind it",
        get=is_window,
        set=set_window,
        options=set(),
    ),
)
add_properties(
    bpy.types.Scene,
    curved_screen_content_size=IntProperty(
        name="Size",
        description="Under 100%, a quick draft that is saved beside the finished content",
        default=100,
        min=1,
        max=100,
        subtype="PERCENTAGE",
        options=set(),
    ),
)
