"""The materials of a screen's display and body."""

import bpy

from ..model import ScreenModel

SHADINGS = ("UNLIT", "STANDARD")


def dress(screen: ScreenModel, shading: str) -> None:
    """Fill a new screen's two material slots."""
    for slot, name in enumerate(("Display", "Body")):
        screen.object.data.materials[slot] = bpy.data.materials.new(f"{screen.object.name} {name}")
