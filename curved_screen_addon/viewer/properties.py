"""Views of a screen's viewer and left-out collection, by name, for the panel's pickers."""

from typing import Any

import bpy
from bpy.props import StringProperty

from ..host.registry import add_properties
from . import links


def _viewer_name(screen: Any) -> str:
    return getattr(links.viewer_of(screen), "name", "")


def _set_viewer(screen: Any, name: str) -> None:
    """The picker lists the screen too."""
    viewer = bpy.context.scene.objects.get(name)  # type: ignore[union-attr]
    if viewer != screen:
        links.set_viewer(screen, viewer)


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
        get=lambda screen: getattr(links.leave_out_of(screen), "name", ""),
        set=lambda screen, name: links.set_leave_out(screen, bpy.data.collections.get(name)),
        options=set(),
    ),
)
