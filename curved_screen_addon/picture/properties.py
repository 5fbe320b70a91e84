"""The panel's choices. They store nothing: each is a view of the active screen's material."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, PointerProperty

from ..host.registry import add_properties
from ..screen.model import is_screen
from .display import find_display
from .view import LAST_FRAME, ContentView

_SHADINGS = [
    ("UNLIT", "Unlit", "The picture glows, whatever the light"),
    ("STANDARD", "Standard", "The picture is lit like a print"),
]
_FITS = [
    ("FIT", "Fit", "Show the whole picture, with black bars where its shape differs"),
    ("FILL", "Fill", "Cover the display, and cut off what is left over"),
    ("STRETCH", "Stretch", "Cover the display with the whole picture, whatever its shape"),
]


def _view(name: str, items: list[tuple[str, str, str]] | None = None) -> dict[str, Any]:
    """An enum's value is its place among the items."""
    choices = [item[0] for item in items or ()]

    def get(self: Any) -> Any:
        obj: Any = bpy.context.object
        if not is_screen(obj) or not find_display(obj):
            return False
        value = getattr(ContentView(obj), name)
        return choices.index(value) if choices else value

    def set_(self: Any, value: Any) -> None:
        setattr(ContentView(bpy.context.object), name, choices[value] if choices else value)

    return {"get": get, "set": set_, "options": set(), **({"items": items} if items else {})}


class CURVED_SCREEN_PG_active_picture(bpy.types.PropertyGroup):
    shading: EnumProperty(name="Shading", description="How it answers light", **_view("shading", _SHADINGS))
    fit: EnumProperty(name="Fit", description="How the picture meets the display", **_view("fit", _FITS))
    show_pixels: BoolProperty(
        name="Real Pixels",
        description="Show the picture at the screen's own resolution, with gaps between the pixels",
        **_view("show_pixels"),
    )
    video_start: IntProperty(
        name="Start",
        description="The frame on which the video begins",
        min=-LAST_FRAME,
        max=LAST_FRAME,
        **_view("video_start"),
    )
    video_loop: BoolProperty(
        name="Loop",
        description="Play the video again and again, or hold its last frame",
        **_view("video_loop"),
    )


add_properties(bpy.types.Scene, curved_screen_picture=PointerProperty(type=CURVED_SCREEN_PG_active_picture))
